#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/framing.h>

#include "field_scan.h"
#include "regex.h"

namespace spillway::records {

using detail::Dialect;

// This many NULs in a row are a hole that copytruncate or a crash left. A hole ends a line and
// belongs to none, so it may be cut anywhere. Fewer are dropped only at the start of a line.
inline constexpr std::size_t kHoleBytes = 4096;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Where the first hole begins, or the text's size.
std::size_t FindHole(std::string_view text);

struct FileLayout {
  Dialect dialect;
  // Of a table.
  std::vector<std::string> names = {};
  std::string header_line = {};
  bool has_padded_cells = false;
  std::vector<std::size_t> wanted_places = {};  // Among the names.
};

// The text of a file's start, after any byte-order mark, and the byte that ends its lines. Throws
// Error if it is UTF-16 or not text at all.
std::string_view OpeningText(const FileStart& start, Dialect& dialect);

// One input file: what is known about it, and where its records end.
class RecordFile final : public Framing {
 public:
  // `records` is the end of the start's bytes. `record_start` may be null.
  RecordFile(const FileStart& start, std::string_view records, FileLayout file_layout,
             std::shared_ptr<const Regex> record_start);

  std::uint64_t first_record_offset() const override { return first_record_offset_; }
  std::size_t WholeRecords(std::string_view bytes) const override;
  bool IsSplittable() const override { return true; }
  std::optional<std::size_t> NextRecord(std::string_view bytes, std::uint64_t) const override;
  bool HasQuotes() const override { return layout.dialect.has_quotes; }
  bool EndsInQuotes(std::string_view stretch, bool starts_in_quotes) const override;
  std::optional<std::size_t> RecordAfterQuotes(std::string_view bytes) const override;

  const std::string name;
  const std::uint64_t number;
  const std::int64_t modified_seconds;
  const FileLayout layout;
  const std::uint64_t header_lines;

 private:
  struct Trace;

  Trace Follow(std::string_view bytes, bool starts_in_quotes, bool stops_at_row) const;
  Trace FollowEnd(std::string_view bytes, bool starts_in_quotes) const;

  std::uint64_t first_record_offset_;
  std::shared_ptr<const Regex> record_start_;
};

// Whether a line, which may still have its CR, begins a record under --record-start.
bool StartsRecord(Regex& record_start, std::string_view line);

}  // namespace spillway::records
