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

    Iterator() : has_ended_(true) {}
    explicit Iterator(std::string_view text) : rest_(text) {
      FindEdges(true);
      ++*this;
    }

    std::string_view operator*() const { return word_; }
    bool operator==(std::default_sentinel_t) const { return has_ended_; }
    void operator++(int) { ++*this; }

    Iterator& operator++() {
      while (edges_ == 0) {
        if (rest_.size() <= kWindowBytes) {
          has_ended_ = true;
          return *this;
        }
        rest_.remove_prefix(kWindowBytes);
        FindEdges(true);
      }
      const char* const begin = TakeEdge();
      // The text's end counts as a blank, so every word has an end.
      while (edges_ == 0) {
        rest_.remove_prefix(kWindowBytes);
        FindEdges(false);
      }
      word_ = {begin, TakeEdge()};
      return *this;
    }

   private:
    static constexpr std::size_t kWindowBytes = 64;

    void FindEdges(bool follows_blank) {
      const std::uint64_t blanks = detail::BlankMask(rest_);
      edges_ = blanks ^ (blanks << 1 | std::uint64_t{follows_blank});
    }

    const char* TakeEdge() {
      const char* const edge = rest_.data() + static_cast<unsigned>(__builtin_ctzll(edges_));
      edges_ &= edges_ - 1;
      return edge;
    }

    std::string_view word_;
    std::string_view rest_;
    std::uint64_t edges_ = 0;  // Where words begin and end in the window at the front of `rest_`.
    bool has_ended_ = false;
  };

  explicit Words(std::string_view text) : text_(text) {}
  Iterator begin() const { return Iterator(text_); }
  static std::default_sentinel_t end() { return {}; }

 private:
  std::string_view text_;
};

}  // namespace spillway
