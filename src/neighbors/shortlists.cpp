#include "neighbors/shortlists.h"

#include "kernels/codes.h"
#include "neighbors/tuning.h"

namespace pgu {
namespace {

using namespace neighbor_tuning;

constexpr uint32_t kNone = Shortlists::kNone;

// Some rows of a dataset, cut into slices of columns. One slice is in memory at a time, so any two rows can
// be compared however wide they are, and each coordinate is read once.
class Slices {
 public:
  // `places` says where in a slice each row goes, or has kNone.
  Slices(const Dataset& data, const Frame& frame, const Array<uint32_t>& places, size_t count)
      : context_(data.context()),
        places_(places),
        values_(count, slice_width(count, frame.width())),
        lengths_(count),
        later_(divide_up(frame.width(), width()) - 1) {
    read(data, frame);
  }

  size_t width() const { return values_.columns(); }
  const MatrixOf<float>& values() const { return values_; }
  float length(uint32_t place) const { return lengths_[place]; }

  // False after the last.
  bool advance() {
    if (next_ == later_.size()) return false;
    context_.set_progress(static_cast<double>(next_ + 1) / static_cast<double>(later_.size() + 1));
    auto place = places_.begin();
    later_[next_++].drain(bytes(), [&](const std::byte* records, size_t count) {
      context_.poll();
      for (; count > 0; --count, records += bytes()) {
        while (*place == kNone) ++place;
        std::memcpy(values_[*place++], records, bytes());
      }
    });
    return true;
  }

 private:
  static size_t slice_width(size_t rows, size_t width) {
    constexpr size_t kVector = 8;
    const size_t widest = std::max(kSliceValues / rows / kVector * kVector, kLeastSliceWidth);
    return round_up(divide_up(width, divide_up(width, widest)), kVector);
  }
  size_t bytes() const { return width() * sizeof(float); }

  void read(const Dataset& data, const Frame& frame) {
    const size_t padded = (later_.size() + 1) * width();
    data.reduce(
        {.partial_bytes_per_row = 2 * padded * sizeof(float)}, [&] { return MatrixOf<float>(0, padded); },
        [&](MatrixOf<float>& offsets, const Tile& tile) {
          for (size_t i = 0; i < tile.count; ++i) {
            const uint32_t place = places_[tile.first + i];
            if (place == kNone) continue;
            offsets.resize_rows(offsets.rows() + 1);
            float* offset = offsets[offsets.rows() - 1];
            lengths_[place] = std::sqrt(frame.narrow(tile.points + i * data.width(), offset));
            values_.set_row(place, offset);
          }
        },
        [&](MatrixOf<float>& offsets) {
          for (size_t s = 0; s < later_.size(); ++s) {
            for (size_t i = 0; i < offsets.rows(); ++i)
              std::memcpy(later_[s].append(context_.pool(), bytes()), offsets[i] + (s + 1) * width(),
                          bytes());
          }
          offsets.resize_rows(0);
        });
  }

  Context& context_;
  const Array<uint32_t>& places_;
  MatrixOf<float> values_;
  Array<float> lengths_;
  std::vector<RecordChain> later_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Block> Shortlists::new_block(size_t lists) const {
  const size_t bytes = lists * width_ * sizeof(uint32_t);
  auto block = std::make_unique<Block>(context_->pool(), bytes);
  std::fill_n(block->extend(bytes), bytes, std::byte{0});
  block->seal();
  return block;
}

void Shortlists::append(size_t count, const std::function<void(uint32_t*)>& fill) {
  waves_.push_back({static_cast<uint32_t>(size()), static_cast<uint32_t>(count), new_block(count), nullptr});
  fill(Pin(*waves_.back().lists, Pin::kWrite).data<uint32_t>());
}

template <class Action>
void Shortlists::for_each_list(Wave& wave, Pin::Access access, double work_per_entry, const Action& visit) {
  if (!wave.squared) wave.squared = new_block(wave.count);
  const Pin squared(*wave.squared, access);
  const Pin lists(*wave.lists);
  const double work = work_per_entry * static_cast<double>(wave.count * width_);
  context_->parallel_for(divide_up(wave.count, kTaskRows), work, [&](size_t task, size_t) {
    for (size_t i = task * kTaskRows; i < std::min<size_t>((task + 1) * kTaskRows, wave.count); ++i) {
      const uint32_t* list = lists.data<uint32_t>() + i * width_;
      const uint32_t* end = list[width_ - 1] != kNone ? list + width_ : std::find(list, list + width_, kNone);
      visit(static_cast<uint32_t>(wave.first + i), std::span(list, end), squared.data<float>() + i * width_);
    }
  });
}

Array<float> Shortlists::measure(const Dataset& data, const Frame& frame, const Array<uint32_t>& rows) {
  context_->set_phase("measuring distances");
  // Only rows that are part of a pair get a place, and those of a cell stay together.
  Array<uint32_t> place_at(size(), kNone);
  for (Wave& wave : waves_) {
    for_each_list(wave, Pin::kRead, 0, [&](uint32_t position, std::span<const uint32_t> list, const float*) {
      for (const uint32_t other : list) place_at[position] = place_at[other] = 0;
    });
  }
  Array<uint32_t> place_of_row(size());
  uint32_t places = 0;
  for (size_t position = 0; position < size(); ++position) {
    if (place_at[position] != kNone) place_at[position] = places++;
    place_of_row[rows[position]] = place_at[position];
  }
  Array<float> lengths(size());
  if (places == 0) return lengths;

  Slices slices(data, frame, place_of_row, places);
  const MatrixOf<float>& values = slices.values();
  const auto add_slice = [&](uint32_t position, std::span<const uint32_t> list, float* squared) {
    const auto add = [&](const uint32_t* picks, size_t count, float* sums) {
      kernels::add_squared_distances(values[place_at[position]], values.data(), values.columns(), picks,
                                     count, sums);
    };
    if (places == size()) return add(list.data(), list.size(), squared);
    for (const uint32_t other : list) add(&place_at[other], 1, squared++);
  };
  do {
    for (Wave& wave : waves_) for_each_list(wave, Pin::kWrite, 10.0 * slices.width(), add_slice);
  } while (slices.advance());
  for (size_t position = 0; position < size(); ++position) {
    if (place_at[position] != kNone) lengths[position] = slices.length(place_at[position]);
  }
  return lengths;
}

void Shortlists::drain(bool shared, const Visit& visit) {
  for (Wave& wave : std::exchange(waves_, {})) {
    for_each_list(wave, Pin::kRead, shared ? 200 : 0, visit);
    wave = {};
  }
}

}  // namespace pgu
