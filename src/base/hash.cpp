#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pgu {

uint64_t hash_bytes(const void* data, size_t bytes, uint64_t seed) {
  return seed == 0 ? XXH3_64bits(data, bytes) : XXH3_64bits_withSeed(data, bytes, seed);
}

}  // namespace pgu
