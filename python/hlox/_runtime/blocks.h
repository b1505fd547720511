// The allocator of results and workspaces. The GIL is its lock.
#pragma once

#include <Python.h>
#include <numpy/ndarraytypes.h>

// As a NumPy memory handler, so that an array frees its own block.
extern PyDataMem_Handler hlox_blocks;

// Frees the oldest of the kept blocks, until at most `limit` bytes are left.
void hlox_trim(size_t limit);
