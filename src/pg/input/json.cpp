#include "pg/input/json.h"

#include "pg/input/numbers.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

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

void append_json(const Value& value, StringInfo json) {
  const auto append = [json](const char* text) {
    call_postgres([&] { appendStringInfoString(json, text); });
  };
  if (const auto* text = value.as<std::string>()) {
    call_postgres([&] { escape_json(json, unguarded_server_text(*text)); });
  } else if (const auto* number = value.as<double>()) {
    // The shortest digits that read back the same; float8's cast to numeric keeps only 15.
    append(std::format("{}", *number).c_str());
  } else if (const auto* list = value.as<Value::List>()) {
    append("[");
    for (const Value& item : *list) {
      if (&item != list->data()) append(",");
      append_json(item, json);
    }
    append("]");
  } else if (const auto* object = value.as<Value::Object>()) {
    append("{");
    for (const auto& member : *object) {
      if (&member != object->data()) append(",");
      append_json(member.first, json);
      append(":");
      append_json(member.second, json);
    }
    append("}");
  } else {
    append(value.describe().c_str());
  }
}

}  // namespace

Value from_jsonb(Datum jsonb) { return from_container(&detoasted<Jsonb>(jsonb)->root, 0); }

Value from_json_text(std::string_view text) {
  return from_jsonb(call_postgres(
      [&] { return DirectFunctionCall1(jsonb_in, CStringGetDatum(pnstrdup(text.data(), text.size()))); }));
}

Datum jsonb_datum(const Value::Object& object) {
  StringInfo json = call_postgres(makeStringInfo);
  append_json(object, json);
  return call_postgres([&] { return DirectFunctionCall1(jsonb_in, CStringGetDatum(json->data)); });
}

}  // namespace pgu::pg
