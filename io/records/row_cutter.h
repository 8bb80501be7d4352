#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

#include "record_file.h"
#include "regex.h"

namespace spillway::records {

// A row with more lacks some of its marks, which would take several times its own memory.
inline constexpr std::size_t kMaxFields = 1'000'000;

// Some whole rows, few enough to stay in the L1 cache. The text is padded on both sides.
struct Chunk {
  std::string_view text;
  std::size_t source_bytes = 0;             // Taken from the input.
  std::span<const std::uint32_t> marks;     // The places of separators and row ends.
  std::span<const std::uint32_t> row_ends;  // Which marks end a row.
  std::size_t line_ends = 0;
  bool ends_in_quotes = false;
  bool has_text_after_quote = false;
};

// Cuts whole records into chunks. Use from one thread at a time.
class RowCutter {
 public:
  // With `record_start`, a row runs on until a line that matches it.
  explicit RowCutter(const Regex* record_start = nullptr);

  // The chunk at `begin`, which lasts until the next call.
  Chunk Cut(std::string_view text, std::size_t begin, Dialect dialect);

 private:
  Chunk JoinLines(std::string_view text, Dialect dialect);
  Chunk ScanRows(std::string_view text, Dialect dialect);
  void BeginCopy();
  std::string_view EndCopy(char terminator);

  std::optional<Regex> record_start_;
  std::vector<std::uint32_t> marks_, row_ends_;
  ByteBuffer copy_;
};

}  // namespace spillway::records
