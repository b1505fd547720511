#include <stddef.h>
#include <stdint.h>

/* Adds to each of six numbers its position in memory. */
void count_up(void *out, const void **in) {
  for (int i = 0; i < 6; i++) ((float *)out)[i] = ((const float *)in[0])[i] + i;
}

/* Sums the opaque bytes, and adds their count to the operand, which is also its second result. */
void add_sizes(void **out, const void **in, const char *opaque, size_t size) {
  int32_t sum = in[0] == out[1] ? 0 : -1000;
  for (size_t i = 0; i < size; i++) sum += (unsigned char)opaque[i];
  *(int32_t *)out[0] = sum;
  for (int i = 0; i < 6; i++) ((float *)out[1])[i] += size;
}

void checked_root(void *out, const void **in, const char *opaque, size_t size, const char **error) {
  float x = *(const float *)in[0], root = 0;
  (void)opaque, (void)size;
  if (x < 0) *error = "a negative number";
  while ((root + 1) * (root + 1) <= x) root++;
  *(float *)out = root;
}
