#include "methods/all.h"

namespace pgu {
namespace {

constexpr Option<size_t> kRows = count_option("rows", 1, INT32_MAX);
constexpr const OptionSpec* kOptions[] = {&kRows};

std::unique_ptr<Sketch> start_sketch(Context& context, std::shared_ptr<const Layout> layout,
                                     const FitOptions& options) {
  return std::make_unique<Sketch>(context, std::move(layout), options.given(kRows), options.seed);
}

}  // namespace

const Method feature_sketch{
    .name = "sketch", .function = "feature_sketch", .options = kOptions, .work = start_sketch};

}  // namespace pgu
