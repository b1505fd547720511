// What the C parts of an exported library share with the tables that entry.py writes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "calls.h"

// As in statuses.py, with HLOX_OK and HLOX_CALL_FAILED.
enum {
  BAD_SIZE = 1,
  NO_MEMORY = 2,
  WRONG_CPU = 4,
  NO_WEIGHTS = 5,
  SHORT_WEIGHTS = 6,
  FOREIGN_WEIGHTS = 7,
  DAMAGED_WEIGHTS = 8,
};

// Bits that a register of CPUID must have. On AArch64, `leaf` is a key of getauxval.
typedef struct {
  int64_t leaf, subleaf, register_number, bits;
} Requirement;

typedef struct {
  const char **address;  // Where the code looks for this constant.
  int64_t offset;        // In the weights file.
} Weight;

typedef struct {
  char magic[8];
  uint64_t version, file_bytes;
  uint8_t digest[32], padding[8];
} WeightsHeader;

typedef struct {
  int64_t max_threads, flushes_denormals;
  int64_t requirement_count;
  const Requirement *requirements;
  int64_t weight_count;
  const Weight *weights;
  const WeightsHeader *weights_header;  // NULL if the constants are in the library.
  uint64_t weights_checksum;
} Library;

extern const Library hlox_library;
// The weights file in memory, or NULL.
extern const char *hlox_mapped_weights;
extern int hlox_default_threads;

bool hlox_cpu_has(const Requirement *requirement);
// The whole CPUs that this process's cgroups allow it, or LONG_MAX.
long hlox_cpu_quota(void);
int hlox_set_threads(int count);
