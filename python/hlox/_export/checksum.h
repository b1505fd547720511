// XXH3's 64-bit hash, for more than 240 bytes. An export can link no library for it.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t Stripe __attribute__((vector_size(64), aligned(1)));

enum { STRIPES_PER_BLOCK = 16, SCRAMBLE_KEY = 128, LAST_KEY = 121, MERGE_KEY = 11 };
// The CPU's own prefetcher stops at the end of each page.
enum { PREFETCHED_STRIPES = 32 };

static const uint64_t SECRET[] = {
    0xBE4BA423396CFEB8, 0x1CAD21F72C81017C, 0xDB979083E96DD4DE, 0x1F67B3B7A4A44072,
    0x78E5C0CC4EE679CB, 0x2172FFCC7DD05A82, 0x8E2443F7744608B8, 0x4C263A81E69035E0,
    0xCB00C391BB52283C, 0xA32E531B8B65D088, 0x4EF90DA297486471, 0xD8ACDEA946EF1938,
    0x3F349CE33F76FAA8, 0x1D4F0BC7C7BBDCF9, 0x3159B4CD4BE0518A, 0x647378D9C97E9FC8,
    0xC3EBD33483ACC5EA, 0xEB6313FAFFA081C5, 0x49DAF0B751DD0D17, 0x9E68D429265516D3,
    0xFCA1477D58BE162B, 0xCE31D07AD1B8F88F, 0x280416958F3ACB45, 0x7E404BBBCAFBD7AF,
};
#define KEY(offset) (*(const Stripe *)((const char *)SECRET + (offset)))

static inline void accumulate(Stripe *sums, const Stripe *data, size_t key) {
  Stripe keyed = *data ^ KEY(key);
  *sums += __builtin_shufflevector(*data, *data, 1, 0, 3, 2, 5, 4, 7, 6);
  *sums += (keyed & 0xFFFFFFFF) * (keyed >> 32);
}

static inline uint64_t checksum(const void *bytes, size_t length) {
  Stripe sums = {0xC2B2AE3D,         0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                 0x85EBCA77C2B2AE63, 0x85EBCA77,         0x27D4EB2F165667C5, 0x9E3779B1};
  const Stripe *stripes = bytes;
  for (size_t n = 0; n < (length - 1) / sizeof(Stripe); n++) {
    __builtin_prefetch(stripes + n + PREFETCHED_STRIPES);
    accumulate(&sums, stripes + n, n % STRIPES_PER_BLOCK * 8);
    if ((n + 1) % STRIPES_PER_BLOCK == 0)
      sums = (sums ^ sums >> 47 ^ KEY(SCRAMBLE_KEY)) * 0x9E3779B1;
  }
  accumulate(&sums, (const Stripe *)((const char *)bytes + length) - 1, LAST_KEY);
  sums ^= KEY(MERGE_KEY);
  uint64_t hash = length * 0x9E3779B185EBCA87;
  for (int n = 0; n < 8; n += 2) {
    unsigned __int128 product = (unsigned __int128)sums[n] * sums[n + 1];
    hash += (uint64_t)product ^ (uint64_t)(product >> 64);
  }
  hash = (hash ^ hash >> 37) * 0x165667919E3779F9;
  return hash ^ hash >> 32;
}
