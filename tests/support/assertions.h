#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

#include <gtest/gtest.h>
#include <spillway/error.h>

namespace spillway::test {

inline Error ErrorFrom(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("expected an Error, but the call succeeded");
}

// Whether `work` throws an Error of this kind whose message contains `words`.
inline ::testing::AssertionResult Fails(ErrorCode code, std::string_view words,
                                        const std::function<void()>& work) {
  const Error error = ErrorFrom(work);
  if (error.code() == code && std::string_view(error.what()).contains(words)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "got code " << static_cast<int>(error.code()) << ", \"" << error.what() << '"';
}

// For long sequences, where EXPECT_EQ would show only the start, or take minutes over a diff.
template <class Sequence>
::testing::AssertionResult Same(const Sequence& actual, const Sequence& expected) {
  const auto [got, wanted] =
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  if (got == actual.end() && wanted == expected.end()) return ::testing::AssertionSuccess();
  const auto show = [](const Sequence& all, auto at) {
    return at == all.end() ? "the end" : ::testing::PrintToString(*at).substr(0, 300);
  };
  return ::testing::AssertionFailure() << "at index " << std::distance(actual.begin(), got) << ": "
                                       << show(actual, got) << ", not " << show(expected, wanted);
}

}  // namespace spillway::test
