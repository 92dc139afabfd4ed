#pragma once

#include <optional>

#include "sketch/cross_products.h"
#include "sketch/hash_sample.h"
#include "sketch/merging_collector.h"
#include "sketch/priority_sample.h"

namespace pgu {

// A bounded, mergeable summary of rows. It is the state of feature_sketch and, without its sample, of the
// fits that need only a covariance.
class Sketch : public MergingCollector {
 public:
  static constexpr size_t kMaxCovarianceWidth = 1536;

  // Without a sample.
  Sketch(Context& context, std::shared_ptr<const Layout> layout);
  // If `rows` is absent, the sample is as large as the largest one merged, or of the default size.
  Sketch(Context& context, std::shared_ptr<const Layout> layout, std::optional<size_t> rows, uint64_t seed);
  // A stored sketch has announced the columns that it left out, and the state of a parallel worker has not.
  static std::unique_ptr<Sketch> read(Context& context, std::string_view bytes, bool announced = true);
  std::string write();

  // Lets rows that came in single precision be multiplied in it, if they are not scaled.
  void allow_rounding() { may_round_ = true; }

  const PrioritySample* sample() const { return sample_ ? &*sample_ : nullptr; }
  double weight() const;
  // Only without a sample.
  std::pair<Encoding, Moments> encode(bool takes_few_rows = false);
  // Likewise: a sample of the raw rows, for predicting gaps and for ranking scores.
  RowBatch witnesses();
  Value::Object info();

 private:
  void keep(const double* raw, double weight) override;
  void settle() override { flush(); }
  void reformat(const Conversion& conversion) override;
  void absorb(Sketch& other) override;
  void flush();
  void add_batch(RowBatch& rows);
  void for_each_pending(const std::function<void(RowBatch& rows)>& visit) const;
  // With fewer rows than features, the rows are the smaller summary.
  bool holds_few_rows() const;
  std::optional<std::pair<Encoding, Moments>> encode_few_rows();
  void check_width();
  CrossProducts& products();
  bool keeps_stats() const { return sample_ || Encoding::needs_stats(layout()); }

  RecordFormat pending_format_;
  RecordChain pending_;
  std::shared_ptr<RowBatch> batch_;  // shared by all groups, so that its pages stay mapped
  size_t batch_rows_ = 1;            // The first row sets it, once widths are known.
  double weight_ = 0;
  SlotStats stats_;
  std::optional<CrossProducts> products_;  // made at the first flush, so that small groups stay small
  bool keeps_products_ = true;
  bool may_round_ = false;
  bool is_rounded_ = false;
  std::optional<PrioritySample> sample_;
  bool inherits_capacity_ = false;
  HashSample witnesses_;  // in place of the sample
};

}  // namespace pgu
