#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spillway::detail {

// `text` with control characters written as \xNN, so that it stays text on a terminal.
std::string Printable(std::string_view text);

// `text` as one word of a shell command, in quotes if it needs them.
std::string ShellWord(std::string_view text);

// Like "512 B" or "1.5 GiB".
std::string PrintableSize(std::uint64_t bytes);

}  // namespace spillway::detail
