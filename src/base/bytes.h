#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/matrix.h"
#include "base/value.h"

// The fields that stored values are made of. docs/model-format.md describes them.
namespace pgu {

static_assert(std::endian::native == std::endian::little, "stored values are copied as little-endian");

// What this release writes. It reads every earlier format too.
constexpr uint16_t kFormatVersion = 2;

[[noreturn]] void throw_damaged(const char* what);

// `what` names the part of the stored value that is wrong.
inline void require_intact(bool condition, const char* what) {
  if (!condition) throw_damaged(what);
}

class ByteWriter {
 public:
  template <class T>
  void put(T value) {
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>);
    put_raw(&value, sizeof value);
  }
  void put_count(size_t count) { put(static_cast<uint32_t>(count)); }
  void put_raw(const void* data, size_t bytes) { bytes_.append(static_cast<const char*>(data), bytes); }
  // The values alone: the reader knows how many.
  template <class Container>
  void put_values(const Container& values) {
    put_raw(values.data(), values.size() * sizeof(*values.data()));
  }
  // With its count of rows.
  void put_rows(const Matrix& rows) {
    put_count(rows.rows());
    put_values(rows);
  }
  void put_text(std::string_view text);
  void put_texts(const std::vector<std::string>& texts);
  void put_value(const Value& value);

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

// Reads untrusted bytes: nothing is allocated that the input is too short to fill, and every float is finite.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, uint16_t format = kFormatVersion)
      : rest_(bytes), format_(format) {}

  uint16_t format() const { return format_; }

  template <class T>
  T get() {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool>);
    T value;
    std::memcpy(&value, get_raw(sizeof value).data(), sizeof value);
    return value;
  }
  template <class Enum>
  Enum get_enum(Enum last) {
    const auto value = get<uint8_t>();
    require_intact(value <= static_cast<uint8_t>(last), "a choice is out of range");
    return static_cast<Enum>(value);
  }
  bool get_flag() { return get_enum(true); }
  double get_number();
  double get_nonnegative();
  // 0, or a size that sums and shares of the weights of rows can have.
  double get_weight();
  size_t get_count(size_t least, size_t most);
  std::string_view get_raw(size_t bytes);
  Array<double> get_numbers(size_t count);
  Matrix get_matrix(size_t rows, size_t columns, double largest = HUGE_VAL);
  // Each is a uint32 below `bound`.
  Array<uint32_t> get_indexes(size_t count, size_t bound);
  std::string get_text();
  std::vector<std::string> get_texts(size_t most);
  Value get_value(int depth = 0);
  Value::Object get_object();

  size_t remaining() const { return rest_.size(); }
  void expect_end() const { require_intact(rest_.empty(), "a section is longer than its content"); }

 private:
  std::string_view get_array(size_t count, size_t item_bytes);

  std::string_view rest_;
  uint16_t format_;
};

}  // namespace pgu
