// Any bytes as a model: decoded, described, drawn, scored with, and given as "init".

#include "base/text.h"
#include "fuzz/driver.h"
#include "fuzz/stored_values.h"
#include "plot/model_plot.h"

namespace pgu::test {

std::vector<std::string> seeds() {
  const Table points = point_table(blobs(16, 2, 3, 1));
  std::vector<std::string> models;
  for (const MethodCase& method_case : method_cases()) {
    FitCall call = method_case.call;
    models.push_back(fit_bytes(call, points));
    call.options = {{"log", "spend"}, {"missing", Value::Object{{"plan", "free"}, {"tastes", 1}}}};
    models.push_back(fit_bytes(call, mixed_table(16, 1)));
    for (const char* metric : {"cosine", "haversine"}) {
      call.options = {{"metric", metric}};
      if (method_case.method().takes("metric")) models.push_back(fit_bytes(call, points));
    }
  }
  return models;
}

void run(std::string_view input) {
  const std::string bytes = with_digest_repaired(input);
  const Model model = decode(bytes);
  const Table rows = rows_for(model.encoding.layout());
  if (model.clusters) {
    FitCall refit{bytes.size() % 2 == 0 ? "kmeans" : "gmm", std::nullopt, {{"init", bytes}, {"max_iter", 2}}};
    if (model.method == "topic") refit = {"topic", std::nullopt, {{"init", bytes}}};
    try_fit([&](Context& context) {
      GroupFit group(context, options_of(refit));
      add_rows(group, rows);
      const std::optional<std::string> refitted = group.finish();
      require(!refitted || !fault_of([&] { decode(*refitted); }), "a refitted model does not decode");
    });
  }
  for (const char* kind : {"profile", "tree", "elbow", "scree", "loadings"}) {
    std::string svg;
    if (fault_of([&] { svg = plot::model_plot(model, kind, {}, never_cancel); })) continue;
    require(is_valid_text(svg) && svg.size() < kMiB, "a plot is not UTF-8, or too large");
  }
  all_outputs(model, rows);
}

}  // namespace pgu::test

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return pgu::test::mutate_stored_value(data, size, most, seed);
}
