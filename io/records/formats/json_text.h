// JSON's strings and scalars, as bytes. simdjson would turn numbers into doubles and refuse text
// that is not UTF-8, so it is asked only about the structure around these.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "batch.h"

namespace spillway::records {

// The text between quotes, with its escapes replaced. \udc80 to \udcff stand for single bytes, as
// in Python. A malformed escape is kept.
std::string_view Unescaped(std::string_view text, Batch& batch);

// Finds the ends of values in padded lines, each of which is followed by a control character.
// Places count from the text's start.
class JsonValues {
 public:
  static constexpr std::size_t kMalformed = SIZE_MAX;

  void Index(std::string_view text);

  // `at` is after the opening quote. Returns the place of the closing one.
  std::size_t EndOfString(std::size_t at, bool& has_escapes) const {
    for (at = NextSet(string_stops_, at); text_[at] != '"'; at = NextSet(string_stops_, at)) {
      has_escapes = true;
      if ((at = AfterEscape(at)) == kMalformed) break;
    }
    return at;
  }

  // Of a number, true, false or null.
  std::size_t EndOfScalar(std::size_t at) const {
    const std::size_t end = NextSet(non_digits_, at);
    const bool is_whole_number = end != at && (text_[at] != '0' || end == at + 1) &&
                                 (text_[end] == ',' || text_[end] == '}');
    return is_whole_number ? end : EndOfAnyScalar(at);
  }

 private:
  static std::size_t NextSet(const std::vector<std::uint64_t>& bitmap, std::size_t at) {
    const char* bytes = reinterpret_cast<const char*>(bitmap.data()) + at / 8;
    if (const std::uint64_t near = detail::Load<std::uint64_t>(bytes) >> at % 8; near != 0) {
      return at + static_cast<std::size_t>(__builtin_ctzll(near));
    }
    // Two words at a time, so that most long strings take no branch on their length.
    for (at = at / 8 * 8 + 64, bytes += 8;; at += 128, bytes += 16) {
      const auto first = detail::Load<std::uint64_t>(bytes);
      const auto second = detail::Load<std::uint64_t>(bytes + 8);
      const std::uint64_t in_second = -std::uint64_t{first == 0};
      if (const std::uint64_t bits = first | (second & in_second); bits != 0) {
        return at + (64 & in_second) + static_cast<std::size_t>(__builtin_ctzll(bits));
      }
    }
  }

  std::size_t AfterEscape(std::size_t at) const;
  std::size_t EndOfAnyScalar(std::size_t at) const;

  const char* text_ = nullptr;
  std::vector<std::uint64_t> string_stops_, non_digits_;
};

}  // namespace spillway::records
