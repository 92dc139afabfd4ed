#include "fit/group_fit.h"

#include "base/envelope.h"
#include "base/error.h"
#include "data/row_collector.h"
#include "data/sketch.h"

namespace pgu {
namespace {

// The sketch's reading, with whatever the user has asked for in its place: the two must then agree.
ReadOptions reading_as_asked(const Layout& sketched, const ReadOptions& asked) {
  ReadOptions reading = sketched.options();
  if (asked.scale) reading.scale = asked.scale;
  if (asked.missing) reading.missing = asked.missing;
  if (asked.missing || !asked.fills.empty()) reading.fills = asked.fills;
  if (asked.log_all || !asked.log.empty()) {
    reading.log = asked.log;
    reading.log_all = asked.log_all;
  }
  return reading;
}

void require_sketched_columns(const Layout& sketched, const ReadOptions& asked) {
  const auto is_sketched = [&](const std::string& name) {
    return std::any_of(sketched.columns().begin(), sketched.columns().end(),
                       [&](const Column& column) { return column.name == name; });
  };
  const bool same =
      !asked.columns || (asked.columns->size() == sketched.columns().size() &&
                         std::all_of(asked.columns->begin(), asked.columns->end(), is_sketched));
  if (same && std::none_of(asked.exclude.begin(), asked.exclude.end(), is_sketched)) return;
  throw Error(
      Fault::kBadParameter,
      "options \"columns\" and \"exclude\" are fixed when sketching, got other columns than the sketch has",
      "Pass them to feature_sketch.");
}

}  // namespace

void GroupFit::start(std::shared_ptr<const Layout> layout) {
  const Method& method = *options_->method;
  if (method.fit_rows != nullptr) {
    collector_ = std::make_unique<RowCollector>(context_, std::move(layout));
  } else if (method.fit_summary != nullptr) {
    collector_ = std::make_unique<Sketch>(context_, std::move(layout));
  } else {
    collector_ = std::make_unique<Sketch>(context_, std::move(layout), options_->rows, options_->seed);
  }
}

void GroupFit::add_sketch(std::string_view bytes) {
  const std::unique_ptr<Sketch> sketch = Sketch::read(context_, bytes);
  require_intact(sketch->sample() != nullptr, "it has no sample");
  require_sketched_columns(sketch->layout(), options_->read);
  merge(*sketch);
}

void GroupFit::merge(Sketch& sketch) {
  if (!sketch_reading_) {
    const Source& source = sketch.layout().source();
    ReadOptions reading = reading_as_asked(sketch.layout(), options_->read);
    sketch_reading_ = std::make_shared<Layout>(source, reading);
    sketch.layout().require_same_reading(*sketch_reading_);
    reading.metric = options_->read.metric;
    if (reading.metric.value_or(source.geographic ? Metric::kHaversine : Metric::kEuclidean) ==
        Metric::kHaversine) {
      reading.scale = Scale::kNone;
    }
    if (!collector_) start(std::make_shared<Layout>(source, reading));
  }
  sketch_reading_->require_same_reading(sketch.layout());
  collector_->add_sketch(sketch);
}

void GroupFit::write_partial(ByteWriter& out) {
  out.put(skipped_);
  if (collector_) {
    const std::vector<std::string>& identifiers = collector_->layout().source().identifiers;
    out.put_count(identifiers.size());
    for (const std::string& name : identifiers) out.put_text(name);
    out.put_values(static_cast<Sketch&>(*collector_).write());
  }
}

void GroupFit::add_partial(std::string_view bytes) {
  ByteReader in(bytes);
  skipped_ += in.get_nonnegative();
  if (in.remaining() == 0) return;
  std::vector<std::string> identifiers;
  for (size_t left = in.get_count(0, kMaxFeatures); left > 0; --left) identifiers.push_back(in.get_text());
  const std::unique_ptr<Sketch> sketch = Sketch::read(context_, in.get_raw(in.remaining()));
  if (!collector_) {
    Source source = sketch->layout().source();
    source.identifiers = std::move(identifiers);
    start(std::make_shared<Layout>(std::move(source), sketch->layout().options()));
  }
  collector_->layout().require_same_reading(sketch->layout());
  collector_->add_sketch(*sketch);
}

void GroupFit::send_notices(double skipped) const {
  if (collector_ && !collector_->layout().source().identifiers.empty()) {
    const std::string names = listed(collector_->layout().source().identifiers);
    context_.notice(
        "identifiers " + names, concat("left out as identifiers: ", names),
        "Name a column in the option \"columns\" to use it, or in \"exclude\" to drop this notice.");
  }
  if (skipped > 0) {
    context_.notice(
        "skipped",
        options_->read.metric == Metric::kCosine ? "rows with missing values, or all zeros, were skipped"
                                                 : "rows with missing values were skipped",
        "model_info gives their number as rows_skipped. The option \"missing\" can fill them in.");
  }
}

Model GroupFit::fit() {
  const Method& method = *options_->method;
  if (method.fit_rows != nullptr)
    return method.fit_rows(static_cast<RowCollector&>(*collector_).dataset(), *options_);
  auto& sketch = static_cast<Sketch&>(*collector_);
  Encoding encoding = sketch.encoding();
  Moments moments = sketch.moments(encoding);
  const double count = effective_count(sketch.weight(), sketch.census().rows);
  return method.fit_summary({context_, std::move(encoding), std::move(moments), count}, *options_);
}

std::optional<std::string> GroupFit::finish() {
  if (collector_) collector_->skip(std::exchange(skipped_, 0));
  send_notices(collector_ ? collector_->census().skipped : skipped_);
  if (!collector_ || collector_->census().rows == 0) return std::nullopt;
  const Method& method = *options_->method;
  if (method.fit_rows == nullptr && method.fit_summary == nullptr)
    return static_cast<Sketch&>(*collector_).write();

  Model model = fit();
  const Census& census = collector_->census();
  model.method = method.name;
  model.facts.emplace_back("rows", census.rows);
  model.facts.emplace_back("rows_skipped", census.skipped);
  if (census.estimated || find_member(model.facts, "estimated") == nullptr)
    set_member(model.facts, "estimated", census.estimated);
  model.options.emplace_back("seed", static_cast<int64_t>(options_->seed));
  if (method.takes("metric"))
    model.options.emplace_back("metric", kMetricNames[static_cast<size_t>(census.layout->metric())]);
  require_storable(static_cast<double>(model.bytes()));
  const Reservation memory = context_.reserve(2.0 * static_cast<double>(model.bytes()), "the model");
  context_.set_phase("reading rows");
  return model.encode();
}

}  // namespace pgu
