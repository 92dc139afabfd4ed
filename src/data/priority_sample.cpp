#include "data/priority_sample.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "base/random.h"
#include "data/canonical_order.h"

namespace pgu {
namespace {

// Gives each row a size, and a priority: its size over a uniform draw.
class Ranker {
 public:
  Ranker(const Layout& layout, const SlotStats& stats) : layout_(layout) {
    size_t varying = 0;
    for (size_t slot = 0; slot < stats.size(); ++slot) {
      const bool varies = !layout.is_category(slot) && stats[slot].squares > 0;
      means_.push_back(stats[slot].mean);
      inverse_deviations_.push_back(varies ? std::sqrt(stats[slot].weight) / std::sqrt(stats[slot].squares)
                                           : 0);
      varying += varies ? 1 : 0;
    }
    per_slot_ = 1 / static_cast<double>(std::max<size_t>(varying, 1));
  }

  // Equal rows draw apart through `draws`, and like shards through their values.
  void rank(const RowBatch& rows, uint64_t seed, uint64_t& draws, double* sizes, double* priorities) const {
    Matrix logged;
    if (!layout_.log_slots().empty()) {
      logged = rows.values;
      layout_.apply_log(logged);
    }
    const Matrix& values = layout_.log_slots().empty() ? rows.values : logged;
    const Random random(
        seed ^ mix_bits(hash_row(values[0], values.columns()) + std::bit_cast<uint64_t>(rows.weights[0])));
    for (size_t i = 0; i < rows.size(); ++i) {
      double squares = 0;
      for (size_t slot = 0; slot < values.columns(); ++slot) {
        const double deviations = (values[i][slot] - means_[slot]) * inverse_deviations_[slot];
        squares += deviations == deviations ? deviations * deviations : 0;
      }
      sizes[i] = rows.weights[i] * (1 + std::min(squares * per_slot_, 1e12));
      priorities[i] = sizes[i] / random.uniform_at(draws++);
    }
  }

 private:
  const Layout& layout_;
  std::vector<double> means_;
  std::vector<double> inverse_deviations_;
  double per_slot_;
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
  std::vector<double> sizes(rows.size(), 1);
  std::vector<double> priorities(rows.size(), 1);
  if (threshold_ > 0) Ranker(layout, stats).rank(rows, seed_, draws_, sizes.data(), priorities.data());
  keep(rows, sizes.data(), priorities.data(), threshold_);
  if (chain_.rows() >= 2 * most_rows()) thin(layout, stats);
}

void PrioritySample::thin(const Layout& layout, const SlotStats& stats) {
  const size_t count = chain_.rows();
  if (count <= most_rows()) return;
  const Reservation memory = context_->reserve(static_cast<double>(3 * count * sizeof(double)), "the sample");
  std::vector<double> sizes(count);
  std::vector<double> priorities(count);
  const Ranker ranker(layout, stats);
  size_t done = 0;
  for_each_batch([&](const RowBatch& rows) {
    ranker.rank(rows, seed_, draws_, &sizes[done], &priorities[done]);
    done += rows.size();
  });
  std::vector<double> ranked = priorities;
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

void PrioritySample::reformat(RecordFormat format, Widening widening) {
  std::exchange(chain_, {}).drain_rows(format_, [&](std::vector<double>& row, RecordHeader header) {
    context_->poll();
    widening.apply(row);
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
  const double most_weight = kMaxWeight * 0x1p64;
  std::vector<double> row(format.width);
  for (size_t left = in.get_count(0, sample.most_rows()); left > 0; --left) {
    if (left % 64 == 0) context.poll();
    const RecordHeader header{in.get_number(), in.get_number()};
    require_intact(
        header.weight > 0 && header.weight <= most_weight && header.count > 0 && header.count <= 0x1p63,
        "a weight is out of range");
    const std::string_view values = in.get_raw(format.value_bytes());
    std::byte* record = sample.chain_.append(context.pool(), format.bytes());
    std::copy(values.begin(), values.end(), reinterpret_cast<char*>(record) + sizeof(RecordHeader));
    format.read(record, 1, row.data());
    require_intact(layout.prepare(row.data()).has_value(), "a sampled row is empty");
    format.write(record, row.data(), header);
  }
  return sample;
}

}  // namespace pgu
