// Numbers as people read them. For sizes there is PrintableSize.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spillway::detail::page {

// Like "1,234,567".
std::string Count(std::int64_t count);
std::string Count(std::uint64_t count);

// Like "1 run", "2 runs" or, with `plural`, "3 passes".
std::string CountOf(std::uint64_t count, std::string_view noun, std::string_view plural = {});

// Like "35 µs", "240 ms", "1.52 s" or "3 min 05 s".
std::string Duration(double seconds);

// Like "63%", "4.2%" or "<0.1%", for a share of 1.
std::string Percent(double share);

}  // namespace spillway::detail::page
