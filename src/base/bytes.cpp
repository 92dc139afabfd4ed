#include "base/bytes.h"

#include <algorithm>

#include "base/error.h"

namespace pgu {
namespace {

// In the order of Value::Content.
enum class ValueTag : uint8_t { kNull, kFlag, kNumber, kText, kList, kObject };

constexpr int kMaxValueDepth = 4;
constexpr size_t kMaxValueItems = 65536;

void copy_finite(std::string_view bytes, double* out, double largest = HUGE_VAL) {
  std::ranges::copy(bytes, reinterpret_cast<char*>(out));
  const size_t count = bytes.size() / sizeof(double);
  require_intact(std::all_of(out, out + count, [=](double x) { return std::abs(x) < largest; }),
                 "a number is out of range");
}

// A null is one byte stored and dozens in memory, so the items of a whole tree are bounded, not just each
// level.
Value read_value(ByteReader& in, int depth, size_t& items_left) {
  require_intact(depth <= kMaxValueDepth, "a value is nested too deeply");
  const auto get_items = [&] {
    const size_t count = in.get_count(0, items_left);
    items_left -= count;
    return count;
  };
  switch (in.get_enum(ValueTag::kObject)) {
    case ValueTag::kNull:
      break;
    case ValueTag::kFlag:
      return in.get_flag();
    case ValueTag::kNumber:
      return in.get_number();
    case ValueTag::kText:
      return in.get_text();
    case ValueTag::kList: {
      Value::List list;
      for (size_t left = get_items(); left > 0; --left) list.push_back(read_value(in, depth + 1, items_left));
      return list;
    }
    case ValueTag::kObject: {
      Value::Object object;
      for (size_t left = get_items(); left > 0; --left) {
        std::string key = in.get_text();
        object.emplace_back(std::move(key), read_value(in, depth + 1, items_left));
      }
      return object;
    }
  }
  return {};
}

}  // namespace

void throw_damaged(const char* what) {
  throw Error(Fault::kDamaged, formatted("damaged model or sketch: {}", what),
              "Pass the bytea exactly as the aggregate returned it, or fit again.");
}

void ByteWriter::put_text(std::string_view text) {
  put_count(text.size());
  put_values(text);
}

void ByteWriter::put_texts(const std::vector<std::string>& texts) {
  put_count(texts.size());
  for (const std::string& text : texts) put_text(text);
}

void ByteWriter::put_value(const Value& value) {
  put(static_cast<ValueTag>(value.content().index()));
  if (const auto* flag = value.as<bool>()) put(*flag);
  if (const auto* number = value.as<double>()) put(*number);
  if (const auto* text = value.as<std::string>()) put_text(*text);
  if (const auto* list = value.as<Value::List>()) {
    put_count(list->size());
    for (const Value& item : *list) put_value(item);
  }
  if (const auto* object = value.as<Value::Object>()) {
    put_count(object->size());
    for (const auto& [key, member] : *object) {
      put_text(key);
      put_value(member);
    }
  }
}

std::string_view ByteReader::get_array(size_t count, size_t item_bytes) {
  require_intact(item_bytes == 0 || count <= rest_.size() / item_bytes, "it ends too soon");
  const std::string_view taken = rest_.substr(0, count * item_bytes);
  rest_.remove_prefix(taken.size());
  return taken;
}

std::string_view ByteReader::get_raw(size_t bytes) { return get_array(bytes, 1); }

double ByteReader::get_number() {
  double number = 0;
  copy_finite(get_raw(sizeof number), &number);
  return number;
}

double ByteReader::get_nonnegative() {
  const double number = get_number();
  require_intact(number >= 0, "a number is negative");
  return number;
}

double ByteReader::get_weight() {
  const double weight = get_number();
  require_intact(weight == 0 || (weight >= kMinMagnitude * 0x1p-64 && weight <= kMaxWeight * 0x1p64),
                 "a weight is out of range");
  return weight;
}

size_t ByteReader::get_count(size_t least, size_t most) {
  const size_t count = get<uint32_t>();
  require_intact(count >= least && count <= most, "a count is out of range");
  return count;
}

Array<double> ByteReader::get_numbers(size_t count) {
  const std::string_view bytes = get_array(count, sizeof(double));
  Array<double> numbers(count);
  copy_finite(bytes, numbers.data());
  return numbers;
}

Matrix ByteReader::get_matrix(size_t rows, size_t columns, double largest) {
  const std::string_view bytes = get_array(rows, columns * sizeof(double));
  Matrix matrix(rows, columns);
  copy_finite(bytes, matrix.data(), largest);
  return matrix;
}

Array<uint32_t> ByteReader::get_indexes(size_t count, size_t bound) {
  ByteReader items(get_array(count, sizeof(uint32_t)));
  Array<uint32_t> indexes(count);
  for (uint32_t& index : indexes) {
    index = items.get<uint32_t>();
    require_intact(index < bound, "an index is out of range");
  }
  return indexes;
}

std::string ByteReader::get_text() {
  const std::string_view text = get_raw(get<uint32_t>());
  require_intact(is_valid_text(text), "a name is not UTF-8");
  return std::string(text);
}

std::vector<std::string> ByteReader::get_texts(size_t most) {
  std::vector<std::string> texts;
  for (size_t left = get_count(0, most); left > 0; --left) texts.push_back(get_text());
  return texts;
}

Value ByteReader::get_value(int depth) {
  size_t items_left = kMaxValueItems;
  return read_value(*this, depth, items_left);
}

Value::Object ByteReader::get_object() {
  const Value value = get_value();
  const auto* object = value.as<Value::Object>();
  if (object == nullptr) throw_damaged("an object was expected");
  return *object;
}

}  // namespace pgu
