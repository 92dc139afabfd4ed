#include "base/value.h"

#include <algorithm>

#include "base/error.h"

namespace pgu {

// In libstdc++, up to 16 at least, a variant whose copy constructor throws destroys content that it never
// made.
Value::Value(const Value& other)
    : content_(std::visit([]<class T>(const T& content) { return Content(std::in_place_type<T>, content); },
                          other.content_)) {}

std::string Value::describe() const {
  if (const auto* flag = as<bool>()) return *flag ? "true" : "false";
  if (const auto* number = as<double>()) return formatted("{}", *number);
  if (const auto* text = as<std::string>()) return in_quotes(abridged(*text));
  if (as<List>() != nullptr) return "an array";
  return is_null() ? "null" : "an object";
}

const Value* find_member(const Value::Object& object, std::string_view key) {
  const auto member = std::ranges::find(object, key, &Value::Object::value_type::first);
  return member != object.end() ? &member->second : nullptr;
}

void set_member(Value::Object& object, std::string_view key, Value value) {
  if (find_member(object, key) == nullptr) object.emplace_back(key, Value());
  std::ranges::find(object, key, &Value::Object::value_type::first)->second = std::move(value);
}

}  // namespace pgu
