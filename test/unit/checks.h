#pragma once

#include <gtest/gtest.h>

#include "unit/support.h"

namespace pgu::test {

// Each value is within `tolerance` of its counterpart. NaN is close to nothing.
template <class Actual, class Expected>
testing::AssertionResult all_close(const Actual& actual, const Expected& expected, double tolerance) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " values, expected " << expected.size();
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!(std::abs(actual.data()[i] - expected.data()[i]) <= tolerance)) {
      return testing::AssertionFailure()
             << formatted("value {} is {}, expected {}", i, actual.data()[i], expected.data()[i]);
    }
  }
  return testing::AssertionSuccess();
}

// Unlike EXPECT_EQ, this does not print whole models.
inline testing::AssertionResult same_bytes(std::string_view actual, std::string_view expected) {
  if (actual == expected) return testing::AssertionSuccess();
  const auto differs = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end()).first;
  return testing::AssertionFailure() << actual.size() << " and " << expected.size()
                                     << " bytes differ from byte " << differs - actual.begin();
}

inline double plain_dot(const double* left, const double* right, size_t count) {
  long double sum = 0;
  for (size_t j = 0; j < count; ++j) sum += static_cast<long double>(left[j]) * right[j];
  return static_cast<double>(sum);
}

inline double plain_squared_distance(const double* left, const double* right, size_t count) {
  long double sum = 0;
  for (size_t j = 0; j < count; ++j) {
    const long double difference = static_cast<long double>(left[j]) - right[j];
    sum += difference * difference;
  }
  return static_cast<double>(sum);
}

}  // namespace pgu::test

#define EXPECT_FAULT(statement, kind) EXPECT_EQ(fault_of([&] { statement; }), Fault::kind)
