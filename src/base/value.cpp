#include "base/value.h"

#include "base/error.h"
#include "base/text.h"

namespace pgu {

// In libstdc++, up to 16 at least, a variant whose copy constructor throws destroys content that it never
// made.
Value::Value(const Value& other)
    : content_(std::visit([]<class T>(const T& content) { return Content(std::in_place_type<T>, content); },
                          other.content_)) {}

std::string Value::describe() const {
  if (const auto* flag = as<bool>()) return *flag ? "true" : "false";
  if (const auto* number = as<double>()) return concat(*number);
  if (const auto* text = as<std::string>()) return in_quotes(abridged(*text));
  if (as<List>() != nullptr) return "an array";
  return is_null() ? "null" : "an object";
}

const Value* find_member(const Value::Object& object, std::string_view key) {
  for (const auto& [name, value] : object) {
    if (name == key) return &value;
  }
  return nullptr;
}

void set_member(Value::Object& object, std::string_view key, Value value) {
  for (auto& member : object) {
    if (member.first == key) {
      member.second = std::move(value);
      return;
    }
  }
  object.emplace_back(key, std::move(value));
}

}  // namespace pgu
