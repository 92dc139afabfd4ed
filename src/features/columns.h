#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

// A raw row is an array of doubles: one slot for a number or a category, and one for each element of a block.
namespace pgu {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// The values of these enums are stored.
enum class Shape : uint8_t { kPoint, kNamedRow, kPositionalRow };
enum class ColumnKind : uint8_t { kNumber, kCategory, kBlock };
// How text is read for a column. The last two are for categories: char(n) and citext.
enum class Unit : uint8_t { kPlain, kMoney, kInstant, kTimeOfDay, kInterval, kPadded, kCaseless };

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::kNumber;
  Unit unit = Unit::kPlain;
  size_t width = 1;             // 0 for a block that has been NULL so far
  std::optional<int32_t> srid;  // of PostGIS points; format 1 did not keep it

  bool operator==(const Column&) const = default;
};

// A column that is no feature.
struct LeftOut {
  enum class Reason : uint8_t { kAsked, kIdentifier, kAbsent };  // Stored.

  std::string name;
  Reason reason;
};

// What the input is. A point is one unnamed block, whose elements go by the names f1, f2, ...
struct Source {
  Shape shape = Shape::kPoint;
  std::vector<Column> columns;
  bool geographic = false;
  bool single_precision = false;                 // every value fits a float
  std::optional<std::vector<LeftOut>> left_out;  // unknown for a model, or a sketch of format 1
};

// Throws unless a point is in the column's reference system, as far as that is known.
void require_same_srid(const Column& expected, std::optional<int32_t> srid);

std::vector<std::string> names_of(const std::vector<Column>& columns);

// Slots that a layout gains when a block's width becomes known. Earlier rows get `fill` there.
struct Widening {
  size_t at = 0;
  size_t count = 0;
  double fill = 0;

  void apply(auto& row) const { row.insert(row.begin() + static_cast<ptrdiff_t>(at), count, fill); }
};

}  // namespace pgu
