#pragma once

#include <functional>
#include <utility>

#include "base/context.h"
#include "base/host.h"

namespace pgu {

// For the algebra that opening a model needs: one thread, no budget, and no temporary file.
class LoneContext final : private Host {
 public:
  explicit LoneContext(std::function<void()> poll) : poll_(std::move(poll)) {}

  Context& operator*() { return context_; }

 private:
  bool wants_attention() override { return true; }
  void attend(const char* /*phase*/, double /*progress*/) override { poll_(); }
  void notice(const std::string& /*topic*/, const std::string& /*message*/,
              const std::string& /*hint*/) override {}
  void write_spill(uint64_t /*offset*/, const std::byte* /*data*/, size_t /*bytes*/) override {}
  void read_spill(uint64_t /*offset*/, std::byte* /*data*/, size_t /*bytes*/) override {}

  std::function<void()> poll_;
  Context context_{*this, SIZE_MAX / 4, 1};
};

}  // namespace pgu
