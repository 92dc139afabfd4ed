#include "sketch/priority_sample.h"

#include <bit>
#include <cmath>

#include "base/random.h"

namespace pgu {
namespace {

// Gives each row a size, and a priority: its size over a uniform draw.
//
// Rows in one cell of a grid take their draws from one golden-ratio sequence with a random start. Each draw
// is still uniform, but a cell's draws are evenly spread, so it keeps almost exactly its share of the sample.
class Ranker {
 public:
  Ranker(const Layout& layout, const SlotStats& stats, size_t sequences)
      : layout_(layout), sequences_(sequences) {
    const auto most_axes = static_cast<size_t>(std::bit_width(sequences) - 1);
    for (size_t slot = 0; slot < stats.size(); ++slot) {
      if (!(stats[slot].squares > 0)) continue;
      if (!layout.is_category(slot)) {
        numbers_.push_back(
            {slot, stats[slot].mean, std::sqrt(stats[slot].weight) / std::sqrt(stats[slot].squares)});
        if (grid_.size() < most_axes) grid_.push_back(numbers_.back());
      } else if (grid_.size() < most_axes) {
        grid_.push_back({slot, 0, 1});
      }
    }
    // Most rows lie within two deviations of the mean. Fewer cells than sequences seldom share one.
    const double cells_per_deviation = std::pow(static_cast<double>(sequences) / 2,
                                                1 / static_cast<double>(std::max<size_t>(grid_.size(), 1))) /
                                       4;
    for (Axis& axis : grid_) axis.scale *= layout.is_category(axis.slot) ? 1 : cells_per_deviation;
  }

  // `draws` holds the last draw of each sequence.
  void rank(const RowBatch& rows, uint32_t* draws, double* sizes, double* priorities) const {
    Matrix logged;
    if (!layout_.log_slots().empty()) {
      logged = rows.values;
      layout_.apply_log(logged);
    }
    const Matrix& values = layout_.log_slots().empty() ? rows.values : logged;
    measure(values, sizes);
    const std::vector<uint64_t> cells = cells_of(values);
    for (size_t i = 0; i < rows.size(); ++i) {
      constexpr uint32_t kGoldenStep = 0x9e3779b9;
      const uint32_t draw = draws[mix_bits(cells[i]) & (sequences_ - 1)] += kGoldenStep;
      sizes[i] *= rows.weights[i];
      priorities[i] = sizes[i] / ((draw + 0.5) * 0x1p-32);
    }
  }

 private:
  struct Axis {
    size_t slot;
    double origin;
    double scale;

    double of(const double* row) const { return (row[slot] - origin) * scale; }
  };

  // The mean squared deviation of each row, but at least 1. These loops have no branch to mispredict.
  void measure(const Matrix& values, double* __restrict out) const {
    const size_t count = values.rows();
    std::fill_n(out, count, 0.0);
    for (const Axis axis : numbers_) {
      for (size_t i = 0; i < count; ++i) {
        const double deviations = axis.of(values[i]);
        const double sum = out[i] + deviations * deviations;
        out[i] = sum > out[i] ? sum : out[i];  // A missing value adds nothing.
      }
    }
    const double per_number = 1 / static_cast<double>(std::max<size_t>(numbers_.size(), 1));
    for (size_t i = 0; i < count; ++i) out[i] = std::max(out[i] * per_number, 1.0);
    for (size_t i = 0; i < count; ++i) out[i] = std::min(out[i], 1e12);
  }

  std::vector<uint64_t> cells_of(const Matrix& values) const {
    constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
    std::vector<uint64_t> cells(values.rows());
    uint64_t* __restrict out = cells.data();
    for (const Axis axis : grid_) {
      for (size_t i = 0, count = cells.size(); i < count; ++i)
        out[i] += (out[i] << 17) + std::bit_cast<uint64_t>(axis.of(values[i]) - 0.5 + kRounder);
    }
    return cells;
  }

  const Layout& layout_;
  size_t sequences_;
  std::vector<Axis> numbers_;
  std::vector<Axis> grid_;
};

}  // namespace

void PrioritySample::keep(const RowBatch& rows, const double* sizes, const double* priorities,
                          double threshold) {
  for (size_t i = 0; i < rows.size(); ++i) {
    if (priorities[i] <= threshold) continue;
    const double inverse_chance = std::max(threshold / sizes[i], 1.0);
    format_.write(chain_.append(context_->pool(), format_.bytes()), rows.values[i],
                  {rows.weights[i] * inverse_chance, rows.counts[i] * inverse_chance});
  }
}

void PrioritySample::add(const Layout& layout, const SlotStats& stats, const RowBatch& rows) {
  Array<double> sizes(rows.size(), 1);
  Array<double> priorities(rows.size(), 1);
  if (draws_) {
    Ranker(layout, stats, sequences())
        .rank(rows, Pin(*draws_, Pin::kWrite).data<uint32_t>(), sizes.data(), priorities.data());
  }
  keep(rows, sizes.data(), priorities.data(), threshold_);
  if (chain_.rows() >= 2 * most_rows()) thin(layout, stats);
}

// The moments seed the draws too, so that neither shards nor successive merges draw alike.
void PrioritySample::restart_draws(const SlotStats& stats) {
  for (size_t slot = 0; slot < stats.size(); ++slot) {
    seed_ = mix_bits(seed_ + std::bit_cast<uint64_t>(stats[slot].weight));
    seed_ = mix_bits(seed_ + std::bit_cast<uint64_t>(stats[slot].mean));
  }
  Random random(seed_);
  const size_t count = std::bit_ceil(std::max<size_t>(most_rows() / 2, 64));
  draws_ = std::make_unique<Block>(context_->pool(), count * sizeof(uint32_t));
  std::generate_n(reinterpret_cast<uint32_t*>(draws_->extend(count * sizeof(uint32_t))), count,
                  [&] { return static_cast<uint32_t>(random.bits()); });
}

void PrioritySample::thin(const Layout& layout, const SlotStats& stats) {
  const size_t count = chain_.rows();
  if (count <= most_rows()) return;
  Array<double> sizes(count);
  Array<double> priorities(count);
  restart_draws(stats);
  const Ranker ranker(layout, stats, sequences());
  size_t done = 0;
  for_each_batch([&](const RowBatch& rows) {
    ranker.rank(rows, Pin(*draws_, Pin::kWrite).data<uint32_t>(), &sizes[done], &priorities[done]);
    done += rows.size();
  });
  Array<double> ranked = priorities;
  const auto first_dropped = ranked.begin() + static_cast<ptrdiff_t>(most_rows());
  std::nth_element(ranked.begin(), first_dropped, ranked.end(), std::greater<>());
  threshold_ = *first_dropped;
  thinned_ = true;

  done = 0;
  RowBatch rows(format_.width);
  std::exchange(chain_, {}).drain(format_.bytes(), [&](const std::byte* records, size_t in_block) {
    rows.resize(in_block);
    rows.fill(0, format_, records, in_block);
    keep(rows, &sizes[done], &priorities[done], threshold_);
    done += in_block;
  });
}

void PrioritySample::for_each_batch(const std::function<void(RowBatch&)>& visit) const {
  // Cut by row number, so that draws do not depend on where eviction has ended a block.
  constexpr size_t kBatchRows = 256;
  RowBatch rows(format_.width);
  size_t left = chain_.rows();
  size_t filled = 0;
  chain_.for_each_block(format_.bytes(), [&](const std::byte* records, size_t count) {
    while (count > 0) {
      if (filled == 0) {
        if (rows.values.columns() != format_.width) rows = RowBatch(format_.width);
        rows.resize(std::min(kBatchRows, left));
      }
      const size_t taken = std::min(count, rows.size() - filled);
      rows.fill(filled, format_, records, taken);
      records += taken * format_.bytes();
      count -= taken;
      filled += taken;
      if (filled < rows.size()) continue;
      left -= std::exchange(filled, 0);
      context_->poll();
      visit(rows);
    }
  });
}

void PrioritySample::reformat(RecordFormat format, const Conversion& conversion) {
  std::exchange(chain_, {}).drain_rows(format_, [&](Array<double>& row, RecordHeader header) {
    context_->poll();
    conversion.apply(row);
    format.write(chain_.append(context_->pool(), format.bytes()), row.data(), header);
  });
  format_ = format;
}

void PrioritySample::write(ByteWriter& out, RecordHeader total) const {
  out.put_count(capacity_);
  out.put(thinned_);
  out.put(format_.floats);
  out.put_count(rows());
  RecordHeader sum = total;
  if (thinned_) {
    sum = {0, 0};
    chain_.for_each_block(format_.bytes(), [&](const std::byte* records, size_t count) {
      for (size_t i = 0; i < count; ++i) {
        sum.weight += RecordFormat::header(records + i * format_.bytes()).weight;
        sum.count += RecordFormat::header(records + i * format_.bytes()).count;
      }
    });
  }
  chain_.for_each_block(format_.bytes(), [&](const std::byte* records, size_t count) {
    for (size_t i = 0; i < count; ++i, records += format_.bytes()) {
      out.put(RecordFormat::header(records).weight * (total.weight / sum.weight));
      out.put(RecordFormat::header(records).count * (total.count / sum.count));
      out.put_raw(RecordFormat::values(records), format_.value_bytes());
    }
  });
}

PrioritySample PrioritySample::read(Context& context, const Layout& layout, ByteReader& in) {
  PrioritySample sample(context, {layout.slots()}, in.get_count(1, UINT32_MAX), 0);
  sample.thinned_ = in.get_flag();
  sample.format_.floats = in.get_flag();
  const RecordFormat& format = sample.format_;
  Array<double> row(format.width);
  for (size_t left = in.get_count(0, sample.most_rows()); left > 0; --left) {
    if (left % 64 == 0) context.poll();
    const RecordHeader header{in.get_weight(), in.get_weight()};
    require_intact(header.weight > 0 && header.count > 0 && header.count <= 0x1p63,
                   "a weight is out of range");
    const std::string_view values = in.get_raw(format.value_bytes());
    std::byte* record = sample.chain_.append(context.pool(), format.bytes());
    std::ranges::copy(values, reinterpret_cast<char*>(record) + sizeof(RecordHeader));
    format.read(record, 1, row.data());
    require_intact(layout.prepare(row.data()).has_value(), "a sampled row is empty");
    format.write(record, row.data(), header);
  }
  return sample;
}

}  // namespace pgu
