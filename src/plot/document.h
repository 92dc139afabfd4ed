#pragma once

#include <functional>
#include <vector>

#include "plot/plot_options.h"
#include "plot/svg.h"

namespace pgu::plot {

// Can be drawn at any size from `least` up.
struct Panel {
  Pixel least;
  Pixel usual;
  std::function<std::string(Pixel size)> draw;
};

// The user's title, the panels one above the other, and the notes. `name` is for readers who cannot see it.
// If they need more room than the options give, all is scaled down, so that nothing collides.
std::string document(std::string_view name, const std::vector<Panel>& panels,
                     const std::vector<std::string>& notes, const PlotOptions& options);

}  // namespace pgu::plot
