#pragma once

#include <cstdlib>
#include <string_view>

namespace spillway::test {

// Whether SPILLWAY_LONG_TESTS=1 asks for the long form of each test that has one.
inline bool LongTests() {
  const char* const value = std::getenv("SPILLWAY_LONG_TESTS");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace spillway::test
