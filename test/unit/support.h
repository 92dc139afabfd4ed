#pragma once

#include <atomic>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/product_limits.h"
#include "base/random.h"
#include "fit/group_fit.h"
#include "methods/all.h"

// What the unit tests and the fuzzers share. It does not depend on GoogleTest.
namespace pgu::test {

struct Cancelled : std::exception {};
struct SpillFailed : std::exception {};

// Keeps the temporary file in memory, and fails on request. Calls are counted from 1, and 0 is never.
class TestHost : public Host {
 public:
  bool wants_attention() override;
  void attend(const char* phase, double progress) override;
  void notice(const std::string& topic, const std::string& message, const std::string& hint) override;
  void write_spill(uint64_t offset, const std::byte* data, size_t bytes) override;
  void read_spill(uint64_t offset, std::byte* data, size_t bytes) override;

  size_t cancel_at_poll = 0;
  size_t fail_at_write = 0;
  size_t fail_at_read = 0;
  bool attends_every_poll = false;

  size_t polls = 0;
  size_t writes = 0;
  std::atomic<size_t> reads = 0;
  std::vector<std::string> phases;  // seen by attend(), each once
  std::vector<std::string> notices;
  std::vector<std::byte> file;
};

// A host with its context, as one query has.
struct Sandbox {
  explicit Sandbox(size_t memory = 256 * kMiB, size_t threads = 1) : context(host, memory, threads) {}

  TestHost host;
  Context context;
};

// Input rows. In a category's slot, the whole number i stands for the label "v<i>". kMissing is NULL.
struct Table {
  Source source;
  Matrix values;
  Array<double> weights;  // empty if all are 1

  size_t rows() const { return values.rows(); }
  double weight(size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

Matrix matrix_of(std::initializer_list<std::initializer_list<double>> rows);
// Rows that came as arrays.
Table point_table(Matrix values);
// Rows that came with named columns.
Table row_table(std::vector<Column> columns, Matrix values);
// The rows at `order`, which may repeat some.
Table pick_rows(const Table& table, const std::vector<size_t>& order);
Table shuffled(const Table& table, uint64_t seed);

double gaussian(Random& random);
Matrix gaussian_matrix(size_t rows, size_t columns, uint64_t seed);
// Row i is a unit Gaussian around center i % k, and the centers are Gaussian with deviation `spread`.
Matrix blobs(size_t rows, size_t columns, size_t k, uint64_t seed, double spread = 10);
Array<double> uniform_values(size_t count, double least, double most, uint64_t seed);
// Values that single precision holds exactly.
Matrix rounded_to_float(Matrix matrix);
Matrix rescaled(Matrix matrix, double factor, double offset = 0);

// The arguments of an aggregate.
struct FitCall {
  std::string_view method;
  std::optional<double> n = std::nullopt;
  Value::Object options = {};
};

void never_cancel();
std::shared_ptr<const FitOptions> options_of(const FitCall& call);
// Starts the group if need be.
void add_rows(GroupFit& group, const Table& table);
void add_rows(Collector& collector, const Table& table);
// These throw std::bad_optional_access if no row was usable.
std::string fit_bytes(Context& context, const FitCall& call, const Table& table);
std::string fit_bytes(const FitCall& call, const Table& table);
Model fit_model(const FitCall& call, const Table& table);
std::string fit_sketches(Context& context, const FitCall& call, const std::vector<std::string>& sketches);
Model decode(std::string_view bytes);

// Nothing for a row that scores NULL.
std::optional<Array<double>> raw_row_of(const Layout& layout, const Table& table, size_t row);
std::optional<Array<double>> point_of(const Encoding& encoding, const Table& table, size_t row);
// As cluster_assign gives them, with -1 for NULL.
std::vector<int> cluster_numbers(const Model& model, const Table& table);
// Every row must have a score.
Matrix projections(const Model& model, const Table& table);
// A number in model_info.
double fact(const Model& model, std::string_view name);

// The kind of Error that `action` throws, if any.
template <class Action>
std::optional<Fault> fault_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.fault();
  }
  return std::nullopt;
}

}  // namespace pgu::test
