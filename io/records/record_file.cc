#include "record_file.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::size_t kWindowBytes = 2048;
// --record-start sees only so much of a line.
constexpr std::size_t kLineStartBytes = 4096;
static_assert(std::max(kLineStartBytes, kHoleBytes) < Framing::kMaxDelimiterBytes);

std::size_t FindLast(std::string_view text, char byte) {
  const void* const found = text.empty() ? nullptr : memrchr(text.data(), byte, text.size());
  return found == nullptr ? text.npos : static_cast<const char*>(found) - text.data();
}

// The place after the last hole, or 0.
std::size_t AfterLastHole(std::string_view text) {
  std::size_t end = 0;
  for (std::size_t hole = FindHole(text); hole != text.size();
       hole = end + FindHole(text.substr(end))) {
    end = std::min(text.find_first_not_of('\0', hole), text.size());
  }
  return end;
}

bool LooksLikeUtf16(const FileStart& start) {
  if (start.bytes.starts_with("\xFF\xFE") || start.bytes.starts_with("\xFE\xFF")) return true;
  const std::string_view first = std::string_view(start.bytes).substr(0, 16);
  for (std::size_t at = 0; at < first.size(); ++at) {
    if ((first[at] == '\0') != (at % 2 == 1)) return false;
  }
  return first.size() >= 4;
}

}  // namespace

std::size_t FindHole(std::string_view text) {
  for (std::size_t at = kHoleBytes - 1; at < text.size(); at += kHoleBytes) {
    if (text[at] != '\0') continue;
    const std::size_t begin = text.find_last_not_of('\0', at) + 1;
    const std::string_view run = text.substr(begin, kHoleBytes);
    if (run.size() == kHoleBytes && run.find_first_not_of('\0') == run.npos) return begin;
  }
  return text.size();
}

std::string_view OpeningText(const FileStart& start, Dialect& dialect) {
  std::string_view text = start.bytes;
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorCode::kBadInput, fmt::format("{} is {}", start.name, why));
  };
  if (LooksLikeUtf16(start)) refuse("UTF-16; pipe it through iconv -f UTF-16 -t UTF-8");
  if (text.starts_with("PK\x03\x04") || text.starts_with("\xD0\xCF\x11\xE0")) {
    refuse("a zip archive or a workbook; unpack it, or save it as CSV");
  }
  Consume(text, kByteOrderMark);
  // Old Macs end lines with CR, and put LF only inside quoted cells.
  const auto count = [&](char byte) {
    return std::ranges::count(text.substr(0, Framing::kStartBytes), byte);
  };
  const bool has_bare_returns = text.find('\r') < text.find('\n') && !text.contains("\r\n") &&
                                !text.ends_with('\n') && count('\r') > count('\n');
  dialect.terminator = has_bare_returns ? '\r' : '\n';
  return text;
}

bool StartsRecord(Regex& record_start, std::string_view line) {
  line = line.substr(0, kLineStartBytes);
  while (line.ends_with('\r')) line.remove_suffix(1);
  TakeWhile(line, [](char byte) { return byte == '\0'; });
  const Regex::Outcome outcome = record_start.Search(line);
  // To guess would put the records on both sides in doubt.
  if (outcome == Regex::Outcome::kTooCostly) {
    throw Error(ErrorCode::kLimit,
                fmt::format("--record-start backtracks too much on the line {}", Excerpt(line)));
  }
  return outcome == Regex::Outcome::kMatch;
}

RecordFile::RecordFile(const FileStart& start, std::string_view records, FileLayout file_layout,
                       std::shared_ptr<const Regex> record_start)
    : name(start.name),
      number(start.number),
      modified_seconds(start.modified_seconds),
      layout(std::move(file_layout)),
      header_lines(std::count(start.bytes.begin(), start.bytes.end() - std::ssize(records),
                              layout.dialect.terminator)),
      first_record_offset_(start.offset + start.bytes.size() - records.size()),
      record_start_(std::move(record_start)) {}

struct RecordFile::Trace {
  bool in_quotes = false;
  std::size_t whole_bytes = 0;

  bool operator==(const Trace&) const = default;
};

RecordFile::Trace RecordFile::Follow(std::string_view bytes, bool starts_in_quotes,
                                     bool stops_at_row) const {
  std::array<std::uint32_t, kWindowBytes + detail::kSpareMarks> marks, row_ends;
  detail::RowScan scan{.in_quotes = starts_in_quotes};
  std::size_t whole_bytes = 0;
  while (scan.scanned < bytes.size()) {
    scan.marks = scan.rows = 0;
    detail::CutRows(bytes, std::min(scan.scanned + kWindowBytes, bytes.size()), layout.dialect,
                    scan, marks.data(), row_ends.data());
    if (scan.rows == 0) continue;
    if (stops_at_row) return {false, marks[row_ends[0]] + std::size_t{1}};
    whole_bytes = marks[row_ends[scan.rows - 1]] + std::size_t{1};
  }
  return {scan.in_quotes != 0, whole_bytes};
}

// A scan in the wrong state soon falls into step, as the quotes that it takes to open a field are
// not at the start of one. So the last few lines usually give the same answer from either state,
// which proves that answer without a look at the rest.
RecordFile::Trace RecordFile::FollowEnd(std::string_view bytes, bool starts_in_quotes) const {
  const char terminator = layout.dialect.terminator;
  const std::size_t last_quote = FindLast(bytes, '"');
  if (last_quote == bytes.npos) {
    return {starts_in_quotes, starts_in_quotes ? 0 : FindLast(bytes, terminator) + 1};
  }
  for (std::size_t back = kWindowBytes; back < last_quote; back *= 8) {
    const std::size_t from = FindLast(bytes.substr(0, last_quote - back), terminator) + 1;
    const Trace trace = Follow(bytes.substr(from), false, false);
    if (trace.whole_bytes != 0 && trace == Follow(bytes.substr(from), true, false)) {
      return {trace.in_quotes, from + trace.whole_bytes};
    }
  }
  return Follow(bytes, starts_in_quotes, false);
}

bool RecordFile::EndsInQuotes(std::string_view stretch, bool starts_in_quotes) const {
  return FollowEnd(stretch, starts_in_quotes).in_quotes;
}

std::optional<std::size_t> RecordFile::RecordAfterQuotes(std::string_view bytes) const {
  const std::size_t distance = Follow(bytes, true, true).whole_bytes;
  return distance != 0 ? std::optional(distance) : std::nullopt;
}

std::size_t RecordFile::WholeRecords(std::string_view bytes) const {
  const char terminator = layout.dialect.terminator;
  std::size_t whole =
      HasQuotes() ? FollowEnd(bytes, false).whole_bytes : FindLast(bytes, terminator) + 1;
  if (record_start_) {
    // A record is whole once the first line of the next is.
    Regex record_start = *record_start_;
    for (bool found = false; whole != 0 && !found;) {
      const std::string_view before = bytes.substr(0, whole - 1);
      whole = FindLast(before, terminator) + 1;
      found = StartsRecord(record_start, before.substr(whole));
    }
  }
  if (whole != 0) return whole;
  const std::size_t zeros = std::min(bytes.find_first_not_of('\0'), bytes.size());
  return zeros != 0 ? zeros : AfterLastHole(bytes);
}

std::optional<std::size_t> RecordFile::NextRecord(std::string_view bytes, std::uint64_t) const {
  const char terminator = layout.dialect.terminator;
  const std::size_t hole = FindHole(bytes);
  const std::string_view lines = bytes.substr(0, hole);
  std::size_t end = lines.find(terminator);
  if (record_start_) {
    Regex record_start = *record_start_;
    while (end != lines.npos) {
      const std::size_t next = lines.find(terminator, end + 1);
      const std::string_view line = lines.substr(end + 1, next - end - 1);
      const bool can_tell =
          next != lines.npos || hole != bytes.size() || line.size() >= kLineStartBytes;
      if (can_tell && StartsRecord(record_start, line)) break;
      end = next;
    }
  }
  if (end != lines.npos) return end + 1;
  return hole != bytes.size() ? std::optional(hole + kHoleBytes) : std::nullopt;
}

}  // namespace spillway::records
