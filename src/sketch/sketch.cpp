#include "sketch/sketch.h"

#include <cmath>
#include <numeric>

#include "base/envelope.h"
#include "rows/measure_encoding.h"
#include "rows/sampling.h"

namespace pgu {

Sketch::Sketch(Context& context, std::shared_ptr<const Layout> layout)
    : MergingCollector(context, std::move(layout)),
      pending_format_(format()),
      witnesses_(context, format().width) {}

Sketch::Sketch(Context& context, std::shared_ptr<const Layout> layout, std::optional<size_t> rows,
               uint64_t seed)
    : Sketch(context, std::move(layout)) {
  sample_.emplace(context, format(), rows.value_or(PrioritySample::kDefaultRows), seed);
  inherits_capacity_ = !rows;
}

void Sketch::keep(const double* raw, double weight) {
  pending_format_.write(pending_.append(context().pool(), pending_format_.bytes()), raw, {weight, 1});
  if (pending_.rows() < batch_rows_) return;
  check_width();
  // Narrow batches stay in the cache, and small enough that the allocator keeps their memory for the next.
  // Wide ones must outweigh going through the products, which may have to come from the temporary file.
  const size_t features = input_.categories.feature_count(layout());
  batch_rows_ = std::max(3072 / (features + 2), std::min<size_t>(2 * features, 255));
  if (pending_.rows() >= batch_rows_ && !holds_few_rows()) flush();
}

double Sketch::weight() const {
  double weight = weight_;
  for_each_pending([&](const RowBatch& rows) { weight += sum_of(rows.weights); });
  return weight;
}

bool Sketch::holds_few_rows() const {
  constexpr size_t kLeastFeatures = 64;
  // They must fit the default memory twice over.
  constexpr size_t kMostValues = 8 * kMiB;
  const size_t features = input_.categories.feature_count(layout());
  return !sample_ && weight_ == 0 && features >= kLeastFeatures &&
         pending_.rows() < std::min(features, kMostValues / features);
}

void Sketch::check_width() {
  const size_t features = input_.categories.feature_count(layout());
  if (sample_ && features > kMaxCovarianceWidth) {
    keeps_products_ = false;
    products_.reset();
  }
  if (!sample_) require_covariance_width(features);
}

CrossProducts& Sketch::products() {
  if (!products_) products_.emplace(context(), layout().slots());
  return *products_;
}

void Sketch::flush() {
  const Charging charging(&context().pool());
  check_width();
  const size_t slots = layout().slots();
  if (keeps_stats() && stats_.size() == 0) stats_ = SlotStats(slots);
  if (pending_.rows() == 0) return;
  if (!batch_) batch_ = context().shared<RowBatch>();
  RowBatch& rows = *batch_;
  if (rows.values.columns() != slots) rows = RowBatch(slots);
  const size_t bytes = pending_format_.bytes();
  const size_t most = std::max<size_t>(batch_rows_, 255);
  RecordChain records = std::exchange(pending_, {});
  rows.values.reserve_rows(std::min(records.rows(), most) + 1);
  rows.resize(0);
  records.drain(bytes, [&](const std::byte* next, size_t left) {
    while (left > 0) {
      const size_t done = rows.size();
      const size_t count = std::min(left, most - done);
      rows.resize(done + count);
      rows.fill(done, pending_format_, next, count);
      next += count * bytes;
      left -= count;
      if (rows.size() == most) add_batch(rows);
    }
  });
  if (rows.size() > 0) add_batch(rows);
}

// Leaves `rows` empty.
void Sketch::add_batch(RowBatch& rows) {
  weight_ += std::reduce(rows.weights.begin(), rows.weights.end());
  if (!sample_) witnesses_.add(layout(), rows);
  std::optional<RowBatch> unlogged;
  if (sample_ && !layout().log_slots().empty()) unlogged = rows;
  layout().apply_log(rows.values);
  if (keeps_stats()) stats_.add(rows.values.data(), rows.size(), rows.weights.data());
  if (sample_) sample_->add(layout(), stats_, unlogged ? *unlogged : rows);
  if (keeps_products_)
    is_rounded_ |= products().add(layout(), rows, may_round_ && format().floats && !keeps_stats());
  if (rows.values.columns() != layout().slots()) rows = RowBatch(layout().slots());
  rows.resize(0);
}

void Sketch::for_each_pending(const std::function<void(RowBatch&)>& visit) const {
  RowBatch rows(layout().slots());
  pending_.for_each_block(pending_format_.bytes(), [&](const std::byte* records, size_t count) {
    context().poll();
    rows.resize(count);
    rows.fill(0, pending_format_, records, count);
    visit(rows);
  });
}

RowBatch Sketch::witnesses() {
  if (pending_.rows() == 0) return witnesses_.rows(layout());
  HashSample of_few_rows(context(), layout().slots());
  for_each_pending([&](const RowBatch& rows) { of_few_rows.add(layout(), rows); });
  return of_few_rows.rows(layout());
}

void Sketch::reformat(const Conversion& conversion) {
  check_width();
  if (keeps_stats()) stats_.convert(conversion, weight_);
  if (products_) products_->convert(conversion);
  if (sample_) sample_->reformat(format(), conversion);
  witnesses_.convert(conversion);
  input_.estimated |= conversion.needs_rows() && products_;
  pending_format_ = format();
}

void Sketch::absorb(Sketch& other) {
  flush();
  other.flush();
  require_intact(!keeps_stats() || other.keeps_stats(), "it has no means");
  if (keeps_stats()) stats_.merge(other.stats_);
  if (sample_) {
    require_intact(other.sample_.has_value(), "it has no sample");
    if (inherits_capacity_)
      sample_->set_capacity(std::max(weight_ == 0 ? 0 : sample_->capacity(), other.sample_->capacity()));
    if (other.sample_->thinned()) sample_->mark_thinned();
    other.sample_->for_each_batch([&](const RowBatch& rows) { sample_->add(layout(), stats_, rows); });
  }
  if (!sample_ && other.sample_)
    other.sample_->for_each_batch([&](const RowBatch& rows) { witnesses_.add(layout(), rows); });
  if (!sample_ && !other.sample_) witnesses_.add(layout(), other.witnesses());
  weight_ += other.weight_;
  is_rounded_ |= other.is_rounded_;

  if (other.keeps_products_) {
    if (keeps_products_) products().merge(std::move(other.products()));
  } else if (sample_) {
    keeps_products_ = false;
    products_.reset();
  } else {
    input_.estimated |= other.sample_->thinned();
    other.sample_->for_each_batch([&](RowBatch& rows) {
      layout().apply_log(rows.values);
      products().add(layout(), rows);
    });
  }
}

// Nothing if a row has a gap to predict, which takes the products.
std::optional<std::pair<Encoding, Moments>> Sketch::encode_few_rows() {
  SlotStats stats(layout().slots());
  double weight = 0;
  for_each_pending([&](RowBatch& rows) {
    weight += sum_of(rows.weights);
    layout().apply_log(rows.values);
    if (keeps_stats()) stats.add(rows.values.data(), rows.size(), rows.weights.data());
  });
  Encoding encoding(input_, stats, weight);
  PointSet set{Matrix(pending_.rows(), encoding.width())};
  bool has_gaps = false;
  for_each_pending([&](const RowBatch& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (encoding.is_identity()) {
        set.points.set_row(set.size(), rows.values[i]);
      } else {
        has_gaps |= encoding.raw_to_scaled(rows.values[i], set.points[set.size()]);
      }
      set.weights.push_back(rows.weights[i]);
    }
  });
  if (has_gaps) return std::nullopt;
  Moments moments{.mean = column_moments(set).means, .rows = std::move(set.points)};
  Matrix& rows = moments.rows;
  for (size_t i = 0; i < rows.rows(); ++i) {
    const double factor = std::sqrt(set.weights[i] / weight);
    for (size_t j = 0; j < rows.columns(); ++j) rows[i][j] = (rows[i][j] - moments.mean[j]) * factor;
  }
  if (encoding.predicts()) add_gap_model(context(), witnesses(), encoding);
  return std::pair(std::move(encoding), std::move(moments));
}

std::pair<Encoding, Moments> Sketch::encode(bool takes_few_rows) {
  check_width();
  if (auto few = takes_few_rows && holds_few_rows() ? encode_few_rows() : std::nullopt)
    return std::move(*few);
  flush();
  Encoding encoding(input_, stats_, weight_);
  Moments moments = products().moments(encoding);
  moments.is_rounded = is_rounded_;
  if (encoding.predicts()) add_gap_model(context(), witnesses(), encoding);
  return {std::move(encoding), std::move(moments)};
}

Value::Object Sketch::info() {
  require_intact(sample_.has_value(), "it has no sample");
  flush();
  InputSummary described = input_;
  described.magnitude = 0;
  const Encoding encoding(described, stats_, weight_);
  const std::vector<std::string> names = encoding.feature_names();
  Value::List means;
  for (const Encoding::Feature& feature : encoding.features()) {
    const SlotStats::Slot& slot = stats_[feature.slot];
    const bool has_mean = !feature.is_category && slot.weight > 0;
    means.push_back(has_mean ? Value(feature.logged ? std::sinh(slot.mean) : slot.mean) : Value());
  }
  Value::Object options = layout().applied_options();
  options.emplace_back("rows", sample_->capacity());
  return {{"method", "sketch"},
          {"dimensions", names.size()},
          {"features", Value::List(names.begin(), names.end())},
          {"means", std::move(means)},
          {"rows", input_.rows},
          {"rows_skipped", input_.skipped},
          {"weight", weight_},
          {"sample_rows", sample_->rows()},
          {"estimated", sample_->thinned()},
          {"has_covariance", keeps_products_},
          {"options", std::move(options)}};
}

std::string Sketch::write() {
  flush();
  if (sample_) sample_->thin(layout(), stats_);
  const size_t columns = keeps_products_ ? layout().slots() : 0;
  const size_t bytes =
      (sample_ ? sample_->rows() * format().bytes() : 0) + columns * (columns + 16) / 2 * sizeof(double);
  const Reservation memory = context().reserve(2 * static_cast<double>(bytes), "the sketch");
  EnvelopeWriter envelope(StoredKind::kSketch, bytes);
  envelope.section("READ", [&](ByteWriter& out) { layout().write(out); });
  if (const auto& left_out = layout().source().left_out) {
    envelope.section("LEFT", [&](ByteWriter& out) {
      out.put_count(left_out->size());
      for (const LeftOut& column : *left_out) {
        out.put_text(column.name);
        out.put(column.reason);
      }
    });
  }
  envelope.section("CENS", [&](ByteWriter& out) {
    out.put(static_cast<uint64_t>(input_.rows));
    out.put(static_cast<uint64_t>(input_.skipped));
    out.put(weight_);
    out.put(input_.magnitude);
    out.put(input_.estimated);
    input_.categories.write(layout(), out);
  });
  if (keeps_stats()) envelope.section("STAT", [&](ByteWriter& out) { stats_.write(out); });
  if (keeps_products_) envelope.section("PROD", [&](ByteWriter& out) { products().write(out); });
  if (sample_)
    envelope.section("SAMP", [&](ByteWriter& out) { sample_->write(out, {weight_, input_.rows}); });
  if (!sample_) {
    envelope.section("WITN", [&](ByteWriter& out) {
      const RowBatch rows = witnesses();
      out.put(is_rounded_);
      out.put_values(rows.weights);
      out.put_values(rows.values);
    });
  }
  return envelope.finish();
}

std::unique_ptr<Sketch> Sketch::read(Context& context, std::string_view bytes, bool announced) {
  const EnvelopeReader envelope(bytes, StoredKind::kSketch);
  const Layout stored = envelope.section("READ", Layout::read);
  Source source = stored.source();
  if (envelope.has("LEFT")) {
    source.left_out = envelope.section("LEFT", [&](ByteReader& in) {
      std::vector<LeftOut> left_out;
      for (size_t left = in.get_count(0, 2 * kMaxColumns); left > 0; --left)
        left_out.push_back({in.get_text(), in.get_enum(LeftOut::Reason::kManyValues), announced});
      return left_out;
    });
  }
  auto sketch =
      std::make_unique<Sketch>(context, std::make_shared<const Layout>(std::move(source), stored.options()));
  const Layout& layout = sketch->layout();
  InputSummary& input = sketch->input_;
  input.categories = envelope.section("CENS", [&](ByteReader& in) {
    input.rows = static_cast<double>(in.get<uint64_t>());
    input.skipped = static_cast<double>(in.get<uint64_t>());
    sketch->weight_ = in.get_weight();
    input.magnitude = in.get_nonnegative();
    input.estimated = in.get_flag();
    return Categories::read(layout, in);
  });
  require_intact(input.rows <= 0x1p53 && input.skipped <= 0x1p53 &&
                     (input.rows > 0) == (sketch->weight_ > 0) && (input.rows == 0 || layout.slots() > 0),
                 "its counts disagree");
  for (size_t column = 0; column < layout.columns().size(); ++column) {
    require_intact(input.rows == 0 || layout.columns()[column].kind != ColumnKind::kCategory ||
                       !input.categories.of(column).empty(),
                   "a category has no values");
  }
  if (envelope.has("SAMP")) {
    sketch->sample_.emplace(
        envelope.section("SAMP", [&](ByteReader& in) { return PrioritySample::read(context, layout, in); }));
    require_intact((sketch->sample_->rows() > 0) == (input.rows > 0), "its counts disagree");
    sketch->store_floats(sketch->sample_->format().floats);
  }
  if (sketch->keeps_stats()) {
    sketch->stats_ =
        envelope.section("STAT", [&](ByteReader& in) { return SlotStats::read(in, layout.slots()); });
  }
  // Only a parallel worker's state has these, so they need no checks.
  if (!announced && envelope.has("WITN")) {
    envelope.section("WITN", [&](ByteReader& in) {
      sketch->is_rounded_ = in.get_flag();
      RowBatch rows(layout.slots());
      rows.weights = in.get_numbers(in.remaining() / sizeof(double) / (layout.slots() + 1));
      rows.values.resize_rows(rows.size());
      std::ranges::copy(in.get_raw(rows.values.bytes()), reinterpret_cast<char*>(rows.values.data()));
      sketch->witnesses_.add(layout, rows);
      return true;
    });
  }
  sketch->keeps_products_ = envelope.has("PROD") || !sketch->sample_;
  if (sketch->keeps_products_) {
    sketch->products_.emplace(
        envelope.section("PROD", [&](ByteReader& in) { return CrossProducts::read(context, layout, in); }));
    require_intact((sketch->products_->weight() > 0) == (input.rows > 0), "its counts disagree");
  }
  return sketch;
}

}  // namespace pgu
