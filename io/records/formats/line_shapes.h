#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <spillway/keyed_hash.h>

#include "batch.h"
#include "field_scan.h"

namespace spillway::records {

using detail::LeafKind;

// A value with no others inside it. A string has its closing quote, but not its opening one.
struct Leaf {
  std::string_view text;
  LeafKind kind;
  std::string_view* column = nullptr;  // Null unless it is wanted.
  std::string context = {};            // All that decides what may follow it.
  std::string name = {};               // Usually says what will.
};

// The start or the end of a wanted value that is not a leaf, such as an array.
struct Edge {
  const char* at;
  std::string_view* column;
  bool is_end;
};

// What a line that was parsed in full is made of, in order.
struct LineParts {
  std::vector<Leaf> leaves;
  std::vector<Edge> edges;
  std::string names;
};

// The field's value, but for escapes: JSON's null is nothing, and any other is as it is written.
inline std::string_view LeafValue(std::string_view leaf, LeafKind kind) {
  if (kind == LeafKind::kString) return {leaf.data(), leaf.size() - 1};
  return {leaf.data(), kind == LeafKind::kScalar && leaf.front() == 'n' ? 0 : leaf.size()};
}

// Learns the literal text that may lie between one leaf and the next. What may follow a leaf
// depends only on its context, so a line made of known texts and valid leaves is valid, and its
// leaves have known names. Use from one thread at a time.
class LineShapes {
 public:
  // The names go to `names_column`, unless that is null.
  void Learn(std::string_view line, const LineParts& parts, std::string_view* names_column);

  // Of up to 64 rows from `first_row`, fills in those whose text is all known, and returns the
  // others. Some of their fields may be set wrongly.
  detail::LineSet Match(Batch& batch, std::size_t first_row);

 private:
  // Where a line stands after a leaf. Lines that stand at the same stop take their next step
  // together.
  struct Stop {
    std::vector<std::uint32_t> steps;
    // Stops tend to come in this order, so lines that parted meet again if the lowest goes first.
    std::uint32_t rank = 0;
    detail::LineSet waiting = 0;
  };
  struct StepEdge {
    std::uint32_t bytes_before_leaf;
    std::string_view* column;
    bool is_end;
  };
  struct Step {
    detail::LineStep text;
    std::uint32_t next_stop = kLineEnd;
    std::string_view* column = nullptr;
    std::vector<StepEdge> edges = {};
    std::string names = {};
  };

  // The first stop is the start of a line, to which no step leads.
  static constexpr std::uint32_t kLineEnd = 0;

  Step* FindOrAdd(std::uint32_t stop, std::string_view literal, LeafKind kind,
                  const std::string* next_context);
  Step* LearnLiteral(std::uint32_t stop, std::string_view literal, LeafKind kind,
                     const std::string* next_context, std::span<const Edge>& edges);
  void LearnEdges(Step& step, const char* literal_end, std::span<const Edge>& edges);
  detail::LineSet Take(Step& step, detail::LineSet lines, Batch& batch, std::size_t first_row);
  void Wait(std::uint32_t stop, detail::LineSet lines);

  std::vector<Stop> stops_ = std::vector<Stop>(1);
  std::vector<Step> steps_;
  std::unordered_map<std::string, std::uint32_t, KeyedHash> stops_by_context_;
  std::size_t held_bytes_ = 0;
  bool has_ordered_names_ = true;

  detail::LineCursors cursors_;
  std::vector<std::uint64_t> queue_;  // A heap of the rank and number of each stop with lines.
};

}  // namespace spillway::records
