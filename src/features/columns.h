#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

// A raw row is an array of doubles: one slot for a number or a category, and one for each element of a block.
#include "base/error.h"

namespace pgu {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// The values of these enums are stored.
enum class Shape : uint8_t { kPoint, kNamedRow, kPositionalRow };
enum class ColumnKind : uint8_t { kNumber, kCategory, kBlock };
// How a column's values are read.
enum class Unit : uint8_t {
  kPlain,
  kMoney,
  kInstant,
  kTimeOfDay,
  kInterval,
  kPadded,    // a category of char(n)
  kCaseless,  // one of citext
  kFolded,    // one whose letter case, outer spaces and Unicode form do not matter
  kClock,     // a time of day as a block of two: see clock_point
};

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::kNumber;
  Unit unit = Unit::kPlain;
  size_t width = 1;             // 0 for a block that has been NULL so far
  std::optional<int32_t> srid;  // of PostGIS points; format 1 did not keep it

  size_t index = 0;  // among the columns that were first chosen; not stored

  bool operator==(const Column&) const = default;
};

// A column that is no feature.
struct LeftOut {
  enum class Reason : uint8_t { kAsked, kIdentifier, kAbsent, kManyValues };  // Stored.

  std::string name;
  Reason reason;
  bool announced = false;  // by the query that made a sketch; not stored
};

// A column that the user must mend or leave out.
struct Refusal {
  Fault fault;
  std::string column;
  std::string problem;  // follows the column's name
  bool may_be_category = false;
};

// Names them all in one error.
[[noreturn]] void throw_refusals(const std::vector<Refusal>& refusals);

// What the input is. A point is one unnamed block, whose elements go by the names f1, f2, ...
struct Source {
  Shape shape = Shape::kPoint;
  std::vector<Column> columns;
  bool geographic = false;
  bool single_precision = false;                 // every value fits a float
  std::optional<std::vector<LeftOut>> left_out;  // unknown for a model, or a sketch of format 1
  std::vector<Refusal> refusals;                 // They wait for those that only the values show.
  bool columns_named = false;                    // by the user
};

// Throws unless a point is in the column's reference system, as far as that is known.
void require_same_srid(const Column& expected, std::optional<int32_t> srid);

std::vector<std::string> names_of(const std::vector<Column>& columns);

// The cosine and sine of a time on a 24-hour dial.
std::array<double, 2> clock_point(double seconds);
double clock_seconds(double cosine, double sine);

}  // namespace pgu
