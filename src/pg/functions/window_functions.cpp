// nearest_neighbors and duplicate_group.

#include "base/error.h"
#include "neighbors/partition.h"
#include "pg/functions/fit_arguments.h"
#include "pg/runtime/datum.h"

extern "C" {
#include <windowapi.h>
}

namespace pgu::pg {
namespace {

constexpr int64_t kMostNeighbors = 4096;

constexpr Option<bool> kExact = flag_option("exact");
constexpr const OptionSpec* kWindowOptions[] = {&kMetricOption, &kExact};
constexpr Method nearest_neighbors{
    .name = "nearest_neighbors", .function = "nearest_neighbors", .options = kWindowOptions};
constexpr Method duplicate_group{
    .name = "duplicate_group", .function = "duplicate_group", .options = kWindowOptions};

// Evaluates the arguments of one call. The features are followed by a number, and perhaps by the options.
class Window {
 public:
  Window(FunctionCallInfo fcinfo, int features)
      : window_(PG_WINDOW_OBJECT()), features_(features), has_options_(PG_NARGS() > features + 2) {}

  size_t size() const {
    return call_postgres([&] { return WinGetPartitionRowCount(window_); });
  }
  size_t position() const { return WinGetCurrentPosition(window_); }
  std::optional<Datum> number() const { return current(features_ + 1); }
  std::optional<Datum> options() const { return has_options_ ? current(features_ + 2) : std::nullopt; }
  int features_argument() const { return features_; }

  std::optional<Datum> at(size_t position, int argument) const {
    bool is_null = false;
    const Datum value = call_postgres([&] {
      return WinGetFuncArgInPartition(window_, argument, static_cast<int>(position), WINDOW_SEEK_HEAD, false,
                                      &is_null, nullptr);
    });
    return is_null ? std::nullopt : std::optional(value);
  }

  // A pointer that is null at first, in memory that goes with the partition.
  template <class State>
  State*& state() const {
    return *static_cast<State**>(
        call_postgres([&] { return WinGetPartitionLocalMemory(window_, sizeof(void*)); }));
  }

 private:
  std::optional<Datum> current(int argument) const {
    bool is_null = false;
    const Datum value = call_postgres([&] { return WinGetFuncArgCurrent(window_, argument, &is_null); });
    return is_null ? std::nullopt : std::optional(value);
  }

  WindowObject window_;
  int features_;
  bool has_options_;
};

// The current memory context while it lives: a whole partition is read within one call.
class RowMemory {
 public:
  RowMemory()
      : own_(call_postgres([] {
          return AllocSetContextCreate(CurrentMemoryContext, "pg_unsupervised row", ALLOCSET_DEFAULT_SIZES);
        })),
        outer_(MemoryContextSwitchTo(own_)) {}
  RowMemory(RowMemory&&) = delete;
  ~RowMemory() {
    MemoryContextSwitchTo(outer_);
    MemoryContextDelete(own_);
  }

  void next_row() const {
    MemoryContextReset(own_);
    check_interrupts();
  }

 private:
  MemoryContext own_;
  MemoryContext outer_;
};

// One call in a query.
struct WindowSite {
  WindowSite(FunctionCallInfo fcinfo, const Method& method, const Window& window)
      : method(method), features(Type::of(argument_type(fcinfo, window.features_argument()))) {}

  const Method& method;
  Type features;
  // PostgreSQL does not tell a window function which query it is part of.
  std::shared_ptr<Query> query = std::make_shared<Query>(nullptr);
  std::shared_ptr<FitArguments> last;
};

// What the rows of one partition share.
class PartitionState {
 public:
  PartitionState(WindowSite& site, const Window& window, double number)
      : query_(site.query), number_(number), partition_(query_->enter(), window.size()) {
    const std::optional<Datum> options = window.options();
    if (!site.last || !site.last->has_options(options))
      site.last = std::make_shared<FitArguments>(query_->enter(), site.method, std::nullopt, options);
    arguments_ = site.last;
    FitReader& reader = arguments_->reader(site.features);
    const RowMemory memory;
    // Fetching rows or arguments may run a query of its own, here and at each row.
    query_->enter();
    partition_.read([&](size_t position) {
      memory.next_row();
      const std::optional<Datum> features = window.at(position, window.features_argument());
      Context& context = query_->enter();
      if (position % 1024 == 1023) context.poll();
      if (features) reader.add(partition_, *features, 1);
    });
  }

  void require_same(const Window& window, double number, std::string_view meaning) {
    const std::string_view function = options().method->function;
    if (number != number_) {
      throw Error(Fault::kBadParameter,
                  formatted("{} expects the same {} on every row of a partition, got {} and {}", function,
                            meaning, number_, number),
                  "Several features go into one argument: ARRAY[a, b] or ROW(a, b).");
    }
    if (arguments_->has_options(window.options())) return;
    throw Error(
        Fault::kBadParameter,
        formatted("{} expects the same options on every row of a partition, got different ones", function),
        "Pass a constant, a parameter or a subquery.");
  }

  const FitOptions& options() const { return *arguments_->options(); }
  Partition& partition() { return partition_; }
  Context& context() { return query_->enter(); }

 private:
  std::shared_ptr<Query> query_;
  std::shared_ptr<FitArguments> arguments_;
  double number_;
  Partition partition_;
};

struct IdType {
  explicit IdType(FunctionCallInfo fcinfo) : oid(argument_type(fcinfo, 0)) {
    call_postgres([&] { get_typlenbyvalalign(oid, &length, &by_value, &alignment); });
  }

  Oid oid;
  int16 length = 0;
  bool by_value = false;
  char alignment = 0;
};

// Copies of the ids, since fetching rows from the partition at random would be slow once it is on disk.
class Ids {
 public:
  explicit Ids(const IdType& type) : type_(type) {}

  void read(Context& context, const Window& window) {
    {
      const Charging charging(&context.pool());
      values_ = Array<Datum>(window.size());
      nulls_ = Array<bool>(window.size());
    }
    const RowMemory memory;
    // Backward, since the features have just been read to the end.
    for (size_t position = values_.size(); position-- > 0;) {
      memory.next_row();
      const std::optional<Datum> id = window.at(position, 0);
      nulls_[position] = !id;
      if (id) values_[position] = type_.by_value ? *id : copy(context, *id);
    }
  }

  Datum array(std::span<const uint32_t> positions) const {
    int count = static_cast<int>(positions.size());
    return call_postgres([&] {
      auto* values = static_cast<Datum*>(palloc(count * sizeof(Datum)));
      auto* nulls = static_cast<bool*>(palloc(count * sizeof(bool)));
      for (int i = 0; i < count; ++i) {
        values[i] = values_[positions[i]];
        nulls[i] = nulls_[positions[i]];
      }
      int lower_bound = 1;
      return PointerGetDatum(construct_md_array(values, nulls, 1, &count, &lower_bound, type_.oid,
                                                type_.length, type_.by_value, type_.alignment));
    });
  }

 private:
  Datum copy(Context& context, Datum id) {
    if (type_.length == -1) id = PointerGetDatum(detoasted<varlena>(id));
    const size_t bytes = call_postgres([&] { return datumGetSize(id, false, type_.length); });
    const size_t words = divide_up(bytes, sizeof(uint64_t));
    if (pages_.empty() || pages_.back().capacity() - pages_.back().size() < words) {
      constexpr size_t kMostPageWords = 8192;
      const Charging charging(&context.pool());
      pages_.emplace_back().reserve(std::max(words, std::min(4 * values_.size(), kMostPageWords)));
    }
    Array<uint64_t>& page = pages_.back();
    page.resize(page.size() + words);
    return PointerGetDatum(std::memcpy(&page[page.size() - words], DatumGetPointer(id), bytes));
  }

  IdType type_;
  Array<Datum> values_;
  Array<bool> nulls_;
  std::vector<Array<uint64_t>> pages_;
};

struct NeighborSite : WindowSite {
  NeighborSite(FunctionCallInfo fcinfo, const Window& window)
      : WindowSite(fcinfo, nearest_neighbors, window), ids(fcinfo) {}

  IdType ids;
};

struct NeighborState : PartitionState {
  NeighborState(NeighborSite& site, const Window& window, double k)
      : PartitionState(site, window, k), ids(site.ids) {
    partition().find_neighbors(static_cast<size_t>(k), options()[kExact], options().seed);
    ids.read(context(), window);
  }

  Ids ids;
};

struct DuplicateState : PartitionState {
  DuplicateState(WindowSite& site, const Window& window, double radius)
      : PartitionState(site, window, radius) {
    partition().find_duplicates(radius, options()[kExact], options().seed);
  }
};

// The whole partition is solved at its first row.
template <class State, class Site>
State& state_at_row(Site& site, const Window& window, double number, std::string_view meaning) {
  State*& state = window.state<State>();
  if (state != nullptr) {
    state->require_same(window, number, meaning);
  } else {
    const MemoryContext memory =
        call_postgres([&] { return GetMemoryChunkContext(static_cast<void*>(&state)); });
    state = make_in<State>(memory, 0, site, window, number);
  }
  return *state;
}

double neighbor_count(std::optional<Datum> argument) {
  const int64_t k = argument ? DatumGetInt64(*argument) : 0;
  if (k >= 1 && k <= kMostNeighbors) return static_cast<double>(k);
  throw Error(k > 0 ? Fault::kLimit : Fault::kBadParameter,
              formatted("nearest_neighbors expects a k from 1 to {}, got {}", kMostNeighbors,
                        argument ? formatted("{}", k) : "NULL"),
              "Its arguments are the id, the features, and how many neighbors to find.");
}

double radius_of(std::optional<Datum> argument) {
  const double radius = argument ? DatumGetFloat8(*argument) : -1;
  if (radius >= 0 && std::isfinite(radius)) return radius;
  throw Error(Fault::kBadParameter,
              formatted("duplicate_group expects a finite radius of 0 or more, got {}",
                        argument ? formatted("{}", radius) : "NULL"),
              "Rows are twins up to this distance. For cosine, 0.05 is a similarity of 0.95.");
}

}  // namespace

PGU_ENTRY(nearest_neighbors) {
  const Window window(fcinfo, 1);
  auto& state = state_at_row<NeighborState>(call_site<NeighborSite>(fcinfo, window), window,
                                            neighbor_count(window.number()), "k");
  const std::optional<Array<uint32_t>> found = state.partition().neighbors(window.position());
  return found ? state.ids.array(*found) : null_result(fcinfo);
}

PGU_ENTRY(duplicate_group) {
  const Window window(fcinfo, 0);
  auto& state = state_at_row<DuplicateState>(call_site<WindowSite>(fcinfo, duplicate_group, window), window,
                                             radius_of(window.number()), "radius");
  const std::optional<uint32_t> group = state.partition().duplicate_group(window.position());
  return group ? Int64GetDatum(*group) : null_result(fcinfo);
}

}  // namespace pgu::pg
