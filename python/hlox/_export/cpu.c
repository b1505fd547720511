// Asks the CPU for an instruction set. Like all our C, this runs on any CPU of the architecture.

#include "library.h"

#ifdef __x86_64__
#include <cpuid.h>

// No real leaf: it stands for XCR0, the registers that the operating system saves.
enum { SAVED_REGISTERS = -1 };

bool hlox_cpu_has(const Requirement *wanted) {
  uint32_t registers[4] = {0};
  if (wanted->leaf != SAVED_REGISTERS)
    __get_cpuid_count(wanted->leaf, wanted->subleaf, &registers[0], &registers[1], &registers[2],
                      &registers[3]);
  else if (hlox_cpu_has(&(Requirement){.leaf = 1, .register_number = 2, .bits = bit_OSXSAVE}))
    __asm__ volatile("xgetbv" : "=a"(registers[0]), "=d"(registers[3]) : "c"(0));
  return (registers[wanted->register_number] & wanted->bits) == wanted->bits;
}
#else
#include <sys/auxv.h>

bool hlox_cpu_has(const Requirement *wanted) {
  return ((int64_t)getauxval(wanted->leaf) & wanted->bits) == wanted->bits;
}
#endif
