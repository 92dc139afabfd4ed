#include "pg/functions/fit_arguments.h"

#include "base/error.h"
#include "methods/all.h"
#include "pg/input/json.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

// jsonb_build_object writes a bytea as its text, in either bytea_output.
void decode_init_model(Value& options) {
  const auto* members = options.as<Value::Object>();
  if (members == nullptr) return;
  Value::Object decoded = *members;
  for (auto& [key, value] : decoded) {
    if (!equal_ignoring_case(key, "init") || value.as<std::string>() == nullptr) continue;
    const Datum text = CStringGetDatum(to_server_text(*value.as<std::string>()));
    value = content_bytes(call_postgres([&] { return DirectFunctionCall1(byteain, text); }));
  }
  options = std::move(decoded);
}

// Without a column in it, an expression changes only between runs of the aggregate.
bool may_vary(FunctionCallInfo fcinfo, int argument) {
  if (argument == 0) return false;
  const Aggref* call = AggGetAggref(fcinfo);
  if (call == nullptr || list_length(call->args) != PG_NARGS() - 1) return true;
  auto* expression =
      reinterpret_cast<Node*>(static_cast<TargetEntry*>(list_nth(call->args, argument - 1))->expr);
  return call_postgres(
      [&] { return contain_var_clause(expression) || contain_volatile_functions(expression); });
}

void point_out_moving_window(FunctionCallInfo fcinfo, Context& context, const Method& method) {
  if (!IsA(fcinfo->context, WindowAggState)) return;
  const auto* window =
      reinterpret_cast<const WindowAgg*>(reinterpret_cast<const PlanState*>(fcinfo->context)->plan);
  const int frame = window->frameOptions;
  const bool unbounded = (frame & FRAMEOPTION_START_UNBOUNDED_PRECEDING) != 0 &&
                         (frame & FRAMEOPTION_END_UNBOUNDED_FOLLOWING) != 0;
  const bool all_peers = window->ordNumCols == 0 && (frame & FRAMEOPTION_ROWS) == 0;
  if ((unbounded || all_peers) && (frame & FRAMEOPTION_EXCLUSION) == 0) return;
  context.notice(
      "window",
      formatted("{} over a window with ORDER BY or a moving frame refits on every row", method.function),
      "For one model per partition, leave ORDER BY and the frame out of OVER (...).");
}

std::string describe_n(std::optional<double> n) { return n ? formatted("{}", *n) : "NULL"; }

}  // namespace

FitArguments::FitArguments(Context& context, const Method& method, std::optional<double> n,
                           std::optional<Datum> options)
    : n_(n) {
  Value parsed;
  if (options) {
    const std::string_view bytes = content_bytes(*options);
    memory_ = context.reserve(3.0 * static_cast<double>(bytes.size()), "the options");
    jsonb_ = bytes;
    parsed = from_jsonb(*options);
    decode_init_model(parsed);
  }
  options_ = std::make_shared<FitOptions>(parse_options(method, n, parsed, check_interrupts));
}

bool FitArguments::has_options(std::optional<Datum> options) {
  if (!options) return jsonb_.empty();
  const varlena* value = as_varlena(*options);
  if (VARATT_IS_EXTERNAL(value) && !VARATT_IS_EXTERNAL_ONDISK(value))
    return content_bytes(*options) == jsonb_;
  // As stored, they are often a short toast pointer, or compressed.
  const std::string_view stored = stored_bytes(*options);
  if (stored == last_stored_) return true;
  if (content_bytes(*options) != jsonb_) return false;
  last_stored_ = stored;
  return true;
}

void FitArguments::require_same(std::optional<double> n, std::optional<Datum> options) {
  const Method& method = *options_->method;
  if (!has_n(n)) {
    throw Error(Fault::kBadParameter,
                formatted("{} expects the same {} on every row of a group, got {} and {}", method.function,
                          method.n.meaning, describe_n(n_), describe_n(n)),
                "Several features go into one argument: ARRAY[a, b] or ROW(a, b).");
  }
  if (!has_options(options)) {
    throw Error(
        Fault::kBadParameter,
        formatted("{} expects the same options on every row of a group, got different ones", method.function),
        "Pass a constant, a parameter or a subquery.");
  }
}

void FitArguments::write(ByteWriter& out) const {
  out.put_text(options_->method->name);
  out.put(n_.value_or(0));
  out.put_text(jsonb_);
}

FitArguments::Stored FitArguments::read(ByteReader& in) {
  Stored stored{&method_named(in.get_text())};
  if (const double n = in.get_number(); n > 0) stored.n = n;
  if (const std::string_view jsonb = in.get_raw(in.get<uint32_t>()); !jsonb.empty())
    stored.options = bytea_datum(jsonb);
  return stored;
}

FitSite::FitSite(FunctionCallInfo fcinfo, const Method& method, Signature signature)
    : query_(Query::of(fcinfo)),
      method_(method),
      signature_(signature),
      type_(Type::of(argument_type(fcinfo, 1))) {
  for (int* argument : {&signature_.n, &signature_.options, &signature_.weight}) {
    if (*argument >= PG_NARGS()) *argument = 0;
  }
  arguments_vary_ = may_vary(fcinfo, signature_.n) || may_vary(fcinfo, signature_.options);
  point_out_moving_window(fcinfo, query_->enter(), method_);
}

std::optional<double> FitSite::n_of(FunctionCallInfo fcinfo) const {
  if (signature_.n == 0 || PG_ARGISNULL(signature_.n)) return std::nullopt;
  return method_.n.kind == SecondArgument::Kind::kDistance
             ? PG_GETARG_FLOAT8(signature_.n)
             : static_cast<double>(PG_GETARG_INT64(signature_.n));
}

std::optional<Datum> FitSite::options_of(FunctionCallInfo fcinfo) const {
  if (signature_.options == 0 || PG_ARGISNULL(signature_.options)) return std::nullopt;
  return PG_GETARG_DATUM(signature_.options);
}

double FitSite::weight_of(FunctionCallInfo fcinfo) const {
  const double weight = PG_ARGISNULL(signature_.weight) ? 0 : PG_GETARG_FLOAT8(signature_.weight);
  if (likely(weight >= kMinMagnitude && weight <= kMaxWeight) || weight == 0) return weight;
  if (weight > 0 && weight < kMinMagnitude) return kMinMagnitude;
  throw Error(Fault::kBadParameter, formatted("expected a weight from 0 to {}, got {}", kMaxWeight, weight),
              "Weights are frequencies: 3 counts as three equal rows, and 0 or NULL leaves the row out.");
}

std::shared_ptr<FitArguments> FitSite::arguments_for_new_group(FunctionCallInfo fcinfo) {
  const std::optional<double> n = n_of(fcinfo);
  const std::optional<Datum> options = options_of(fcinfo);
  if (!last_ || !last_->has_n(n) || !last_->has_options(options))
    last_ = std::make_shared<FitArguments>(query_->enter(), method_, n, options);
  return last_;
}

}  // namespace pgu::pg
