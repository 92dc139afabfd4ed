#include "unit/support.h"

#include <numbers>
#include <numeric>

namespace pgu::test {
namespace {

// One row, as a reader hands it to the core.
struct ReadRow {
  void read(const Layout& layout, const double* values) {
    slots.assign(values, values + layout.slots());
    if (!layout.has_categories()) return;
    texts.resize(layout.columns().size());
    labels.assign(texts.size(), {});
    for (size_t column = 0; column < texts.size(); ++column) {
      if (layout.columns()[column].kind != ColumnKind::kCategory) continue;
      double& slot = slots[layout.start(column)];
      if (std::isnan(slot)) continue;
      texts[column] = "v" + std::to_string(std::lround(slot));
      labels[column] = {texts[column], texts[column]};
      slot = category_code(texts[column]);
    }
  }

  Array<double> slots;
  std::vector<std::string> texts;
  std::vector<CategoryText> labels;
};

}  // namespace

bool TestHost::wants_attention() { return ++polls == cancel_at_poll || attends_every_poll; }

void TestHost::attend(const char* phase, double /*progress*/) {
  if (polls == cancel_at_poll) throw Cancelled();
  if (std::find(phases.begin(), phases.end(), phase) == phases.end()) phases.emplace_back(phase);
}

void TestHost::notice(const std::string& /*topic*/, const std::string& message, const std::string& /*hint*/) {
  notices.push_back(message);
}

void TestHost::write_spill(uint64_t offset, const std::byte* data, size_t bytes) {
  if (++writes == fail_at_write) throw SpillFailed();
  if (file.size() < offset + bytes) file.resize(offset + bytes);
  std::copy_n(data, bytes, file.data() + offset);
}

void TestHost::read_spill(uint64_t offset, std::byte* data, size_t bytes) {
  if (++reads == fail_at_read) throw SpillFailed();
  if (offset + bytes > file.size()) throw std::out_of_range("read past the end of the temporary file");
  std::copy_n(file.data() + offset, bytes, data);
}

Matrix matrix_of(std::initializer_list<std::initializer_list<double>> rows) {
  Matrix matrix(0, rows.begin()->size());
  for (const auto& row : rows) matrix.append(row.begin());
  return matrix;
}

Table point_table(Matrix values) {
  const Column block{"", ColumnKind::kBlock, Unit::kPlain, values.columns()};
  return {{Shape::kPoint, {block}}, std::move(values)};
}

Table row_table(std::vector<Column> columns, Matrix values) {
  return {{Shape::kNamedRow, std::move(columns)}, std::move(values)};
}

Table pick_rows(const Table& table, const std::vector<size_t>& order) {
  Table picked{table.source, Matrix(0, table.values.columns())};
  for (const size_t row : order) {
    picked.values.append(table.values[row]);
    if (!table.weights.empty()) picked.weights.push_back(table.weights[row]);
  }
  return picked;
}

Table shuffled(const Table& table, uint64_t seed) {
  Random random(seed);
  std::vector<size_t> order(table.rows());
  std::iota(order.begin(), order.end(), 0);
  for (size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[random.below(left)]);
  return pick_rows(table, order);
}

double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

Matrix gaussian_matrix(size_t rows, size_t columns, uint64_t seed) {
  Random random(seed);
  Matrix matrix(rows, columns);
  for (double& value : matrix) value = gaussian(random);
  return matrix;
}

Matrix blobs(size_t rows, size_t columns, size_t k, uint64_t seed, double spread) {
  const Matrix centers = gaussian_matrix(k, columns, ~seed);
  Matrix points = gaussian_matrix(rows, columns, seed);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j) points[i][j] += spread * centers[i % k][j];
  }
  return points;
}

Matrix rounded_to_float(Matrix matrix) {
  for (double& value : matrix) value = static_cast<float>(value);
  return matrix;
}

Matrix rescaled(Matrix matrix, double factor, double offset) {
  for (double& value : matrix) value = value * factor + offset;
  return matrix;
}

Array<double> uniform_values(size_t count, double least, double most, uint64_t seed) {
  Random random(seed);
  Array<double> values(count);
  for (double& value : values) value = least + (most - least) * random.uniform();
  return values;
}

void never_cancel() {}

std::shared_ptr<const FitOptions> options_of(const FitCall& call) {
  return std::make_shared<FitOptions>(
      parse_options(method_named(call.method), call.n, call.options, never_cancel));
}

void add_rows(GroupFit& group, const Table& table) {
  if (group.collector() == nullptr) group.start(std::make_shared<Layout>(table.source, group.options().read));
  add_rows(*group.collector(), table);
}

void add_rows(Collector& collector, const Table& table) {
  ReadRow row;
  for (size_t i = 0; i < table.rows(); ++i) {
    row.read(collector.layout(), table.values[i]);
    collector.add(row.slots.data(), row.labels, table.weight(i));
  }
}

std::string fit_bytes(Context& context, const FitCall& call, const Table& table) {
  GroupFit group(context, options_of(call));
  add_rows(group, table);
  return group.finish().value();
}

std::string fit_bytes(const FitCall& call, const Table& table) {
  Sandbox sandbox;
  return fit_bytes(sandbox.context, call, table);
}

Model fit_model(const FitCall& call, const Table& table) { return decode(fit_bytes(call, table)); }

std::string fit_sketches(Context& context, const FitCall& call, const std::vector<std::string>& sketches) {
  GroupFit group(context, options_of(call));
  for (const std::string& sketch : sketches) group.add_sketch(sketch);
  return group.finish().value();
}

Model decode(std::string_view bytes) { return Model::decode(bytes, never_cancel); }

std::optional<Array<double>> raw_row_of(const Layout& layout, const Table& table, size_t row) {
  ReadRow raw;
  raw.read(layout, table.values[row]);
  if (!layout.prepare(raw.slots.data())) return std::nullopt;
  return raw.slots;
}

std::optional<Array<double>> point_of(const Encoding& encoding, const Table& table, size_t row) {
  const std::optional<Array<double>> raw = raw_row_of(encoding.layout(), table, row);
  if (!raw) return std::nullopt;
  Array<double> point(encoding.width());
  encoding.raw_to_points(raw->data(), 1, point.data());
  return point;
}

std::vector<int> cluster_numbers(const Model& model, const Table& table) {
  const auto& clustering = require_kind<Clustering>(model, "cluster_assign", "a clustering model");
  Scratch scratch;
  std::vector<int> numbers(table.rows(), -1);
  for (size_t i = 0; i < table.rows(); ++i) {
    if (const auto point = point_of(model.encoding, table, i))
      numbers[i] = static_cast<int>(model.clusters->number(clustering.assign_one(point->data(), scratch)));
  }
  return numbers;
}

Matrix projections(const Model& model, const Table& table) {
  const auto& projection = require_kind<DimensionReduction>(model, "project", "a projection");
  Scratch scratch;
  Matrix scores(table.rows(), projection.k());
  for (size_t i = 0; i < table.rows(); ++i)
    projection.project(point_of(model.encoding, table, i).value().data(), scores[i], scratch);
  return scores;
}

double fact(const Model& model, std::string_view name) {
  const Value::Object info = model.info();
  const Value* member = find_member(info, name);
  if (member == nullptr) throw std::out_of_range(formatted("model_info has no {}", name));
  return std::get<double>(member->content());
}

}  // namespace pgu::test
