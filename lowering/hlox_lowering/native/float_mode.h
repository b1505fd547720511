// The CPU's floating-point mode: rounding, traps and the flushing of denormals. Each thread has its
// own, which any library may have changed, so whoever calls `hlox_main` does it like this:
//
//   hlox_float_mode callers = hlox_enter_float_mode(flush_denormals);
//   hlox_main(...);
//   hlox_set_float_mode(callers);
//
// The pool's threads follow the thread that gives them a job.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t hlox_float_mode;

#ifdef __x86_64__
#include <xmmintrin.h>

// MXCSR, without the flags that record exceptions.
enum { HLOX_IEEE_MODE = _MM_MASK_MASK, HLOX_FLUSH_BITS = _MM_FLUSH_ZERO_ON | 1 << 6 /* DAZ */ };

static inline hlox_float_mode hlox_get_float_mode(void) { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }

static inline void hlox_write_float_mode(hlox_float_mode mode) {
  _mm_setcsr(mode | (_mm_getcsr() & _MM_EXCEPT_MASK));
}
#else
#include <arm_acle.h>

enum { HLOX_IEEE_MODE = 0, HLOX_FLUSH_BITS = 1 << 24 /* FZ */ };

static inline hlox_float_mode hlox_get_float_mode(void) { return __arm_rsr64("fpcr"); }
static inline void hlox_write_float_mode(hlox_float_mode mode) { __arm_wsr64("fpcr", mode); }
#endif

// Returns the mode that was in force. Writing stalls the CPU, so it is done only for a change.
static inline hlox_float_mode hlox_set_float_mode(hlox_float_mode mode) {
  hlox_float_mode before = hlox_get_float_mode();
  if (before != mode) hlox_write_float_mode(mode);
  return before;
}

// Round to nearest, with no traps. Returns the mode that was in force.
static inline hlox_float_mode hlox_enter_float_mode(bool flush_denormals) {
  return hlox_set_float_mode(HLOX_IEEE_MODE | (flush_denormals ? HLOX_FLUSH_BITS : 0));
}
