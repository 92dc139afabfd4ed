#include "fit/group_fit.h"

#include "base/error.h"
#include "features/column_choice.h"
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
  if (asked.log) {
    reading.log = asked.log;
    reading.log_all = asked.log_all;
  }
  return reading;
}

}  // namespace

void GroupFit::start(std::shared_ptr<const Layout> layout) {
  if (const auto* start_sketch = std::get_if<Method::StartSketch>(&options_->method->work)) {
    collector_ = (*start_sketch)(context_, std::move(layout), *options_);
  } else if (options_->method->keeps_rows()) {
    collector_ = std::make_unique<RowCollector>(context_, std::move(layout));
  } else {
    collector_ = std::make_unique<Sketch>(context_, std::move(layout));
  }
}

void GroupFit::add_sketch(std::string_view bytes) {
  const Charging charging(&context_.pool());
  const std::unique_ptr<Sketch> sketch = Sketch::read(context_, bytes);
  require_intact(sketch->sample() != nullptr, "it has no sample");
  require_sketched_columns(sketch->layout().source(), options_->read);
  merge(*sketch);
}

void GroupFit::merge(Sketch& sketch) {
  if (!sketch_reading_) {
    Source source = sketch.layout().source();
    // The sketch has sent its notice already.
    if (source.left_out) {
      for (LeftOut& column : *source.left_out) column.reason = LeftOut::Reason::kAsked;
    }
    ReadOptions reading = reading_as_asked(sketch.layout(), options_->read);
    sketch_reading_ = std::make_shared<Layout>(source, reading);
    require_same_reading(sketch.layout(), *sketch_reading_);
    reading.metric = options_->read.metric;
    reading.prefers_cosine = options_->read.prefers_cosine;
    if (reading.metric.value_or(source.geographic ? Metric::kHaversine : Metric::kEuclidean) ==
        Metric::kHaversine) {
      reading.scale = Scale::kNone;
    }
    if (!collector_) start(std::make_shared<Layout>(source, reading));
  }
  require_same_reading(*sketch_reading_, sketch.layout());
  collector_->add_sketch(sketch);
}

void GroupFit::write_partial(ByteWriter& out) {
  const Charging charging(&context_.pool());
  out.put(skipped_);
  if (collector_) out.put_values(static_cast<Sketch&>(*collector_).write());
}

void GroupFit::add_partial(std::string_view bytes) {
  const Charging charging(&context_.pool());
  ByteReader in(bytes);
  skipped_ += in.get_nonnegative();
  if (in.remaining() == 0) return;

  const std::unique_ptr<Sketch> sketch = Sketch::read(context_, in.get_raw(in.remaining()));
  if (!collector_) start(sketch->input().layout);
  require_same_reading(collector_->layout(), sketch->layout());
  collector_->add_sketch(*sketch);
}

void GroupFit::send_notices(double skipped) const {
  if (const std::string left_out = collector_ ? describe_left_out(collector_->layout().source()) : "";
      !left_out.empty()) {
    context_.notice(
        left_out, left_out,
        "Name a column in the option \"columns\" to use it, or in \"exclude\" to drop this notice.");
  }
  if (skipped > 0) {
    const bool is_cosine =
        (collector_ ? collector_->layout().metric() : options_->read.metric) == Metric::kCosine;
    context_.notice(
        "skipped",
        is_cosine ? "rows with missing values, or all zeros, were skipped"
                  : "rows with missing values were skipped",
        "model_info gives their number as rows_skipped. The option \"missing\" can fill them in.");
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
  Encoding encoding = sketch.encoding();
  Moments moments = sketch.moments(encoding);
  const double count = effective_count(sketch.weight(), sketch.input().rows);
  return std::get<Method::FitMoments>(method.work)({context_, std::move(encoding), std::move(moments), count},
                                                   options);
}

std::optional<std::string> GroupFit::finish() {
  const Charging charging(&context_.pool());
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
