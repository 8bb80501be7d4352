// The cells of a row that has separators.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "batch.h"
#include "text_tools.h"

namespace spillway::records {

// As it is written.
inline std::string_view CellAt(const Batch& batch, std::size_t row, std::size_t index) {
  const std::span<const std::uint32_t> marks = batch.separators[row];
  const std::uint32_t begin = index == 0 ? batch.starts[row] : marks[index - 1] + 1;
  const std::uint32_t end = std::min(marks[index], batch.ends[row]);
  return {batch.text + begin, batch.text + std::max(begin, end)};
}

// Whether the cell is in quotes, with every quote inside them doubled.
inline bool IsQuoted(std::string_view cell) {
  if (cell.size() < 2 || cell.front() != '"') return false;
  std::size_t quote = cell.find('"', 1);
  while (quote < cell.size() - 1 && cell[quote + 1] == '"') quote = cell.find('"', quote + 2);
  return quote == cell.size() - 1;
}

// Writes the text of a quoted cell, and returns its end.
inline char* WriteUnquoted(char* to, std::string_view cell) {
  std::size_t is_kept = 1;
  for (const char byte : cell.substr(1, cell.size() - 2)) {
    *to = byte;
    to += is_kept;
    is_kept = std::size_t{byte != '"'} | (is_kept ^ 1);
  }
  return to;
}

// The escapes of Spillway's own TSV. Any other backslash is text, as in C:\temp.
inline constexpr std::string_view kTsvEscaped = "\t\n\r\\";
inline constexpr std::array<std::string_view, 4> kTsvEscapes = {"\\x09", "\\x0a", "\\x0d", "\\x5c"};

// The byte that an escape at the front of the text stands for.
inline std::optional<char> TsvEscapeAt(std::string_view text) {
  const auto* const found = std::ranges::find(kTsvEscapes, text.substr(0, 4));
  if (found == kTsvEscapes.end()) return std::nullopt;
  return kTsvEscaped[static_cast<std::size_t>(found - kTsvEscapes.begin())];
}

}  // namespace spillway::records
