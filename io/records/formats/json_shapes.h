#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "batch.h"
#include "json_text.h"

namespace spillway::records {

// A string, without its quotes, or another scalar. Places count from the indexed text's start.
struct JsonLeaf {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_string = false;
  std::string_view* column = nullptr;  // Null unless it is wanted.
  std::string context = {};  // Spells out the containers around it, and its place in each.
};

// The field's value: a string unescaped, null as nothing, and any other as it is written.
inline std::string_view LeafValue(std::string_view written, bool is_string, bool has_escapes,
                                  Batch& batch) {
  if (is_string) return has_escapes ? Unescaped(written, batch) : written;
  return written.front() == 'n' ? std::string_view() : written;
}

// Learns the literal text that may lie between one leaf and the next. What may follow a leaf
// depends only on its context, so a line made of known texts and valid leaves is valid, and its
// leaves have known paths. Use from one thread at a time.
class JsonShapes {
 public:
  // `names` is the line's value for `names_column`, which may be null.
  void Learn(std::string_view line, std::size_t line_begin, std::span<const JsonLeaf> leaves,
             std::string_view names, std::string_view* names_column);

  // Fills in the row if all of its text is known. If not, some of its fields may be set wrongly.
  bool Match(const JsonValues& values, const char* text, std::size_t begin, std::size_t end,
             Batch& batch, std::size_t row) const;

 private:
  enum class Next : std::uint8_t { kString, kScalar, kEnd };

  // Some literal text, and what follows it. Zero stands for no step.
  struct Step {
    std::array<std::uint64_t, 2> words{}, masks{};  // The literal's first 16 bytes.
    std::uint32_t literal_bytes = 0;
    std::uint32_t following = 0;
    std::uint32_t alternative = 0;
    Next next = Next::kEnd;
    std::string_view* column = nullptr;
  };
  struct StepTexts {
    std::string literal, names;
  };

  bool Fits(std::uint32_t number, const char* at, std::size_t bytes_left) const;
  std::uint32_t FindOrAdd(std::uint32_t previous, const std::string& context,
                          std::string_view literal, Next next, std::string_view* column);

  std::vector<Step> steps_ = std::vector<Step>(1);
  std::vector<StepTexts> texts_ = std::vector<StepTexts>(1);
  std::unordered_map<std::string, std::uint32_t> first_steps_;  // By context.
  std::size_t held_bytes_ = 0;
};

}  // namespace spillway::records
