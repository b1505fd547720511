/* Prints the embedding of the token ids on the command line. It needs no Python. */
#include <stdio.h>
#include <stdlib.h>

#include "minilm.h"

int main(int argc, char **argv) {
  /* Buffers are laid out at their bounds. This call uses only the first row of each. */
  static int32_t tokens[MINILM_TOKENS_COUNT], mask[MINILM_MASK_COUNT];
  static float embeddings[MINILM_RESULT0_COUNT];
  int32_t length = argc - 1, rows;

  if (length < 1 || length > MINILM_TOKENS_DIM1) {
    fprintf(stderr, "usage: %s TOKEN_ID... (at most %d)\n", argv[0], (int)MINILM_TOKENS_DIM1);
    return 2;
  }
  for (int i = 0; i < length; i++) {
    tokens[i] = atoi(argv[i + 1]);
    mask[i] = 1;
  }
  int status = minilm(tokens, 1, length, mask, 1, length, embeddings, &rows, NULL);
  if (status != MINILM_OK) {
    fprintf(stderr, "%s\n", minilm_error_message(status));
    return 1;
  }
  for (int i = 0; i < MINILM_RESULT0_DIM1; i++) printf("%.9g\n", embeddings[i]);
  return 0;
}
