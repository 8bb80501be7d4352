// The scan kernels as compiled for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <spillway/scan.h>

namespace spillway::detail {

struct ScanTarget {
  std::string_view name;
  std::uint64_t (*blank_mask)(std::string_view text);
  std::size_t (*find_either)(std::string_view text, char a, char b, Positions& positions);
};

// Those that this CPU can run, fastest first. Never empty.
std::vector<ScanTarget> SupportedScanTargets();

}  // namespace spillway::detail
