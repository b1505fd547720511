/* Continues the token ids on the command line, always with the likeliest token. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "llm.h"

enum {
  CHUNK = LLM_PREFILL_TOKENS_COUNT,
  CONTEXT = LLM_DECODE_CACHE_0_KEYS_DIM1,
  VOCABULARY = LLM_DECODE_LOGITS_COUNT,
  LAYERS = sizeof((llm_decode_arguments *)0)->cache / sizeof((llm_decode_arguments *)0)->cache[0],
  END_OF_TURN = 2
};

static _Alignas(64) float cache[LAYERS][2][LLM_DECODE_CACHE_0_KEYS_COUNT], logits[VOCABULARY];
static char prefill_workspace[LLM_PREFILL_WORKSPACE_BYTES];
static char decode_workspace[LLM_DECODE_WORKSPACE_BYTES];
static int32_t tokens[CONTEXT];

/* Results that are given their arguments' memory are updated in place. */
#define USE_CACHE(arguments, results)                                              \
  for (int layer = 0; layer < LAYERS; layer++) {                                   \
    arguments.cache[layer].keys = results.cache[layer].keys = cache[layer][0];     \
    arguments.cache[layer].values = results.cache[layer].values = cache[layer][1]; \
  }

static void check(int status) {
  if (status == LLM_OK) return;
  fprintf(stderr, "error: %s\n", llm_error_message(status));
  exit(1);
}

static void prefill(int32_t position, int32_t count) {
  llm_prefill_arguments in = {.tokens = &tokens[position], .count = &count, .position = &position};
  llm_prefill_results out = {.logits = logits};
  USE_CACHE(in, out)
  check(llm_prefill_call(&in, &out, prefill_workspace));
}

static void decode(int32_t position, int32_t token) {
  llm_decode_arguments in = {.token = &token, .position = &position};
  llm_decode_results out = {.logits = logits};
  USE_CACHE(in, out)
  check(llm_decode_call(&in, &out, decode_workspace));
}

static int32_t likeliest(void) {
  int32_t best = 0;
  for (int32_t token = 1; token < VOCABULARY; token++)
    if (logits[token] > logits[best]) best = token;
  return best;
}

static void print_text(int32_t token) {
  uint8_t text[LLM_SPELL_TEXT_COUNT];
  int32_t length;
  check(llm_spell(&token, &length, text, NULL));
  fwrite(text, 1, length, stdout);
  fflush(stdout);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static int usage(const char *program) {
  fprintf(stderr, "usage: %s [-w WEIGHTS] [-t THREADS] [-n MOST_TOKENS] [-i] TOKEN_ID...\n"
                  "It takes up to %d ids below %d. With -i it prints ids, and not text.\n",
          program, CONTEXT - 1, VOCABULARY);
  return 2;
}

int main(int argc, char **argv) {
  const char *weights = LLM_WEIGHTS_FILE;
  int most = CONTEXT, prints_ids = 0, count = 0, made = 0;
  for (int option; (option = getopt(argc, argv, "w:t:n:i")) != -1;) {
    if (option == 'w') weights = optarg;
    else if (option == 't') check(llm_set_threads(atoi(optarg)));
    else if (option == 'n') most = atoi(optarg);
    else if (option == 'i') prints_ids = 1;
    else return usage(argv[0]);
  }
  if (optind == argc || argc - optind >= CONTEXT) return usage(argv[0]);
  for (char *end; optind < argc; optind++) {
    long id = strtol(argv[optind], &end, 10);
    if (end == argv[optind] || *end || id < 0 || id >= VOCABULARY) return usage(argv[0]);
    tokens[count++] = id;
  }
  check(llm_load_weights(weights));

  double start = seconds();
  for (int position = 0; position < count; position += CHUNK)
    prefill(position, count - position < CHUNK ? count - position : CHUNK);
  double read = seconds();
  for (int32_t token; made < most && count + made < CONTEXT; made++) {
    if ((token = likeliest()) == END_OF_TURN) break;
    if (prints_ids) printf("%d ", token);
    else print_text(token);
    decode(count + made, token);
  }
  printf("\n");
  fflush(stdout);
  if (count + made == CONTEXT) fprintf(stderr, "The context of %d tokens is full.\n", CONTEXT);
  fprintf(stderr, "Read %d tokens in %.0f ms, and wrote %d at %.1f a second, on %d threads.\n",
          count, (read - start) * 1e3, made, made / (seconds() - read), llm_threads());
  return 0;
}
