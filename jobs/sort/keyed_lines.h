#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <spillway/spillway.h>

#include "line_order.h"

namespace spillway::jobs {

struct KeyedLines {
  std::span<const std::string_view> lines;
  std::span<const std::string_view> sort_keys;  // Padded.

  std::uint64_t input_records() const { return lines.size(); }
};

// An input format that hands over lines in batches. A key that was copied as soon as it is written
// would have to wait for those stores.
struct KeyedLineFormat {
  using Record = KeyedLines;

  static constexpr std::size_t kBatchLines = 256;
  // A longer line goes alone, so an error about its size names the right place.
  static constexpr std::size_t kBatchBytes = 8 << 10;

  DelimitedFormat delimited;
  const LineOrder& order;

  FramingPtr framing() const { return delimited.framing(); }

  void Parse(const Block& block, auto&& map) const {
    std::array<std::string_view, kBatchLines> lines, keys;
    ByteBuffer buffer;
    std::size_t count = 0;
    std::uint64_t first_offset = block.offset;
    // Inlined, it would leave the loop over lines no registers.
    const auto pass_on = [&] [[gnu::noinline]] (std::size_t size, std::uint64_t offset) {
      if (size == 0) return;
      order.SortKeys({lines.data(), size}, buffer, keys);
      map(KeyedLines{{lines.data(), size}, {keys.data(), size}}, offset);
    };
    delimited.Parse(block, [&](std::string_view line, std::uint64_t offset) {
      if (count == kBatchLines || offset + line.size() - first_offset > kBatchBytes) {
        pass_on(std::exchange(count, 0), std::exchange(first_offset, offset));
      }
      lines[count++] = line;
    });
    pass_on(count, first_offset);
  }
};

}  // namespace spillway::jobs
