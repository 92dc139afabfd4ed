#pragma once

#include <new>
#include <type_traits>

#include "pg/runtime/postgres_api.h"

// The two guards between PostgreSQL's longjmp and C++ exceptions.
namespace pgu::pg {

// Turns an exception from `body` into ereport, once the stack has unwound.
Datum guard_entry(Datum (*body)(FunctionCallInfo), FunctionCallInfo fcinfo);

void guard_call(void (*call)(void*), void* argument);

// Runs code that may raise a PostgreSQL error, and turns that into an exception, which guard_entry raises
// again unchanged. `call` must not throw, and must hold nothing that has a destructor.
template <class Call>
auto call_postgres(Call call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    guard_call([](void* argument) { (*static_cast<Call*>(argument))(); }, static_cast<void*>(&call));
  } else {
    decltype(call()) result{};
    call_postgres([&] { result = call(); });
    return result;
  }
}

// Makes an object that lives as long as `context`, on errors too. `padding` is memory that it will hold
// elsewhere, and that hash aggregation should count.
template <class T, class... Arguments>
T* make_in(MemoryContext context, size_t padding, Arguments&&... arguments) {
  struct Holder {
    MemoryContextCallback callback;
    alignas(T) std::byte storage[sizeof(T)];
  };
  static_assert(alignof(T) <= MAXIMUM_ALIGNOF);
  auto* holder = static_cast<Holder*>(
      call_postgres([&] { return MemoryContextAlloc(context, sizeof(Holder) + padding); }));
  T* object = new (holder->storage) T(std::forward<Arguments>(arguments)...);
  holder->callback.arg = object;
  holder->callback.func = [](void* owned) {
    // A FATAL error gets here with a fit still on the stack. The process is about to end anyway.
    if (!proc_exit_inprogress) static_cast<T*>(owned)->~T();
  };
  MemoryContextRegisterResetCallback(context, &holder->callback);
  return object;
}

// The state of one call in a query, made at its first row.
template <class T, class... Arguments>
T& call_site(FunctionCallInfo fcinfo, Arguments&&... arguments) {
  FmgrInfo& function = *fcinfo->flinfo;
  if (unlikely(function.fn_extra == nullptr)) {
    function.fn_extra = make_in<T>(function.fn_mcxt, 0, fcinfo, std::forward<Arguments>(arguments)...);
  }
  return *static_cast<T*>(function.fn_extra);
}

}  // namespace pgu::pg

// Defines the SQL-callable function pgu_<name>. Its body follows, and may throw.
#define PGU_ENTRY(name)                                                                    \
  static Datum name##_body(FunctionCallInfo fcinfo);                                       \
  extern "C" {                                                                             \
  PGDLLEXPORT Datum pgu_##name(PG_FUNCTION_ARGS);                                          \
  PG_FUNCTION_INFO_V1(pgu_##name);                                                         \
  Datum pgu_##name(PG_FUNCTION_ARGS) { return pgu::pg::guard_entry(name##_body, fcinfo); } \
  }                                                                                        \
  static Datum name##_body(FunctionCallInfo fcinfo)
