#include "pg/json.h"

#include <charconv>

#include "pg/datum.h"
#include "pg/numbers.h"
#include "pg/query.h"

namespace pgu::pg {
namespace {

constexpr int kMostDepth = 4;

Value from_container(JsonbContainer* container, int depth);

Value from_item(const JsonbValue& item, int depth) {
  switch (item.type) {
    case jbvString:
      return to_utf8({item.val.string.val, static_cast<size_t>(item.val.string.len)});
    case jbvNumeric:
      return numeric_to_double(PointerGetDatum(item.val.numeric));
    case jbvBool:
      return item.val.boolean;
    case jbvBinary:
      return depth < kMostDepth ? from_container(item.val.binary.data, depth + 1) : Value(Value::Object());
    default:
      return {};
  }
}

Value from_container(JsonbContainer* container, int depth) {
  Value::List items;
  Value::Object members;
  JsonbIterator* iterator = call_postgres([&] { return JsonbIteratorInit(container); });
  JsonbValue item;
  while (const JsonbIteratorToken token =
             call_postgres([&] { return JsonbIteratorNext(&iterator, &item, true); })) {
    check_interrupts();
    if (token == WJB_ELEM) items.push_back(from_item(item, depth));
    if (token == WJB_KEY)
      members.emplace_back(to_utf8({item.val.string.val, static_cast<size_t>(item.val.string.len)}), Value());
    if (token == WJB_VALUE) members.back().second = from_item(item, depth);
  }
  if (JsonContainerIsScalar(container)) return std::move(items.front());
  return JsonContainerIsObject(container) ? Value(std::move(members)) : Value(std::move(items));
}

JsonbValue string_item(const std::string& text) {
  JsonbValue item{};
  item.type = jbvString;
  item.val.string.val = to_server_text(text);
  item.val.string.len = static_cast<int>(strlen(item.val.string.val));
  return item;
}

JsonbValue scalar_item(const Value& value) {
  if (const auto* text = value.as<std::string>()) return string_item(*text);
  JsonbValue item{};
  item.type = jbvNull;
  if (const auto* flag = value.as<bool>()) {
    item.type = jbvBool;
    item.val.boolean = *flag;
  } else if (const auto* number = value.as<double>()) {
    // The shortest digits that read back the same; float8's cast to numeric keeps only 15.
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size() - 1, *number);
    item.type = jbvNumeric;
    item.val.numeric = call_postgres([&] {
      return DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(digits.data()),
                                                 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
    });
  }
  return item;
}

JsonbValue* push(JsonbParseState*& state, const Value& value, JsonbIteratorToken role) {
  const auto emit = [&](JsonbIteratorToken token, std::optional<JsonbValue> item = std::nullopt) {
    return call_postgres([&] { return pushJsonbValue(&state, token, item ? &*item : nullptr); });
  };
  if (const auto* list = value.as<Value::List>()) {
    emit(WJB_BEGIN_ARRAY);
    for (const Value& item : *list) push(state, item, WJB_ELEM);
    return emit(WJB_END_ARRAY);
  }
  if (const auto* object = value.as<Value::Object>()) {
    emit(WJB_BEGIN_OBJECT);
    for (const auto& [key, member] : *object) {
      emit(WJB_KEY, string_item(key));
      push(state, member, WJB_VALUE);
    }
    return emit(WJB_END_OBJECT);
  }
  return emit(role, scalar_item(value));
}

}  // namespace

Value from_jsonb(Datum jsonb) { return from_container(&detoasted<Jsonb>(jsonb)->root, 0); }

Value from_json_text(std::string_view text) {
  return from_jsonb(call_postgres(
      [&] { return DirectFunctionCall1(jsonb_in, CStringGetDatum(pnstrdup(text.data(), text.size()))); }));
}

Datum jsonb_datum(const Value::Object& object) {
  JsonbParseState* state = nullptr;
  JsonbValue* root = push(state, object, WJB_ELEM);
  return call_postgres([&] { return PointerGetDatum(JsonbValueToJsonb(root)); });
}

}  // namespace pgu::pg
