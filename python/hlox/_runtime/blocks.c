// Blocks are aligned to 64 bytes. malloc hands large blocks back to the kernel, so a loop of calls
// would fault every page in again; instead the most recently freed ones are kept for reuse.

#include "blocks.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  ALIGNMENT = 64,
  MIN_KEPT_BYTES = 64 << 10,
  MAX_KEPT_BYTES = 256 << 20,
  MAX_KEPT_BLOCKS = 128,
  HUGE_PAGE = 2 << 20,
  // A huge block starts in mid-page, since NumPy's large arrays start near a page's edge and
  // stores slow down loads that are a whole number of pages away.
  HUGE_BLOCK_OFFSET = 2048,
};

// Lies just before a block.
typedef struct {
  void *from_malloc;
  size_t size;
} Header;

static struct {
  void *blocks[MAX_KEPT_BLOCKS];  // Oldest first.
  size_t count, bytes;
} kept;

static Header *header_of(void *block) { return (Header *)block - 1; }

static void *take_kept(size_t index) {
  void *block = kept.blocks[index];
  memmove(&kept.blocks[index], &kept.blocks[index + 1], (--kept.count - index) * sizeof(void *));
  kept.bytes -= header_of(block)->size;
  return block;
}

void hlox_trim(size_t limit) {
  while (kept.bytes > limit || kept.count == MAX_KEPT_BLOCKS)
    free(header_of(take_kept(0))->from_malloc);
}

static void *new_block(size_t size) {
  bool is_huge = size >= HUGE_PAGE;
  size_t alignment = is_huge ? HUGE_PAGE : ALIGNMENT, offset = is_huge ? HUGE_BLOCK_OFFSET : 0;
  size_t total;
  if (__builtin_add_overflow(size, sizeof(Header) + alignment - 1 + offset, &total)) return NULL;
  char *memory = malloc(total);
  if (!memory) return NULL;
  char *boundary = __builtin_align_up(memory + sizeof(Header), alignment);
  if (is_huge) madvise(boundary, offset + size, MADV_HUGEPAGE);
  *header_of(boundary + offset) = (Header){memory, size};
  return boundary + offset;
}

static void *allocate(void *, size_t size) {
  if (size >= MIN_KEPT_BYTES)
    for (size_t index = kept.count; index--;)
      if (header_of(kept.blocks[index])->size == size) return take_kept(index);
  void *block = new_block(size);
  if (block || !kept.count) return block;
  hlox_trim(0);
  return new_block(size);
}

// NumPy has checked that the product does not overflow.
static void *allocate_zeros(void *, size_t count, size_t each) {
  void *block = allocate(NULL, count * each);
  return block ? memset(block, 0, count * each) : NULL;
}

// For ndarray.resize.
static void *reallocate(void *, void *old, size_t size) {
  void *block = allocate(NULL, size);
  if (block && old) {
    memcpy(block, old, size < header_of(old)->size ? size : header_of(old)->size);
    free(header_of(old)->from_malloc);
  }
  return block;
}

static void release(void *, void *block, size_t) {
  if (!block) return;
  size_t size = header_of(block)->size;
  if (size < MIN_KEPT_BYTES || size > MAX_KEPT_BYTES) {
    free(header_of(block)->from_malloc);
    return;
  }
  hlox_trim(MAX_KEPT_BYTES - size);
  kept.blocks[kept.count++] = block;
  kept.bytes += size;
}

PyDataMem_Handler hlox_blocks = {
    .name = "hlox",
    .version = 1,
    .allocator = {
        .malloc = allocate, .calloc = allocate_zeros, .realloc = reallocate, .free = release},
};
