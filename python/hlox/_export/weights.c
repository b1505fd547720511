// Maps and checks the weights file, which weights.py writes.

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "checksum.h"
#include "library.h"

static bool is_intact(void *mapping, size_t length) {
  if (length == sizeof(WeightsHeader)) return true;  // Any constant adds over 4 KiB.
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
