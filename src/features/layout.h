#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/bytes.h"
#include "base/value.h"
#include "features/columns.h"

namespace pgu {

// The values of these enums are stored.
enum class Scale : uint8_t { kNone, kStandard, kAuto };
enum class Missing : uint8_t { kSkip, kMean, kError, kPredict };
enum class TextReading : uint8_t { kFold, kExact };
enum class Metric : uint8_t { kEuclidean, kCosine, kHaversine };

constexpr std::array<std::string_view, 3> kScaleNames = {"none", "standard", "auto"};
constexpr std::array<std::string_view, 4> kMissingNames = {"skip", "mean", "error", "predict"};
constexpr std::array<std::string_view, 2> kTextNames = {"fold", "exact"};
constexpr std::array<std::string_view, 3> kMetricNames = {"euclidean", "cosine", "haversine"};

class Layout;

// The options that decide how rows are read, as the user gave them.
struct ReadOptions {
  std::optional<Scale> scale;
  std::optional<Missing> missing;
  std::optional<Metric> metric;
  bool prefers_cosine = false;  // as the default for a list of numbers
  Value::Object fills;
  std::optional<std::vector<std::string>> log;
  bool log_all = false;
  std::optional<std::vector<std::string>> columns;
  std::vector<std::string> exclude;
  std::optional<std::vector<std::string>> categories;
  std::optional<TextReading> text;
  bool linear = false;  // The method sums products of the values, so it cannot bend their scale.
  std::shared_ptr<const Layout> earlier;  // of the model that a refit starts from: the defaults
};

// The value of a category as a reader gives it, in UTF-8. NULL has null data.
struct CategoryText {
  std::string_view text;      // what tells it from other values
  std::string_view spelling;  // as it was written
};

// A source with its options applied. Immutable, and shared between groups.
class Layout {
 public:
  Layout(Source source, const ReadOptions& options);
  static Layout read(ByteReader& in);
  void write(ByteWriter& out) const;

  const Source& source() const { return source_; }
  Shape shape() const { return source_.shape; }
  const std::vector<Column>& columns() const { return source_.columns; }
  Scale scale() const { return *options_.scale; }
  Missing missing() const { return *options_.missing; }
  bool fills_gaps() const { return missing() == Missing::kMean || missing() == Missing::kPredict; }
  Metric metric() const { return *options_.metric; }
  const ReadOptions& options() const { return options_; }

  size_t slots() const { return starts_.back(); }
  size_t start(size_t column) const { return starts_[column]; }
  size_t column_of(size_t slot) const;
  bool is_category(size_t slot) const { return !category_slots_.empty() && category_slots_[slot]; }
  bool has_categories() const { return !category_slots_.empty(); }
  const std::vector<size_t>& log_slots() const { return log_slots_; }
  bool stores_floats() const { return source_.single_precision && options_.fills.empty(); }
  // What stands in for NULL in a category column. It has no text if nothing does.
  CategoryText category_fill(size_t column) const;
  // What stands in for a missing value, or kMissing.
  double fill(size_t slot) const { return fills_.empty() ? kMissing : fills_[slot]; }
  std::string slot_name(size_t slot) const;
  // `scale`, `missing`, `log` and `columns` as applied.
  Value::Object applied_options() const;

  // With a block whose width has become known. If it is a place in degrees and stands alone, so is the
  // layout.
  std::shared_ptr<const Layout> with_block(size_t column, size_t width, std::optional<int32_t> srid,
                                           bool in_degrees) const;
  std::shared_ptr<const Layout> with_columns(Source source) const;
  std::shared_ptr<const Layout> without(size_t column, LeftOut::Reason reason) const;
  // For messages.
  std::string describe() const;

  // Applies fills and the missing-value rule in place. Returns the largest magnitude, or nothing for a row to
  // skip.
  std::optional<double> prepare(double* raw) const {
    // Inline, because returning an optional from a call stalls on its flag for longer than a row takes.
    const double largest = prepared_magnitude(raw);
    return largest < 0 ? std::nullopt : std::optional(largest);
  }
  void apply_log(Matrix& rows) const;
  bool is_logged(size_t slot) const { return std::ranges::binary_search(log_slots_, slot); }

 private:
  std::pair<size_t, size_t> slots_named(std::string& name, const char* option) const;
  void inherit(const Layout& earlier);
  void resolve_categories(const Layout* earlier);
  void resolve_log();
  void resolve_fills();
  double prepared_magnitude(double* raw) const;  // negative for a row to skip
  std::optional<double> prepare_incomplete(double* raw) const;
  [[noreturn]] static void throw_missing(const std::string& name);
  void check_place(const double* raw) const;

  Source source_;
  ReadOptions options_;
  std::vector<size_t> starts_;
  ReadOptions asked_;
  std::vector<bool> category_slots_;
  std::vector<size_t> log_slots_;
  std::optional<size_t> absent_block_;     // has been NULL so far, and needs a value
  std::vector<std::string> folded_fills_;  // by column

  std::vector<double> fills_;  // by slot; empty if there are none
};

// For haversine: 0 if the latitude comes first, as the column names may say, and otherwise 1.
size_t latitude_slot(const Layout& layout);

}  // namespace pgu
