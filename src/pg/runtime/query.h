#pragma once

#include <set>

#include "base/context.h"
#include "pg/runtime/guard.h"

namespace pgu::pg {

class Runtime;

// What the aggregates of one query share: its notices and its progress clock. Queries that are open at the
// same time in one process, such as cursors, also share the memory budget, the threads and the temporary
// file.
class Query {
 public:
  // For an aggregate's support function.
  static std::shared_ptr<Query> of(FunctionCallInfo fcinfo);
  explicit Query(const EState* executor);
  Query(Query&&) = delete;
  ~Query();

  // Directs notices to this query.
  Context& enter() {
    *current_ = this;
    return *context_;
  }

 private:
  friend class Runtime;

  const EState* executor_;
  std::shared_ptr<Runtime> runtime_;
  Context* context_;
  Query** current_;
  std::set<std::string> topics_;
  int64_t started_;
  int64_t last_report_;
};

// Where an aggregate's state must live.
MemoryContext aggregate_memory(FunctionCallInfo fcinfo);

// The state that an aggregate's support function was passed; null before the first row of a group.
template <class State>
State* state_of(FunctionCallInfo fcinfo) {
  return PG_ARGISNULL(0) ? nullptr : reinterpret_cast<State*>(PG_GETARG_POINTER(0));
}

// The same, but made if need be. See make_in.
template <class State, class... Arguments>
State* state_for(FunctionCallInfo fcinfo, size_t padding, Arguments&... arguments) {
  return PG_ARGISNULL(0) ? make_in<State>(aggregate_memory(fcinfo), padding, arguments...)
                         : state_of<State>(fcinfo);
}

// For code that has no Context.
void check_interrupts();

}  // namespace pgu::pg
