#pragma once

#include "rows/collector.h"

namespace pgu {

class Sketch;

// A collector that takes sketches in place of rows too.
class MergingCollector : public Collector {
 public:
  using Collector::Collector;

  void add_sketch(Sketch& sketch);

 protected:
  // The sketch has this collector's columns, and input() includes it.
  virtual void absorb(Sketch& sketch) = 0;
};

// Throws unless rows of both layouts mean the same. Unknown widths match any.
void require_same_reading(const Layout& layout, const Layout& other);

}  // namespace pgu
