// Prints a score for each line of token ids on the standard input. It scores all in one call.

#include <stdio.h>
#include <stdlib.h>

#include "reranker.h"

enum { BATCH = RERANKER_INPUT_IDS_DIM0, LENGTH = RERANKER_INPUT_IDS_DIM1, SEPARATOR = 102 };

// The arrays are laid out at their bounds, and the call is told how much of them is filled.
static int64_t ids[BATCH][LENGTH], types[BATCH][LENGTH], mask[BATCH][LENGTH];

int main(void) {
  int32_t batch = 0, length = 0, count;
  char *line = NULL, *end;
  for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
    int32_t own = 0, is_passage = 0;
    for (char *at = line;; at = end, own++) {
      int64_t id = strtoll(at, &end, 10);
      if (end == at) break;
      if (batch == BATCH || own == LENGTH) {
        fprintf(stderr, "The model takes %d lines of %d ids at most.\n", BATCH, LENGTH);
        return 1;
      }
      ids[batch][own] = id, types[batch][own] = is_passage, mask[batch][own] = 1;
      is_passage |= id == SEPARATOR;
    }
    if (own > length) length = own;
    batch += own > 0;
  }
  free(line);

  float scores[RERANKER_SCORES_COUNT];
  int status = reranker(*ids, batch, length, *types, batch, length, *mask, batch, length, scores,
                        &count, NULL);
  if (status != RERANKER_OK) {
    fprintf(stderr, "%s\n",
            status == RERANKER_ERROR_CALL ? reranker_last_failure() : reranker_error_message(status));
    return 1;
  }
  for (int32_t row = 0; row < count; row++) printf("%.5f\n", scores[row]);
  return 0;
}
