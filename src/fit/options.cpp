#include "fit/options.h"

#include <ranges>

#include "base/envelope.h"
#include "base/error.h"
#include "fit/known_members.h"
#include "fit/method.h"

namespace pgu {
namespace {

void parse_centers(const OptionValue& option, FitOptions& options) {
  const auto reject = [&] {
    option.reject("a model, or an array of centers of equal length", "[[0, 0], [5, 5]]");
  };
  const auto* centers = option.value().as<Value::List>();
  if (centers == nullptr || centers->empty() || centers->size() > kMaxClusters) reject();
  Array<double> row;
  for (const Value& center : *centers) {
    row.clear();
    for (const Value& item : items_of(center)) {
      const auto* number = item.as<double>();
      if (number == nullptr || !(std::abs(*number) <= kMaxMagnitude)) reject();
      row.push_back(*number);
    }
    if (options.init_centers.rows() == 0) options.init_centers = Matrix(0, row.size());
    if (row.empty() || row.size() != options.init_centers.columns()) reject();
    options.init_centers.append(row.data());
  }
}

// Returns the options that the model passes on to a refit.
Value::Object start_from_model(const std::string& bytes, FitOptions& options, const Poll& poll) {
  if (!peek_kind(bytes)) {
    throw Error(Fault::kBadParameter,
                "option \"init\" expects a model or an array of centers, got other text",
                "Leave it out for k-means++, or pass (SELECT jsonb_build_object('init', model) FROM ...).");
  }
  Model model = Model::decode(bytes, poll);
  require_kind<Clustering>(model, "option \"init\"", "a clustering model");
  options.init_centers = model.feature_centers();
  if (model.encoding.layout().shape() == Shape::kNamedRow)
    options.init_features = model.encoding.feature_names();
  options.read.earlier = std::make_shared<Layout>(model.encoding.layout());
  std::erase_if(model.options, [&](const auto& member) {
    const std::string& key = member.first;
    const bool means_the_same = key == "seed" || model.method == options.method->name;
    return key != "metric" && !(means_the_same && std::ranges::contains(model.given_options, key));
  });
  Value::Object inherited = std::move(model.options);
  options.init_model = std::make_shared<Model>(std::move(model));
  return inherited;
}

void parse_log(const OptionValue& option, FitOptions& options) {
  options.read.log_all = option.value() == Value(true);
  options.read.log = option.value().as<bool>() != nullptr ? std::vector<std::string>() : option.names();
}

void parse_missing(const OptionValue& option, FitOptions& options) {
  if (const auto* fills = option.value().as<Value::Object>()) {
    std::ranges::copy_if(*fills, std::back_inserter(options.read.fills),
                         [](const auto& fill) { return !fill.second.is_null(); });
  } else {
    options.read.missing = static_cast<Missing>(option.choice(kMissingNames));
  }
}

constexpr Option<int64_t> kSeed{{.key = "seed", .least = -1e15, .most = 1e15}};
constexpr OptionSpec kCommonOptions[] = {
    kSeed,
    {.key = "scale",
     .parse =
         [](const OptionValue& option, FitOptions& options) {
           options.read.scale =
               static_cast<Scale>(option.choice(std::span(kScaleNames).first(options.read.linear ? 2 : 3)));
         }},
    {.key = "log", .parse = parse_log},
    {.key = "missing", .parse = parse_missing},
    {.key = "columns",
     .parse = [](const OptionValue& option, FitOptions& options) { options.read.columns = option.names(); }},
    {.key = "exclude",
     .parse = [](const OptionValue& option, FitOptions& options) { options.read.exclude = option.names(); }},
    {.key = "categories",
     .parse = [](const OptionValue& option,
                 FitOptions& options) { options.read.categories = option.names(); }},
    {.key = "text",
     .parse =
         [](const OptionValue& option, FitOptions& options) {
           options.read.text = static_cast<TextReading>(option.choice(kTextNames));
         }},
};

void parse_n(double n, FitOptions& options) {
  const Method& method = *options.method;
  if (!(n > 0) || !std::isfinite(n)) {
    throw Error(Fault::kBadParameter,
                formatted("{} expects a positive {}, got {}", method.function, method.n.meaning, n),
                "Pass NULL, or leave it out, to have it chosen.");
  }
  if (method.n.kind == SecondArgument::Kind::kDistance) {
    options.distance = n;
  } else if (n > static_cast<double>(method.n.largest)) {
    throw Error(
        Fault::kLimit,
        formatted("{} expects a {} of at most {}, got {}", method.function, method.n.meaning,
                  method.n.largest, n),
        "Ask for fewer. If this was meant as a feature, pass all in one argument: ARRAY[a, b] or ROW(a, b).");
  } else {
    options.n = static_cast<size_t>(n);
  }
}

}  // namespace

const OptionSpec kMetricOption{.key = "metric", .parse = [](const OptionValue& option, FitOptions& options) {
                                 options.read.metric = static_cast<Metric>(option.choice(kMetricNames));
                               }};
const OptionSpec kInitOption{.key = "init", .parse = parse_centers};

FitOptions parse_options(const Method& method, std::optional<double> n, const Value& given,
                         const Poll& poll) {
  FitOptions options{&method};
  if (n) parse_n(*n, options);
  options.read.linear = method.linear;
  if (!method.takes(kMetricOption.key)) options.read.metric = Metric::kEuclidean;
  options.read.prefers_cosine = method.prefers_cosine;
  std::vector<OptionSpec> table(std::from_range, kCommonOptions);
  for (const OptionSpec* option : method.options) table.push_back(*option);
  const Value::Object members = known_members(
      method.function, {std::from_range, table | std::views::transform(&OptionSpec::key)}, given);
  const Value* init = find_member(members, kInitOption.key);
  const std::string* model = init != nullptr ? init->as<std::string>() : nullptr;
  const Value::Object inherited =
      model != nullptr ? start_from_model(*model, options, poll) : Value::Object();
  for (const OptionSpec& option : table) {
    const Value* value = find_member(members, option.key);
    if (value == nullptr) value = find_member(inherited, option.key);
    if (value == nullptr || (option.key == kInitOption.key && model != nullptr)) continue;
    if (option.parse != nullptr) option.parse({option.key, *value}, options);
    if (option.parse == nullptr) options.numbers[option.key] = OptionValue(option.key, *value).number(option);
  }
  options.seed = static_cast<uint64_t>(options[kSeed]);
  if (method.check != nullptr) method.check(options, 0);
  return options;
}

Value::Object AppliedOptions::echo() const {
  Value::Object echo;
  for (const OptionSpec* option : options_.method->options) {
    const auto applied = applied_.find(option->key);
    if (applied == applied_.end()) continue;
    Value value = applied->second;
    if (option->kind == OptionSpec::Kind::kFlag) value = applied->second != 0;
    if (option->kind == OptionSpec::Kind::kChoice)
      value = option->choices[static_cast<size_t>(applied->second)];
    echo.emplace_back(option->key, std::move(value));
  }
  return echo;
}

}  // namespace pgu
