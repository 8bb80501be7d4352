// Vectorised ways to take text apart. All results are views of the text passed in.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace spillway {
namespace detail {

// Bit i is set if text[i] is a space, tab, CR, LF or FF, or is past the end.
std::uint64_t BlankMask(std::string_view text);

inline constexpr std::size_t kScanBytes = 4096;
// The kernel writes positions a few at a time, so it needs some spare room.
using Positions = std::array<std::uint16_t, kScanBytes + 8>;

// Lists where `a` or `b` occurs in the first kScanBytes of `text`, and returns how often.
std::size_t FindEither(std::string_view text, char a, char b, Positions& positions);

// Calls visit(position) for each `a` or `b` in `text`, in order, and then for the text's end.
// There is one call site, so that a large `visit` is still inlined, and this function is inlined so
// that what `visit` captures can stay in registers.
template <class Visit>
[[gnu::always_inline]] inline void ForEachEnd(std::string_view text, char a, char b,
                                              Visit&& visit) {
  Positions positions;
  for (std::size_t base = 0; base <= text.size(); base += kScanBytes) {
    const std::string_view rest = text.substr(base);
    std::size_t count = FindEither(rest, a, b, positions);
    if (rest.size() < kScanBytes) positions[count++] = static_cast<std::uint16_t>(rest.size());
    for (std::size_t i = 0; i < count; ++i) visit(base + positions[i]);
  }
}

}  // namespace detail

// The words of a text: runs of bytes other than space, tab, CR, LF and FF.
class Words {
 public:
  class Iterator {
   public:
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::string_view text) : rest_(text) { ++*this; }

    std::string_view operator*() const { return word_; }
    bool operator==(std::default_sentinel_t) const { return word_.data() == nullptr; }
    void operator++(int) { ++*this; }

    Iterator& operator++() {
      while (ends_ == 0) {
        if (rest_.empty()) {
          word_ = {};
          return *this;
        }
        const std::uint64_t blanks = detail::BlankMask(rest_);
        if (blanks == 0) [[unlikely]] {
          TakeLongWord();
          return *this;
        }
        window_ = rest_.data();
        starts_ = ~blanks & (blanks << 1 | 1);
        ends_ = blanks & ~blanks << 1;
        // A word that runs out of this window starts the next one.
        rest_.remove_prefix(std::min<std::size_t>(rest_.size(), std::bit_width(blanks)));
      }
      word_ = {window_ + __builtin_ctzll(starts_), window_ + __builtin_ctzll(ends_)};
      starts_ &= starts_ - 1;
      ends_ &= ends_ - 1;
      return *this;
    }

   private:
    void TakeLongWord() {
      std::size_t bytes = 0;
      for (std::size_t step = 64; step == 64; bytes += step) {
        step = static_cast<std::size_t>(std::countr_zero(detail::BlankMask(rest_.substr(bytes))));
      }
      word_ = rest_.substr(0, bytes);
      rest_.remove_prefix(bytes);
    }

    std::string_view word_;
    std::string_view rest_;
    const char* window_ = nullptr;  // The 64 bytes that the two masks describe.
    std::uint64_t starts_ = 0;
    std::uint64_t ends_ = 0;
  };

  explicit Words(std::string_view text) : text_(text) {}
  Iterator begin() const { return Iterator(text_); }
  static std::default_sentinel_t end() { return {}; }

 private:
  std::string_view text_;
};

}  // namespace spillway
