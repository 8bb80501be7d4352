// Ways to read the same bytes, whose results the checks compare.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <spillway/records.h>

#include "check.h"
#include "pass.h"

namespace spillway::fuzz {

// Makes each byte that follows this one a long run, so that a short input can reach what only long
// lines do. Three runs of NULs make a hole.
inline constexpr char kRunMark = '\x1D';
std::string WithRuns(std::string_view input);

struct Cuts {
  std::uint64_t split_bytes = 1 << 20;
  std::size_t block_bytes = 1 << 20;

  // A few splits with small blocks. They vary with the size.
  static Cuts Fine(std::size_t bytes) { return {1 + bytes / (2 + bytes % 7), 1 + bytes % 97}; }
};

// Reads as the map side does, in input order.
void ForEachBlock(const Files& files, const FramingPtr& framing, Cuts cuts,
                  const std::function<void(const Block&)>& visit);

// The cells of each record that is used, by its offset. The first is the record's text.
using Records = std::map<std::uint64_t, Strings>;
Strings Flattened(const Records& records);

// The input is lines such as "--format csv", and then a file. Requires that the records, the counts
// and the rejects' line numbers do not depend on how the file is cut, nor a field on which others
// are wanted, and that --where keeps the records that a plain test does.
void CheckReader(std::string_view input);

// One thread's parser, which keeps what it has learned from one text to the next.
class TextParser {
 public:
  TextParser(const records::SyntaxPtr& syntax, const Strings& names);

  // The lines end with LF. Offsets count from `offset`.
  Records Parse(std::string_view lines, std::uint64_t offset = 0);

 private:
  std::size_t columns_;
  records::Pass pass_;
  FramingPtr file_;
};

}  // namespace spillway::fuzz
