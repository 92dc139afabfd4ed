#include "fit/options.h"

#include <cmath>

#include "base/envelope.h"
#include "base/error.h"
#include "base/product_limits.h"
#include "base/text.h"
#include "fit/methods.h"

namespace pgu {
namespace {

constexpr std::array<std::string_view, 6> kCommonOptions = {"seed",    "scale",   "log",
                                                            "missing", "columns", "exclude"};

// One key and its value.
class Option {
 public:
  Option(std::string_view key, const Value& value) : key_(key), value_(value) {}

  [[noreturn]] void reject(std::string_view expected, std::string_view example) const {
    throw Error(Fault::kBadParameter,
                concat("option \"", key_, "\" expects ", expected, ", got ", value_.describe()),
                concat("For example: {\"", key_, "\": ", example, "}."));
  }

  double whole(double least, double most) const {
    const auto* number = value_.as<double>();
    if (number == nullptr || *number != std::floor(*number) || *number < least || *number > most) {
      reject(concat("a whole number from ", least, " to ", most), "10");
    }
    return *number;
  }
  size_t count(size_t least, size_t most) const {
    return static_cast<size_t>(whole(static_cast<double>(least), static_cast<double>(most)));
  }
  double fraction(bool may_be_zero, std::string_view example) const {
    const auto* number = value_.as<double>();
    if (number == nullptr || !(*number >= 0 && *number <= 1) || (*number == 0 && !may_be_zero)) {
      reject(may_be_zero ? "a number from 0 to 1" : "a number above 0 and at most 1", example);
    }
    return *number;
  }
  bool flag() const {
    const auto* flag = value_.as<bool>();
    if (flag == nullptr) reject("true or false", "true");
    return *flag;
  }
  template <class Enum, size_t Count>
  Enum choice(const std::array<std::string_view, Count>& names) const {
    const auto* text = value_.as<std::string>();
    for (size_t i = 0; i < Count && text != nullptr; ++i) {
      if (equal_ignoring_case(names[i], *text)) return static_cast<Enum>(i);
    }
    reject("one of " + listed(names), in_quotes(names.back()));
  }
  std::vector<std::string> names() const {
    const auto* list = value_.as<Value::List>();
    std::vector<std::string> names;
    for (const Value& item : list != nullptr ? *list : Value::List{value_}) {
      const auto* name = item.as<std::string>();
      if (name == nullptr && item.as<double>() == nullptr)
        reject("an array of column names", R"(["age", "income"])");
      names.push_back(name != nullptr ? *name : item.describe());
    }
    return names;
  }

 private:
  std::string_view key_;
  const Value& value_;
};

// Returns the options that a model passes on to a refit.
Value::Object parse_init(const Option& option, const Value& value, FitOptions& options, const Poll& poll) {
  if (const auto* bytes = value.as<std::string>()) {
    if (!peek_kind(*bytes)) {
      throw Error(Fault::kBadParameter,
                  "option \"init\" expects a model or an array of centers, got other text",
                  "Leave it out for k-means++, or pass (SELECT jsonb_build_object('init', model) FROM ...).");
    }
    const Model model = Model::decode(*bytes, poll);
    body_as<Clustering>(model, "option \"init\"", "a clustering model");
    options.init_centers = model.feature_centers();
    if (model.encoding.layout().shape() == Shape::kNamedRow)
      options.init_features = model.encoding.feature_names();
    options.read.earlier = std::make_shared<Layout>(model.encoding.layout());
    Value::Object inherited = model.options;
    std::erase_if(inherited, [&](const auto& member) {
      const std::string& key = member.first;
      const bool means_the_same = key == "seed" || model.method == options.method->name;
      return key != "metric" && !(means_the_same && std::ranges::contains(model.given_options, key));
    });
    return inherited;
  }
  const auto reject = [&] {
    option.reject("a model, or an array of centers of equal length", "[[0, 0], [5, 5]]");
  };
  const auto* centers = value.as<Value::List>();
  if (centers == nullptr || centers->empty() || centers->size() > kMaxClusters) reject();
  std::vector<double> row;
  for (const Value& center : *centers) {
    const auto* list = center.as<Value::List>();
    row.clear();
    for (const Value& item : list != nullptr ? *list : Value::List{center}) {
      const auto* number = item.as<double>();
      if (number == nullptr || !(std::abs(*number) <= kMaxMagnitude)) reject();
      row.push_back(*number);
    }
    if (options.init_centers.rows() == 0) options.init_centers = Matrix(0, row.size());
    if (row.empty() || row.size() != options.init_centers.columns()) reject();
    options.init_centers.append(row.data());
  }
  return {};
}

void parse_missing(const Option& option, const Value& value, ReadOptions& read) {
  const auto* fills = value.as<Value::Object>();
  if (fills == nullptr) {
    read.missing = option.choice<Missing>(kMissingNames);
    return;
  }
  std::copy_if(fills->begin(), fills->end(), std::back_inserter(read.fills),
               [](const auto& fill) { return !fill.second.is_null(); });
}

void parse_one(const std::string& key, const Value& value, FitOptions& options) {
  constexpr size_t kMostSteps = 1000000;
  const Option option(key, value);
  ReadOptions& read = options.read;
  if (key == "seed") options.seed = static_cast<uint64_t>(static_cast<int64_t>(option.whole(-1e15, 1e15)));
  if (key == "scale") read.scale = option.choice<Scale>(kScaleNames);
  if (key == "log") read.log_all = value == Value(true);
  if (key == "log") read.log = value.as<bool>() != nullptr ? std::vector<std::string>() : option.names();
  if (key == "missing") parse_missing(option, value, read);
  if (key == "columns") read.columns = option.names();
  if (key == "exclude") read.exclude = option.names();
  if (key == "metric") read.metric = option.choice<Metric>(kMetricNames);

  if (key == "k_min") options.k_min = option.count(1, kMaxClusters);
  if (key == "k_max") options.k_max = option.count(1, kMaxClusters);
  if (key == "restarts") options.restarts = option.count(1, kMostSteps);
  if (key == "max_iter") options.max_iter = option.count(1, INT32_MAX);
  if (key == "tol") options.tol = option.fraction(true, "0.0001");
  if (key == "covariance") options.covariance = option.choice<Covariance>(kCovarianceNames);
  if (key == "variance") options.variance = option.fraction(false, "0.95");
  if (key == "whiten") options.whiten = option.flag();
  if (key == "rotation") options.rotation = option.choice<Rotation>(kRotationNames);
  if (key == "neighbors") options.neighbors = option.count(1, 1000);
  if (key == "min_samples") options.min_samples = option.count(1, INT32_MAX);
  if (key == "landmarks") options.landmarks = option.count(2, INT32_MAX);
  if (key == "rows") options.rows = option.count(1, INT32_MAX);
}

void parse_n(double n, FitOptions& options) {
  const Method& method = *options.method;
  if (!(n > 0) || !std::isfinite(n)) {
    throw Error(Fault::kBadParameter,
                concat(method.function, " expects a positive ", method.n_means, ", got ", n),
                "Pass NULL, or leave it out, to have it chosen.");
  }
  if (method.largest_n == 0) {
    options.radius = n;
  } else if (n > static_cast<double>(method.largest_n)) {
    throw Error(
        Fault::kLimit,
        concat(method.function, " expects a ", method.n_means, " of at most ", method.largest_n, ", got ", n),
        "Ask for fewer. If this was meant as a feature, pass all in one argument: ARRAY[a, b] or ROW(a, b).");
  } else {
    options.n = static_cast<size_t>(n);
  }
}

void check_together(const FitOptions& options) {
  if (options.k_min && options.k_max && *options.k_min > *options.k_max) {
    throw Error(
        Fault::kBadParameter,
        concat("expected \"k_min\" to be at most \"k_max\", got ", *options.k_min, " and ", *options.k_max),
        "Swap them, or leave one out.");
  }
  if (options.n && *options.n < options.init_centers.rows()) {
    throw Error(
        Fault::kBadParameter,
        concat("expected at most ", *options.n, " centers in \"init\", got ", options.init_centers.rows()),
        "Pass NULL as the number of clusters to take it from \"init\".");
  }
}

}  // namespace

FitOptions parse_options(const Method& method, std::optional<double> n, const Value& given,
                         const Poll& poll) {
  FitOptions options;
  options.method = &method;
  if (n) parse_n(*n, options);
  std::vector<std::string_view> known(kCommonOptions.begin(), kCommonOptions.end());
  std::copy_if(method.options.begin(), method.options.end(), std::back_inserter(known),
               [](auto key) { return !key.empty(); });
  if (!method.takes("metric")) options.read.metric = Metric::kEuclidean;
  if (given.is_null()) return options;

  const auto* members = given.as<Value::Object>();
  if (members == nullptr) {
    throw Error(Fault::kBadParameter, concat("expected the options as a JSON object, got ", given.describe()),
                "For example: '{\"seed\": 1}'.");
  }
  Value::Object own;
  Value::Object inherited;
  for (const auto& [spelling, value] : *members) {
    const std::string key = lowered(spelling);
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      throw Error(Fault::kBadParameter,
                  concat("unknown option ", in_quotes(abridged(spelling)), " for ", method.function),
                  concat("Its options are ", listed(known), "."));
    }
    if (value.is_null()) continue;
    if (key == "init") inherited = parse_init({key, value}, value, options, poll);
    if (key != "init") set_member(own, key, value);
  }
  for (auto& member : inherited) {
    if (std::ranges::contains(known, member.first) && member.first != "init" &&
        find_member(own, member.first) == nullptr)
      own.push_back(std::move(member));
  }
  for (const auto& [key, value] : own) {
    parse_one(key, value, options);
    if (key == "seed" || (method.takes(key) && key != "metric")) options.given.push_back(key);
  }
  std::ranges::sort(options.given);
  check_together(options);
  return options;
}

}  // namespace pgu
