#pragma once

#include <cstddef>
#include <cstdint>

namespace pgu {

// XXH3. Stored digests depend on it.
uint64_t hash_bytes(const void* data, size_t bytes, uint64_t seed = 0);

}  // namespace pgu
