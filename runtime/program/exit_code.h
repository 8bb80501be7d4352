// How a command reports its failure.
#pragma once

#include <functional>
#include <string_view>

namespace spillway::detail {

// Prints one line on standard error.
void Say(std::string_view program, std::string_view message);

// Returns what `command` does. If it throws, says why and returns 2 for wrong usage, or else 1.
int ExitCodeOf(std::string_view program, const std::function<int()>& command);

}  // namespace spillway::detail
