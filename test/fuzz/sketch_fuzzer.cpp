// Any bytes as a sketch: described, merged, and fitted from.

#include "base/hash.h"
#include "fuzz/driver.h"
#include "fuzz/stored_values.h"
#include "sketch/sketch.h"

namespace pgu::test {
namespace {

std::optional<std::string> fit_from(Context& context, const FitCall& call,
                                    const std::vector<std::string>& sketches) {
  GroupFit group(context, options_of(call));
  for (const std::string& sketch : sketches) group.add_sketch(sketch);
  return group.finish();
}

// A sketch of honest rows that merges with this one.
std::string companion_of(Context& context, const Layout& layout) {
  Sketch sketch(context, std::make_shared<Layout>(layout), std::nullopt, 0);
  add_rows(sketch, rows_for(layout));
  return sketch.write();
}

}  // namespace

std::vector<std::string> seeds() {
  Table floats = point_table(rounded_to_float(blobs(8, 3, 2, 1)));
  floats.source.single_precision = true;
  Table places = point_table(blobs(8, 2, 2, 1));
  places.source.geographic = true;
  const Table unknown_width =
      row_table({{"age"}, {"tastes", ColumnKind::kBlock, Unit::kPlain, 0}}, matrix_of({{1}, {2}, {9}}));
  const Value::Object options = {{"rows", 6}, {"log", "spend"}, {"missing", Value::Object{{"plan", "free"}}}};
  return {fit_bytes({"sketch"}, floats), fit_bytes({"sketch"}, places), fit_bytes({"sketch"}, unknown_width),
          fit_bytes({"sketch"}, mixed_table(10, 1)),
          fit_bytes({"sketch", std::nullopt, options}, mixed_table(30, 1))};
}

void run(std::string_view input) {
  const std::string bytes = with_digest_repaired(input);
  std::vector<std::string> sketches = {bytes};
  const uint64_t choice = hash_bytes(bytes.data(), bytes.size());
  bool readable = false;
  try_fit([&](Context& context) {
    const std::unique_ptr<Sketch> sketch = Sketch::read(context, bytes);
    readable = true;
    if (choice % 3 > 0)
      sketches.insert(sketches.begin() + choice % 3 - 1, companion_of(context, sketch->layout()));
    sketch->info();
  });
  if (!readable) return;
  try_fit([&](Context& context) {
    if (const auto merged = fit_from(context, {"sketch", std::nullopt, {{"rows", 5}}}, sketches))
      Sketch::read(context, *merged)->info();
  });
  // One method for each input keeps the runs quick.
  const FitCall& call = method_cases()[choice / 3 % method_cases().size()].call;
  try_fit([&](Context& context) {
    const std::optional<std::string> fitted = fit_from(context, call, sketches);
    if (!fitted) return;
    const Model model = decode(*fitted);
    all_outputs(model, rows_for(model.encoding.layout()));
  });
}

}  // namespace pgu::test

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return pgu::test::mutate_stored_value(data, size, most, seed);
}
