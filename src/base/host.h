#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace pgu {

// What the core needs from the program around it. Only the thread that owns the Context calls these,
// apart from read_spill.
class Host {
 public:
  virtual ~Host() = default;

  // Cheap. True if attend() has something to do.
  virtual bool wants_attention() = 0;
  // Serves interrupts and reports progress; throws to cancel. Helper threads are parked meanwhile.
  virtual void attend(const char* phase, double progress) = 0;
  // Tells the user, at most once per query for each `topic`.
  virtual void notice(const std::string& topic, const std::string& message, const std::string& hint) = 0;

  // One temporary file, made at the first write.
  virtual void write_spill(uint64_t offset, const std::byte* data, size_t bytes) = 0;
  // On any thread, while nothing is written.
  virtual void read_spill(uint64_t offset, std::byte* data, size_t bytes) = 0;
};

}  // namespace pgu
