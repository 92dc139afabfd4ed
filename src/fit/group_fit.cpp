#include "fit/group_fit.h"

#include "base/error.h"
#include "features/column_choice.h"
#include "model/anomaly.h"
#include "model/changes.h"
#include "sketch/readings.h"
#include "sketch/row_collector.h"
#include "sketch/sketch.h"

namespace pgu {
namespace {

// The sketch's reading, with whatever the user has asked for in its place: the two must then agree.
ReadOptions reading_as_asked(const Layout& sketched, const ReadOptions& asked) {
  ReadOptions reading = sketched.options();
  if (asked.scale) reading.scale = asked.scale;
  if (asked.missing) reading.missing = asked.missing;
  if (asked.missing || !asked.fills.empty()) reading.fills = asked.fills;
  if (asked.text) reading.text = asked.text;
  if (asked.log) {
    reading.log = asked.log;
    reading.log_all = asked.log_all;
  }
  return reading;
}

std::optional<ScoreRanks> rank_witnesses(Sketch& sketch, const Model& model, const Anomalies& anomalies) {
  Scratch scratch;
  Array<double> point(model.encoding.width());
  Array<std::pair<double, double>> scores;
  const RowBatch rows = sketch.witnesses();
  for (size_t i = 0; i < rows.size(); ++i) {
    sketch.context().poll();
    model.encoding.raw_to_points(rows.values[i], 1, point.data());
    anomalies.anomaly_scores(model.encoding, point.data(), 1, {},
                             &scores.emplace_back(0, rows.weights[i]).first, scratch);
  }
  return scores.empty() ? std::nullopt : std::optional(ScoreRanks(std::move(scores)));
}

// Numbers are what dashboards and stored labels go by.
void point_out_reused_numbers(Context& context, const Model& earlier, const Model& later) {
  const Array<uint32_t>& numbers = earlier.clusters->numbers();
  std::vector<std::string> reused;
  for (const ClusterChange& change : cluster_changes(earlier, later, [&] { context.poll(); })) {
    if (!change.current || (change.previous && change.previous->number == change.current->number)) continue;
    if (std::ranges::contains(numbers, change.current->number))
      reused.push_back(std::to_string(change.current->number));
  }
  if (reused.empty()) return;
  context.notice(
      "reused numbers",
      "these cluster numbers now stand for other rows than in \"init\": " + abridged(listed(reused)),
      "cluster_changes(old, new) shows which clusters are new, and which have gone.");
}

}  // namespace

void GroupFit::start(std::shared_ptr<const Layout> layout) {
  if (const auto* start_sketch = std::get_if<Method::StartSketch>(&options_->method->work)) {
    collector_ = (*start_sketch)(context_, std::move(layout), *options_);
  } else if (options_->method->keeps_rows()) {
    collector_ = std::make_unique<RowCollector>(context_, std::move(layout));
  } else {
    auto sketch = std::make_unique<Sketch>(context_, std::move(layout));
    if (options_->method->takes_rounded_products) sketch->allow_rounding();
    collector_ = std::move(sketch);
  }
}

void GroupFit::add_sketch(std::string_view bytes) {
  const Charging charging(&context_.pool());
  const std::unique_ptr<Sketch> sketch = Sketch::read(context_, bytes);
  require_intact(sketch->sample() != nullptr, "it has no sample");
  require_sketched_columns(sketch->layout().source(), options_->read);
  merge(*sketch);
}

// The sketches' reading, with the options that belong to this fit.
std::shared_ptr<const Layout> GroupFit::layout_for_sketches() const {
  const ReadOptions& asked = options_->read;
  const Source& source = sketch_reading_->source();
  const auto wanted = std::make_shared<const Layout>(source, reading_as_asked(*sketch_reading_, asked));
  // Text that has been folded cannot be told apart again.
  require_same_reading(*reconciled(sketch_reading_, *wanted),
                       asked.text ? *wanted : *reconciled(wanted, *sketch_reading_));
  ReadOptions reading = wanted->options();
  reading.metric = asked.metric;
  reading.prefers_cosine = asked.prefers_cosine;
  if (asked.metric ? *asked.metric == Metric::kHaversine : source.geographic) reading.scale = Scale::kNone;
  if (asked.linear && reading.scale == Scale::kAuto) reading.scale = Scale::kStandard;
  return std::make_shared<Layout>(source, reading);
}

void GroupFit::merge(Sketch& sketch) {
  const std::shared_ptr<const Layout> before = sketch_reading_;
  sketch_reading_ = before ? reconciled(before, sketch.layout()) : sketch.input().layout;
  if (auto theirs = reconciled(sketch.input().layout, *sketch_reading_); theirs != sketch.input().layout)
    sketch.convert(std::move(theirs));
  require_same_reading(*sketch_reading_, sketch.layout());
  if (!collector_) {
    start(layout_for_sketches());
  } else if (sketch_reading_ != before) {
    collector_->convert(layout_for_sketches());
  }
  collector_->add_sketch(sketch);
  // Together they may have too many values in a column.
  if (collector_->layout().columns().size() < sketch_reading_->columns().size())
    sketch_reading_ = sketch_reading_->with_columns(collector_->layout().source());
}

void GroupFit::write_partial(ByteWriter& out) {
  const Charging charging(&context_.pool());
  out.put(skipped_);
  if (!collector_) return;
  collector_->require_usable_columns();
  out.put_values(static_cast<Sketch&>(*collector_).write());
}

void GroupFit::add_partial(std::string_view bytes) {
  const Charging charging(&context_.pool());
  ByteReader in(bytes);
  skipped_ += in.get_nonnegative();
  if (in.remaining() == 0) return;

  merge(*Sketch::read(context_, in.get_raw(in.remaining()), false));
}

void GroupFit::send_notices(double skipped) const {
  if (const std::string left_out = collector_ ? describe_left_out(collector_->layout().source()) : "";
      !left_out.empty()) {
    context_.notice("columns " + left_out, left_out,
                    "Name an identifier in the option \"columns\" to use it, or any column in \"exclude\" to "
                    "drop this notice.");
  }
  if (skipped > 0) {
    const bool is_cosine =
        (collector_ ? collector_->layout().metric() : options_->read.metric) == Metric::kCosine;
    context_.notice("skipped",
                    is_cosine ? "rows with missing values, or all zeros, were skipped"
                              : "rows with missing values were skipped",
                    "model_info gives their number as rows_skipped. The option \"missing\" can fill in a row "
                    "that has some value.");
  }
}

Model GroupFit::fit(AppliedOptions& options) {
  const Method& method = *options_->method;
  if (method.keeps_rows()) {
    const Dataset data = static_cast<RowCollector&>(*collector_).dataset();
    require_fittable_width(*options_, data.width());
    return std::get<Method::FitRows>(method.work)(data, options);
  }
  auto& sketch = static_cast<Sketch&>(*collector_);
  auto [encoding, moments] = sketch.encode(method.takes_few_rows);
  const double count = effective_count(sketch.weight(), sketch.input().rows);
  Model model = std::get<Method::FitMoments>(method.work)(
      {context_, std::move(encoding), std::move(moments), count}, options);
  if (const auto* anomalies = model.offers<Anomalies>())
    model.ranks = rank_witnesses(sketch, model, *anomalies);
  return model;
}

std::optional<std::string> GroupFit::finish() {
  const Charging charging(&context_.pool());
  if (collector_) collector_->require_usable_columns();
  if (collector_) collector_->skip(std::exchange(skipped_, 0));
  send_notices(collector_ ? collector_->input().skipped : skipped_);
  if (!collector_ || collector_->input().rows == 0) return std::nullopt;
  const Method& method = *options_->method;
  if (std::holds_alternative<Method::StartSketch>(method.work))
    return static_cast<Sketch&>(*collector_).write();

  AppliedOptions options(*options_);
  Model model = fit(options);
  model.options = options.echo();
  const InputSummary& input = collector_->input();
  model.method = method.name;
  for (const auto& [key, number] : options_->numbers) model.given_options.emplace_back(key);
  if (*find_member(model.facts, "converged") == Value(false)) {
    const std::string message =
        formatted("{} did not converge: {}", method.function, method.unconverged.message);
    context_.notice(message, message, std::string(method.unconverged.hint));
  }
  if (options_->init_model) point_out_reused_numbers(context_, *options_->init_model, model);
  model.facts.emplace_back("rows", input.rows);
  model.facts.emplace_back("rows_skipped", input.skipped);
  if (input.estimated || find_member(model.facts, "estimated") == nullptr)
    set_member(model.facts, "estimated", input.estimated);
  model.options.emplace_back("seed", static_cast<int64_t>(options_->seed));
  if (method.takes("metric"))
    model.options.emplace_back("metric", kMetricNames[static_cast<size_t>(input.layout->metric())]);
  require_storable(static_cast<double>(model.bytes()));
  // The string, and the caller's copy of it.
  const Reservation memory = context_.reserve(2.0 * static_cast<double>(model.bytes()), "the model");
  context_.set_phase("reading rows");
  return model.encode();
}

}  // namespace pgu
