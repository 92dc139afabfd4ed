#include "labels/adjusted_rand.h"

namespace pgu {
namespace {

long double pairs_among(long double rows) { return rows * (rows - 1) / 2; }

// Sums pairs_among() over the distinct rows, and calls visit(values, weight) for each.
template <class Visit>
long double pairs_within(RowStore& store, const Visit& visit) {
  store.sort();
  long double pairs = 0;
  store.for_each_row([&](const double* values, double weight) {
    pairs += pairs_among(weight);
    visit(values, weight);
  });
  return pairs;
}

}  // namespace

void AdjustedRand::add(double first, double second) {
  const double labels[2] = {first, second};
  pairs_.add(labels, {1, 1});
}

std::optional<double> AdjustedRand::result() {
  if (pairs_.weight() == 0) return std::nullopt;
  RowStore firsts(context_, {1});
  RowStore seconds(context_, {1});
  const long double both = pairs_within(pairs_, [&](const double* labels, double rows) {
    firsts.add(labels, {rows, rows});
    seconds.add(labels + 1, {rows, rows});
  });
  const long double first = pairs_within(firsts, [](const double*, double) {});
  const long double second = pairs_within(seconds, [](const double*, double) {});
  if (both == first && both == second) return 1;
  const long double expected = first * second / pairs_among(pairs_.weight());
  return static_cast<double>((both - expected) / ((first + second) / 2 - expected));
}

}  // namespace pgu
