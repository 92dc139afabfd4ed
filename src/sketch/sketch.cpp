#include "sketch/sketch.h"

#include <cmath>
#include <numeric>

#include "base/envelope.h"

namespace pgu {

Sketch::Sketch(Context& context, std::shared_ptr<const Layout> layout)
    : MergingCollector(context, std::move(layout)), pending_format_(format()) {}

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
  if (pending_.rows() >= batch_rows_) flush();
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

  const size_t count = pending_.rows();

  if (!batch_) batch_ = context().shared<RowBatch>();
  RowBatch& rows = *batch_;
  if (rows.values.columns() != slots) rows = RowBatch(slots);
  rows.values.reserve_rows(count + 1);
  rows.resize(count);
  size_t done = 0;
  pending_.drain(pending_format_.bytes(), [&](const std::byte* records, size_t in_block) {
    rows.fill(std::exchange(done, done + in_block), pending_format_, records, in_block);
  });

  weight_ += std::reduce(rows.weights.begin(), rows.weights.end());

  std::optional<RowBatch> unlogged;
  if (sample_ && !layout().log_slots().empty()) unlogged = rows;
  layout().apply_log(rows.values);
  if (keeps_stats()) stats_.add(rows.values.data(), count, rows.weights.data());
  if (sample_) sample_->add(layout(), stats_, unlogged ? *unlogged : rows);
  if (keeps_products_) products().add(layout(), rows);
}

void Sketch::reformat(const Conversion& conversion) {
  check_width();
  if (keeps_stats()) stats_.convert(conversion, weight_);
  if (products_) products_->convert(conversion);
  if (sample_) sample_->reformat(format(), conversion);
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
  weight_ += other.weight_;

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

std::pair<Encoding, Moments> Sketch::encode() {
  flush();
  Encoding encoding(input_, stats_, weight_);
  Moments moments = products().moments(encoding);
  if (encoding.predicts())
    encoding.set_gap_model(
        GapModel::of_moments(encoding.gap_features(), moments.mean, moments.covariance, input_.rows));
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
  sketch->keeps_products_ = envelope.has("PROD") || !sketch->sample_;
  if (sketch->keeps_products_) {
    sketch->products_.emplace(
        envelope.section("PROD", [&](ByteReader& in) { return CrossProducts::read(context, layout, in); }));
    require_intact((sketch->products_->weight() > 0) == (input.rows > 0), "its counts disagree");
  }
  return sketch;
}

}  // namespace pgu
