#include "base/slabs.h"

#include <sys/mman.h>

#include <bit>
#include <memory>
#include <new>

#include "base/matrix.h"

namespace pgu {
namespace {

constexpr size_t kHugePageBytes = 2 * kMiB;
constexpr size_t kSlabBytes = 32 * kMiB;
constexpr size_t kMappingBytes = kSlabBytes + kHugePageBytes;
constexpr size_t kPiecesPerSlab = kSlabBytes / Slabs::kPieceBytes;

}  // namespace

Slabs::~Slabs() {
  for (void* mapping : mappings_) munmap(mapping, kMappingBytes);
}

std::byte* Slabs::take() {
  if (idle_.empty() && untouched_.empty()) grow();
  std::vector<std::byte*>& source = idle_.empty() ? untouched_ : idle_;
  std::byte* piece = source.back();
  source.pop_back();
  return piece;
}

void Slabs::release_one_idle() noexcept {
  madvise(idle_.back(), kPieceBytes, MADV_DONTNEED);
  untouched_.push_back(idle_.back());
  idle_.pop_back();
}

std::span<std::byte> Slabs::upcoming() {
  const size_t unused = untouched_.size() * kPieceBytes;
  if (!idle_.empty() || unprepared_.size() + kAheadBytes < unused + kHugePageBytes) return {};
  const size_t later = round_up(unused - std::min(unused, kAheadBytes), kHugePageBytes);
  const std::span<std::byte> pages = unprepared_.first(unprepared_.size() - later);
  unprepared_ = unprepared_.last(later);
  return pages;
}

void Slabs::fault_in([[maybe_unused]] std::span<std::byte> pages) noexcept {
#ifdef MADV_POPULATE_WRITE
  madvise(pages.data(), pages.size(), MADV_POPULATE_WRITE);
#endif
}

void Slabs::grow() {
  // With room for every piece in both lists, giving one back cannot fail.
  const size_t slabs = std::bit_ceil(mappings_.size() + 1);
  mappings_.reserve(slabs);
  idle_.reserve(slabs * kPiecesPerSlab);
  untouched_.reserve(slabs * kPiecesPerSlab);

  void* start = mmap(nullptr, kMappingBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mappings_.push_back(start);
  size_t space = kMappingBytes;
  auto* slab = static_cast<std::byte*>(std::align(kHugePageBytes, kSlabBytes, start, space));
  unprepared_ = {slab, kSlabBytes};
  // A small fit should not pay for clearing a huge page.
  const size_t ordinary = mappings_.size() == 1 ? kHugePageBytes : 0;
  madvise(slab + ordinary, kSlabBytes - ordinary, MADV_HUGEPAGE);
  for (size_t piece = kPiecesPerSlab; piece-- > 0;) untouched_.push_back(slab + piece * kPieceBytes);
}

}  // namespace pgu
