/* Speaks the IPA phonemes on the command line, as a WAV file on stdout. It needs no Python. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "phonemes.h"
#include "voice.h"

static const struct {
  wchar_t letter;
  int id;
} phonemes[] = {PHONEMES};

static int64_t ids[VOICE_INPUT_COUNT], count;

static void add(wchar_t letter) {
  for (size_t i = 0; i < sizeof phonemes / sizeof *phonemes; i++) {
    if (phonemes[i].letter == letter && count < VOICE_INPUT_COUNT) {
      ids[count++] = phonemes[i].id;
      return;
    }
  }
  fprintf(stderr, count < VOICE_INPUT_COUNT ? "%lc is no phoneme\n" : "too long at %lc\n", letter);
  exit(2);
}

static void put(uint32_t number, int bytes) {
  for (int i = 0; i < bytes; i++) putchar(number >> 8 * i & 255);
}

int main(int argc, char **argv) {
  static wchar_t text[VOICE_INPUT_COUNT + 1];
  static float samples[VOICE_OUTPUT_COUNT];
  /* How much the sound varies, how slowly it speaks, and how much the rhythm varies. */
  float scales[] = {SCALES};
  int32_t length;

  setlocale(LC_CTYPE, "C.UTF-8");
  if (argc < 2 || argc > 3 || mbstowcs(text, argv[1], VOICE_INPUT_COUNT) == (size_t)-1) {
    fprintf(stderr, "usage: %s PHONEMES [VARIATION] > FILE.wav\n", argv[0]);
    return 2;
  }
  if (argc == 3) scales[0] *= atof(argv[2]), scales[2] *= atof(argv[2]);
  add('^'), add('_');
  for (wchar_t *letter = text; *letter; letter++) add(*letter), add('_');
  add('$');

  int status = voice(ids, count, &count, scales, samples, &length, NULL);
  if (status != VOICE_OK) {
    const char *why = status == VOICE_ERROR_CALL ? voice_last_failure() : voice_error_message(status);
    fprintf(stderr, "%s\n", why);
    return 1;
  }
  fputs("RIFF", stdout), put(36 + 2 * length, 4), fputs("WAVEfmt ", stdout), put(16, 4);
  put(1, 2), put(1, 2), put(SAMPLE_RATE, 4), put(2 * SAMPLE_RATE, 4), put(2, 2), put(16, 2);
  fputs("data", stdout), put(2 * length, 4);
  for (int i = 0; i < length; i++) put((int16_t)(samples[i] * 32767), 2);
  return fflush(stdout) != 0;
}
