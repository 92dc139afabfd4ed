#pragma once

#include <cstddef>
#include <cstdint>

// The one temporary file of this process. It counts toward temp_file_limit and follows temp_tablespaces.
namespace pgu::pg {

void write_spill_file(uint64_t offset, const std::byte* data, size_t bytes);
// On any thread.
void read_spill_file(uint64_t offset, std::byte* data, size_t bytes);
// Safe at any time, during an abort too.
void close_spill_file() noexcept;

}  // namespace pgu::pg
