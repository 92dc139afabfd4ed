#include "sketch/cross_products.h"

#include <cmath>
#include <numeric>

#include "kernels/product.h"
#include "kernels/rows.h"

namespace pgu {
namespace {

// A symmetric matrix, kept as its lower triangle.
struct Triangle {
  double* data;
  size_t stride;

  double& operator()(size_t i, size_t j) const { return data[std::max(i, j) * stride + std::min(i, j)]; }
};

template <class T>
struct GramJob {
  Pin target;
  PanelsView<T> columns;
};

// Narrower rows take longer to read than to multiply.
constexpr size_t kLeastRoundedWidth = 256;

// Products of these values and weights are far inside the range of single precision.
bool suits_single_precision(RowBatch& rows) {
  const auto is_moderate = [](double size) { return size > 1e-6 && size < 1e9; };
  return is_moderate(kernels::tidy_values(rows.values.data(), rows.values.size())) &&
         std::ranges::all_of(rows.weights, is_moderate);
}

}  // namespace

CrossProducts::CrossProducts(Context& context, size_t slots) : context_(&context), origins_(slots, kMissing) {
  rearrange({}, slots);
}

CrossProducts::~CrossProducts() {
  if (products_) context_->finish_background();
}

Pin CrossProducts::pin(Pin::Access access) const {
  context_->finish_background();
  return Pin(*products_, access);
}

size_t CrossProducts::column_of(Indicator indicator) const {
  const auto found = std::ranges::lower_bound(indicators_, indicator);
  return found != indicators_.end() && *found == indicator
             ? slots() + static_cast<size_t>(found - indicators_.begin())
             : kNone;
}

// Moves column i to new_columns[i], among `count` columns. The others are zero. Columns that meet are added,
// and those that go to kNone are dropped.
void CrossProducts::rearrange(const Array<size_t>& new_columns, size_t count) {
  Array<double> means(count);
  const size_t side = round_up(count, 8);
  const size_t values = std::max<size_t>(side * side, 1);
  auto products = std::make_unique<Block>(context_->pool(), values * sizeof(double));
  const Triangle to{reinterpret_cast<double*>(products->extend(values * sizeof(double))), side};
  std::fill_n(to.data, values, 0.0);

  if (products_) {
    const Pin target(*products, Pin::kWrite);
    const Pin source = pin(Pin::kRead);
    for (size_t i = 0; i < columns(); ++i) {
      context_->poll();
      if (new_columns[i] == kNone) continue;
      means[new_columns[i]] += means_[i];
      for (size_t j = 0; j <= i; ++j) {
        const double times = j != i && new_columns[j] == new_columns[i] ? 2 : 1;
        if (new_columns[j] != kNone)
          to(new_columns[i], new_columns[j]) += times * source.data<double>()[i * stride() + j];
      }
    }
  }
  products_ = std::move(products);
  means_ = std::move(means);
}

void CrossProducts::include(std::vector<Indicator> indicators) {
  indicators.insert(indicators.end(), indicators_.begin(), indicators_.end());
  std::ranges::sort(indicators);
  indicators.erase(std::unique(indicators.begin(), indicators.end()), indicators.end());
  if (indicators.size() == indicators_.size()) return;
  Array<size_t> new_columns(slots());
  std::ranges::iota(new_columns, 0);
  std::swap(indicators, indicators_);
  for (const Indicator& indicator : indicators) new_columns.push_back(column_of(indicator));
  rearrange(new_columns, slots() + indicators_.size());
}

void CrossProducts::convert(const Conversion& conversion) {
  Array<size_t> new_columns(columns(), kNone);
  Array<double> origins(conversion.slots());
  std::vector<Indicator> missing_so_far;
  for (size_t slot = 0; slot < origins.size(); ++slot) {
    const size_t source = conversion.source(slot);
    origins[slot] = source != Conversion::kNone ? origins_[source] : conversion.fill(slot);
    if (source != Conversion::kNone) {
      new_columns[source] = slot;
    } else if (weight_ > 0 && std::isnan(origins[slot])) {
      missing_so_far.push_back({slot, kIsMissing});
    }
  }
  std::vector<Indicator> moved = std::exchange(indicators_, missing_so_far);
  for (auto& [slot, code] : moved) {
    slot = new_columns[slot];
    if (slot != kNone) indicators_.push_back({slot, code = conversion.code(slot, code)});
  }
  std::ranges::sort(indicators_);
  indicators_.erase(std::ranges::unique(indicators_).begin(), indicators_.end());
  const size_t old_slots = std::exchange(origins_, std::move(origins)).size();
  for (size_t i = 0; i < moved.size(); ++i) new_columns[old_slots + i] = column_of(moved[i]);
  rearrange(new_columns, slots() + indicators_.size());
  for (const Indicator& indicator : missing_so_far) means_[column_of(indicator)] = 1;
}

// Turns raw rows into rows of columns.
void CrossProducts::expand(const Layout& layout, RowBatch& rows) {
  Matrix& values = rows.values;
  const bool complete =
      !layout.fills_gaps() || std::isfinite(kernels::tidy_values(values.data(), values.size()));
  const bool plain = complete && !layout.has_categories();
  for (size_t slot = 0; slot < slots(); ++slot) {
    for (size_t i = 0; i < rows.size() && std::isnan(origins_[slot]); ++i) origins_[slot] = values[i][slot];
  }
  const auto for_each_indicator = [&](const auto& visit) {
    for (size_t i = 0; i < rows.size() && !plain; ++i) {
      for (size_t slot = 0; slot < slots(); ++slot) {
        if (layout.is_category(slot))
          visit(i, Indicator{slot, values[i][slot]});
        else if (std::isnan(values[i][slot]))
          visit(i, Indicator{slot, kIsMissing});
      }
    }
  };
  std::vector<Indicator> unseen;
  for_each_indicator([&](size_t, Indicator indicator) {
    if (column_of(indicator) == kNone) unseen.push_back(indicator);
  });
  if (!unseen.empty()) include(std::move(unseen));

  Matrix wider(indicators_.empty() ? 0 : rows.size(), columns());
  Matrix& out = indicators_.empty() ? values : wider;
  kernels::subtract_origin(values.data(), rows.size(), slots(), origins_.data(), out.data(), out.columns());
  for_each_indicator([&](size_t i, Indicator indicator) {
    out[i][indicator.slot] = 0;
    out[i][column_of(indicator)] = 1;
  });
  if (!indicators_.empty()) values = std::move(wider);
}

template <class T>
void CrossProducts::start_products(const RowBatch& rows, const Array<double>& mean, Panels<T>& packed) {
  constexpr size_t kBand = 48;
  const size_t width = columns();
  kernels::pack_columns(rows.values.data(), rows.size(), width, mean.data(), rows.weights.data(), packed);
  const size_t bands = divide_up(width, kBand);
  auto job = std::make_shared<GramJob<T>>(GramJob<T>{pin(Pin::kWrite), packed.view()});
  context_->start_background(
      bands, static_cast<double>(rows.size() * width * width), [job, bands, width](size_t index, size_t) {
        const size_t first = (bands - 1 - index) * kBand;  // The longest bands go first.
        kernels::add_gram(job->columns, first, std::min(first + kBand, width),
                          job->target.template data<double>());
      });
}

bool CrossProducts::add(const Layout& layout, RowBatch& rows, bool may_round) {
  expand(layout, rows);
  const bool rounds =
      may_round && columns() >= kLeastRoundedWidth && indicators_.empty() && suits_single_precision(rows);
  const size_t count = rows.size();
  const size_t width = columns();
  const double weight = std::reduce(rows.weights.begin(), rows.weights.end());
  Array<double> mean(width);
  kernels::add_weighted_rows(rows.values.data(), count, width, rows.weights.data(), mean.data());
  for (double& value : mean) value /= weight;

  // The distance between the old mean and the batch's enters as one more row.
  rows.values.append(means_.data());
  rows.weights.push_back(weight_ * (weight / (weight_ + weight)));
  for (double& scale : rows.weights) {
    if (scale != 1) scale = std::sqrt(scale);
  }
  if (!workspace_) workspace_ = context_->shared<Workspace>();
  Workspace& space = *workspace_;
  space.turn = 1 - space.turn;
  if (rounds) {
    start_products(rows, mean, space.rounded_columns[space.turn]);
  } else {
    start_products(rows, mean, space.columns[space.turn]);
  }
  weight_ += weight;
  for (size_t j = 0; j < width; ++j) means_[j] += (mean[j] - means_[j]) * (weight / weight_);
  return rounds;
}

void CrossProducts::move_origin(size_t slot, double origin) {
  const double shift = std::exchange(origins_[slot], origin) - origin;
  if (std::isnan(shift) || shift == 0) return;
  // The column gains shift * (1 - is missing).
  const size_t flag = column_of({slot, kIsMissing});
  means_[slot] += shift * (1 - (flag == kNone ? 0 : means_[flag]));
  if (flag == kNone) return;
  const Pin pinned = pin(Pin::kWrite);
  const Triangle products{pinned.data<double>(), stride()};
  products(slot, slot) += shift * (shift * products(flag, flag) - 2 * products(slot, flag));
  for (size_t j = 0; j < columns(); ++j) {
    if (j != slot) products(slot, j) -= shift * products(flag, j);
  }
}

void CrossProducts::merge(CrossProducts other) {
  if (other.weight_ == 0) return;
  include(other.indicators_);
  other.include(indicators_);
  for (size_t slot = 0; slot < slots(); ++slot) {
    if (std::isnan(origins_[slot])) origins_[slot] = other.origins_[slot];
    other.move_origin(slot, origins_[slot]);
  }
  const double share = other.weight_ / (weight_ + other.weight_);
  Array<double> gaps(columns());
  for (size_t j = 0; j < columns(); ++j) gaps[j] = other.means_[j] - means_[j];
  const Pin ours = pin(Pin::kWrite);
  const Pin theirs = other.pin(Pin::kRead);
  for (size_t i = 0; i < columns(); ++i) {
    context_->poll();
    double* row = ours.data<double>() + i * stride();
    kernels::add_scaled(row, theirs.data<double>() + i * stride(), 1, i + 1);
    kernels::add_scaled(row, gaps.data(), gaps[i] * weight_ * share, i + 1);
    means_[i] += gaps[i] * share;
  }
  weight_ += other.weight_;
}

Moments CrossProducts::moments(const Encoding& encoding) const {
  // A point's coordinate is factor * (column + fill * flag), plus a constant.
  struct Term {
    size_t column;
    double factor;
    size_t flag;
    double fill;
  };
  const size_t width = encoding.width();
  Moments moments;
  std::vector<Term> terms;
  for (const Encoding::Feature& feature : encoding.features()) {
    if (feature.is_category) {
      // A sample may lack a value that the input has.
      const size_t column = column_of({feature.slot, feature.code});
      const size_t nulls = encoding.predicts() && feature.code != kNullCategory
                               ? column_of({feature.slot, kNullCategory})
                               : kNone;
      const double share =
          column == kNone ? 0 : means_[column] / (nulls == kNone ? 1 : std::max(1 - means_[nulls], 1e-12));
      terms.push_back({column == kNone ? 0 : column, column == kNone ? 0 : feature.factor, nulls, share});
      moments.mean.push_back(share * terms.back().factor);
      continue;
    }
    const double origin = std::isnan(origins_[feature.slot]) ? feature.fill : origins_[feature.slot];
    const Term term{feature.slot, feature.factor, column_of({feature.slot, kIsMissing}),
                    feature.fill - origin};
    const double filled = means_[term.column] + (term.flag == kNone ? 0 : term.fill * means_[term.flag]);
    moments.mean.push_back((origin - feature.offset + filled) * feature.factor);
    terms.push_back(term);
  }

  moments.covariance = Matrix(width, width);
  const Pin pinned = pin(Pin::kRead);
  const Triangle products{pinned.data<double>(), stride()};
  const auto both_known = [&](size_t a, size_t b) {
    const auto known = [&](size_t flag) { return flag == kNone ? 1 : 1 - means_[flag]; };
    return known(a) * known(b) + (a == kNone || b == kNone ? 0 : products(a, b) / weight_);
  };
  const auto with = [&](size_t column, const Term& term) {
    return products(column, term.column) + (term.flag == kNone ? 0 : term.fill * products(column, term.flag));
  };
  for (size_t i = 0; i < width; ++i) {
    context_->poll();
    const Term& term = terms[i];
    for (size_t j = 0; j <= i; ++j) {
      const double product =
          with(term.column, terms[j]) + (term.flag == kNone ? 0 : term.fill * with(term.flag, terms[j]));
      // Rows with a gap in either have added nothing. To predict gaps is to take them for like the others.
      const double known = encoding.predicts() ? both_known(term.flag, terms[j].flag) : 1;
      moments.covariance[i][j] =
          known > 1e-9 ? product / (weight_ * known) * term.factor * terms[j].factor : 0;
    }
  }
  return moments;
}

void CrossProducts::write(ByteWriter& out) const {
  out.put(weight_);
  for (const double origin : origins_) {
    out.put(!std::isnan(origin));
    out.put(std::isnan(origin) ? 0 : origin);
  }
  out.put_count(indicators_.size());
  for (const Indicator& indicator : indicators_) {
    out.put_count(indicator.slot);
    out.put(indicator.code);
  }
  out.put_values(means_);
  const Pin pinned = pin(Pin::kRead);
  for (size_t i = 0; i < columns(); ++i)
    out.put_raw(pinned.data<double>() + i * stride(), (i + 1) * sizeof(double));
}

CrossProducts CrossProducts::read(Context& context, const Layout& layout, ByteReader& in) {
  const size_t slots = layout.slots();
  CrossProducts products(context, 0);
  products.weight_ = in.get_weight();
  for (size_t slot = 0; slot < slots; ++slot) {
    const bool known = in.get_flag();
    const double origin = in.get_number();
    products.origins_.push_back(known ? origin : kMissing);
  }
  for (size_t left = in.get_count(0, kMaxFeatures); left > 0; --left) {
    const Indicator indicator{in.get<uint32_t>(), in.get_number()};
    require_intact(
        indicator.slot < slots && (products.indicators_.empty() || products.indicators_.back() < indicator),
        "an indicator is out of place");
    products.indicators_.push_back(indicator);
  }
  const size_t columns = slots + products.indicators_.size();
  Array<double> means = in.get_numbers(columns);
  require_intact(in.remaining() >= columns * (columns + 1) / 2 * sizeof(double), "it ends too soon");
  products.rearrange({}, columns);
  products.means_ = std::move(means);
  {
    const Pin pinned = products.pin(Pin::kWrite);
    for (size_t i = 0; i < columns; ++i) {
      context.poll();
      const Array<double> row = in.get_numbers(i + 1);
      std::ranges::copy(row, pinned.data<double>() + i * products.stride());
    }
  }
  return products;
}

}  // namespace pgu
