#pragma once

#include <bit>

#include "base/hash.h"
#include "base/random.h"
#include "base/text.h"
#include "features/layout.h"

namespace pgu {

// A hash of raw rows that does not depend on the order of their columns, for drawing samples.
class RowHash {
 public:
  explicit RowHash(const Layout& layout) {
    for (size_t slot = 0; slot < layout.slots(); ++slot) {
      const std::string name = lowered(layout.slot_name(slot));
      salts_.push_back(hash_bytes(name.data(), name.size()));
    }
  }

  uint64_t operator()(const double* raw) const {
    uint64_t hash = 0;
    for (size_t slot = 0; slot < salts_.size(); ++slot)
      hash += mix_bits(salts_[slot] + std::bit_cast<uint64_t>(raw[slot]));
    return hash;
  }

 private:
  std::vector<uint64_t> salts_;
};

}  // namespace pgu
