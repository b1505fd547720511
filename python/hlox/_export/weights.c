// Maps and checks the weights file, which weights.py writes.

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "library.h"

// Those of XXH64.
static const uint64_t PRIME_1 = 0x9E3779B185EBCA87, PRIME_2 = 0xC2B2AE3D27D4EB4F,
                      PRIME_3 = 0x165667B19E3779F9, PRIME_4 = 0x85EBCA77C2B2AE63;
// The CPU's own prefetcher stops at the end of each page.
enum { PREFETCHED_WORDS = 256 };

static uint64_t rotated(uint64_t word, int bits) { return __builtin_rotateleft64(word, bits); }

static uint64_t mixed(uint64_t lane, uint64_t word) {
  return rotated(lane + word * PRIME_2, 31) * PRIME_1;
}

// XXH64, for a length that is a multiple of 32.
static uint64_t checksum(const uint64_t *words, size_t length) {
  uint64_t a = PRIME_1 + PRIME_2, b = PRIME_2, c = 0, d = -PRIME_1;
  for (const uint64_t *end = words + length / 8; words < end; words += 4) {
    __builtin_prefetch(words + PREFETCHED_WORDS);
    a = mixed(a, words[0]), b = mixed(b, words[1]), c = mixed(c, words[2]), d = mixed(d, words[3]);
  }
  uint64_t lanes[] = {a, b, c, d};
  uint64_t sum = rotated(a, 1) + rotated(b, 7) + rotated(c, 12) + rotated(d, 18);
  for (int n = 0; n < 4; n++) sum = (sum ^ mixed(0, lanes[n])) * PRIME_1 + PRIME_4;
  sum += length;
  sum = (sum ^ sum >> 33) * PRIME_2;
  sum = (sum ^ sum >> 29) * PRIME_3;
  return sum ^ sum >> 32;
}

static bool is_intact(void *mapping, size_t length) {
  // From Linux 5.14, this reports a block that the disk cannot read. Touching one is a SIGBUS.
  if (madvise(mapping, length, MADV_POPULATE_READ) && errno == EFAULT) return false;
  return checksum(mapping, length) == hlox_library.weights_checksum;
}

static int check_header(int file) {
  const WeightsHeader *expected = hlox_library.weights_header;
  WeightsHeader header;
  ssize_t count = pread(file, &header, sizeof header, 0);
  off_t length = lseek(file, 0, SEEK_END);
  if (count < 0 || length < 0) return NO_WEIGHTS;
  if (memcmp(&header, expected, count) || (uint64_t)length > expected->file_bytes)
    return FOREIGN_WEIGHTS;
  return (uint64_t)length < expected->file_bytes ? SHORT_WEIGHTS : HLOX_OK;
}

void hlox_unload_weights(void) {
  if (hlox_mapped_weights)
    munmap((void *)hlox_mapped_weights, hlox_library.weights_header->file_bytes);
  hlox_mapped_weights = NULL;
}

int hlox_load_weights(const char *path) {
  // Opening a pipe would otherwise wait for a writer.
  int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (file < 0) return NO_WEIGHTS;
  int status = check_header(file);
  size_t length = hlox_library.weights_header->file_bytes;
  char *mapping = status ? NULL : mmap(NULL, length, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (status) return status;
  if (mapping == MAP_FAILED) return NO_MEMORY;
  if (!is_intact(mapping, length)) {
    munmap(mapping, length);
    return DAMAGED_WEIGHTS;
  }
  hlox_unload_weights();
  for (int64_t n = 0; n < hlox_library.weight_count; n++)
    *hlox_library.weights[n].address = mapping + hlox_library.weights[n].offset;
  hlox_mapped_weights = mapping;
  return HLOX_OK;
}
