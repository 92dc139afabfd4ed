#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace pgu {

// A JSON-shaped tree: options on their way in, facts about a model on their way out.
class Value {
 public:
  using List = std::vector<Value>;
  using Object = std::vector<std::pair<std::string, Value>>;
  using Content = std::variant<std::monostate, bool, double, std::string, List, Object>;

  Value() = default;
  Value(bool flag) : content_(flag) {}
  Value(double number) : content_(number) {}
  template <std::integral Integer>
  Value(Integer number) : content_(static_cast<double>(number)) {}
  Value(const char* text) : content_(std::string(text)) {}
  Value(std::string_view text) : content_(std::string(text)) {}
  Value(std::string text) : content_(std::move(text)) {}
  Value(List list) : content_(std::move(list)) {}
  Value(Object object) : content_(std::move(object)) {}
  Value(const Value& other);
  Value(Value&&) = default;
  Value& operator=(const Value& other) { return *this = Value(other); }
  Value& operator=(Value&&) = default;

  bool is_null() const { return content_.index() == 0; }
  // Null unless the value is a T.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&content_);
  }
  const Content& content() const { return content_; }
  // Short enough for an error message.
  std::string describe() const;

  bool operator==(const Value&) const = default;

 private:
  Content content_;
};

// Null if there is no such key.
const Value* find_member(const Value::Object& object, std::string_view key);
void set_member(Value::Object& object, std::string_view key, Value value);

}  // namespace pgu
