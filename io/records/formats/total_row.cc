#include "total_row.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "cells.h"
#include "decimal_mark.h"

namespace spillway::records {
namespace {

constexpr auto kLabels =
    std::to_array<std::string_view>({"total", "totals", "total:", "subtotal", "grand total"});

// This runs for every row, so it looks at four bytes only.
bool MayHaveLabel(const char* line) {
  const std::uint32_t start = detail::Load<std::uint32_t>(line + (*line == '"')) | 0x20202020;
  return std::ranges::any_of(kLabels, [=](std::string_view label) {
    return start == detail::Load<std::uint32_t>(label.data());
  });
}

bool IsTotalRow(const Batch& batch, std::size_t row) {
  const auto cell = [&](std::size_t index) {
    const std::string_view text = Trimmed(CellAt(batch, row, index));
    return IsQuoted(text) ? text.substr(1, text.size() - 2) : text;
  };
  const std::size_t width = batch.file->layout.names.size();
  if (batch.separators[row].size() < width || std::ranges::none_of(kLabels, [&](auto label) {
        return EqualIgnoringCase(cell(0), label);
      })) {
    return false;
  }
  std::size_t numbers = 0;
  for (std::size_t index = 1; index < width; ++index) {
    if (cell(index).empty()) continue;
    if (!IsGroupedNumber(cell(index))) return false;
    ++numbers;
  }
  return numbers != 0 && numbers != width - 1;
}

}  // namespace

void RejectTotalRows(Batch& batch) {
  for (const std::size_t row : batch.live()) {
    if (MayHaveLabel(batch.text + batch.starts[row]) && IsTotalRow(batch, row)) [[unlikely]] {
      batch.Reject(row, "a row of totals, which would count the others twice");
    }
  }
}

}  // namespace spillway::records
