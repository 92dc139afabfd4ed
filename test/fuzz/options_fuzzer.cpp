// Any options for any method, parsed and then fitted with. PostgreSQL parses the JSON, so an input is a byte
// that picks the method and the rows, a byte for n, and then options in the stored form of a Value.

#include "fuzz/driver.h"

namespace pgu::test {
namespace {

std::string input_of(size_t choice, uint8_t n, const Value::Object& options) {
  ByteWriter out;
  out.put(static_cast<uint8_t>(choice));
  out.put(n);
  out.put_value(options);
  return out.bytes();
}

}  // namespace

std::vector<std::string> seeds() {
  const Value::Object for_points = {
      {"seed", 7}, {"scale", "none"}, {"log", Value::List{1}}, {"missing", "mean"}};
  const Value::Object for_rows = {{"scale", "standard"},
                                  {"log", Value::List{"spend"}},
                                  {"columns", Value::List{"age"}},
                                  {"exclude", "plan"},
                                  {"missing", Value::Object{{"plan", "free"}, {"Age", 0.5}, {"tastes", 1}}}};
  const Value::Object own = {
      {"metric", "cosine"}, {"init", Value::List{Value::List{0.5, 1}, Value::List{4, 5}}},
      {"restarts", 2},      {"max_iter", 3},
      {"tol", 0.01},        {"k_min", 2},
      {"k_max", 3},         {"covariance", "tied"},
      {"variance", 0.9},    {"whiten", true},
      {"rotation", "none"}, {"neighbors", 4},
      {"min_samples", 3},   {"landmarks", 8}};
  std::vector<std::string> inputs;
  for (size_t i = 0; i < method_cases().size(); ++i) {
    Value::Object options = for_points;
    std::copy_if(own.begin(), own.end(), std::back_inserter(options),
                 [&](const auto& option) { return method_cases()[i].method().takes(option.first); });
    inputs.push_back(input_of(2 * i, 0, options));
    inputs.push_back(input_of(2 * i + 1, 2, for_rows));
  }
  return inputs;
}

void run(std::string_view input) {
  static const std::array tables = {point_table(blobs(12, 2, 3, 1)), mixed_table(12, 1)};
  ByteReader in(input);
  const size_t choice = in.get<uint8_t>();
  const auto n = in.get<int8_t>();
  const Method& method = method_cases()[choice / 2 % method_cases().size()].method();
  const auto options = std::make_shared<FitOptions>(
      parse_options(method, n == 0 ? std::nullopt : std::optional<double>(n), in.get_value(), never_cancel));
  try_fit([&](Context& context) {
    GroupFit group(context, options);
    add_rows(group, tables[choice % 2]);
    const std::optional<std::string> bytes = group.finish();
    if (!bytes) return;
    require(!fault_of([&] { decode(*bytes); }), "a fitted model does not decode");
    all_outputs(decode(*bytes), tables[choice % 2]);
  });
}

}  // namespace pgu::test
