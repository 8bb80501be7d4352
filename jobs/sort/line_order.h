#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

#include "key_definition.h"
#include "line_sort.h"

namespace spillway::jobs {

// Turns a line into bytes whose order is the one that the flags ask for, so that the engine needs
// no comparator. All threads may share one.
class LineOrder {
 public:
  // Throws a usage Error.
  explicit LineOrder(const LineSortFlags& flags);

  // If not, lines compare by all their bytes, forwards or in reverse.
  bool has_keys() const { return !keys_.empty(); }
  // Whether the whole line decides among equal keys.
  bool ends_with_line() const { return ends_with_line_; }

  // The result lies in `buffer` with padding after it, or is `line` itself.
  std::string_view SortKey(std::string_view line, ByteBuffer& buffer) const;
  // The same for lines that follow each other in memory. Needs has_keys().
  void SortKeys(std::span<const std::string_view> lines, ByteBuffer& buffer,
                std::span<std::string_view> sort_keys) const;
  // Recovers the line from its padded sort key. Needs has_keys() and ends_with_line().
  void AppendLineOf(std::string_view sort_key, ByteBuffer& out) const;

 private:
  std::size_t MostBytes(std::size_t lines, std::size_t line_bytes) const;
  char* WriteSortKey(char* to, std::string_view line) const;
  char* WriteKey(char* to, std::string_view text, const KeyModifiers& modifiers) const;
  char* WriteText(char* to, std::string_view text, bool reverse) const;

  std::vector<KeyDefinition> keys_;
  std::optional<char> separator_;
  unsigned char terminator_;
  bool reverse_;
  bool ends_with_line_;
  bool has_mark_;
};

}  // namespace spillway::jobs
