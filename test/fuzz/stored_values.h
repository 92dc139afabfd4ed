#pragma once

#include <cstddef>
#include <cstdint>

namespace pgu::test {

// A mutator for models and sketches. Most of libFuzzer's own mutations break the lengths of sections, and few
// make a double that is finite and extreme.
size_t mutate_stored_value(uint8_t* data, size_t size, size_t most, unsigned seed);

}  // namespace pgu::test
