// The scan kernels as compiled for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <spillway/scan.h>

#include "field_scan.h"
#include "number_scan.h"

namespace spillway::detail {

struct ScanTarget {
  std::string_view name;
  decltype(&BlankMask) blank_mask;
  decltype(&FindEither) find_either;
  decltype(&CutRows) cut_rows;
  decltype(&FindInPadded) find_in_padded;
  decltype(&DropEscapes) drop_escapes;
  decltype(&FindFieldEnds) find_field_ends;
  decltype(&TakeLineStep) take_line_step;
  decltype(&ScanNumbers) scan_numbers;
};

// Those that this CPU can run, fastest first. Never empty.
std::vector<ScanTarget> SupportedScanTargets();

}  // namespace spillway::detail
