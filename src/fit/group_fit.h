#pragma once

#include <memory>
#include <optional>
#include <string>

#include "fit/method.h"

namespace pgu {

// One group's fit, from its first row to its bytes.
class GroupFit {
 public:
  GroupFit(Context& context, std::shared_ptr<const FitOptions> options)
      : context_(context), options_(std::move(options)) {}

  const FitOptions& options() const { return *options_; }
  // Null until start().
  Collector* collector() const { return collector_.get(); }
  void start(std::shared_ptr<const Layout> layout);
  // A row that has no features at all.
  void skip() { ++skipped_; }
  void add_sketch(std::string_view bytes);

  // For a method that does not keep its rows: its state, as a parallel worker hands it on.
  void write_partial(ByteWriter& out);
  void add_partial(std::string_view bytes);

  // The model or sketch, or nothing if no row was usable. More rows may follow.
  std::optional<std::string> finish();

 private:
  std::shared_ptr<const Layout> layout_for_sketches() const;
  void merge(Sketch& sketch);
  void send_notices(double skipped) const;
  Model fit(AppliedOptions& options);

  Context& context_;
  std::shared_ptr<const FitOptions> options_;
  std::unique_ptr<MergingCollector> collector_;
  std::shared_ptr<const Layout> sketch_reading_;  // how every sketch must have read its rows
  double skipped_ = 0;
};

}  // namespace pgu
