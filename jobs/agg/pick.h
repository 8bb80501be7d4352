#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include <spillway/rows.h>

namespace spillway::jobs {

// A piece of a record's text for --first or --last, and the record's claim to be that one. It lies
// among a group's totals, where all zeros stand for no record.
struct Pick {
  // The greater wins.
  using Merit = std::array<std::uint64_t, 3>;

  static constexpr std::size_t kBytes = 64;
  static constexpr std::size_t kTextBytes = kBytes - sizeof(Merit) - 1;

  static Merit MeritOf(Instant time, Row row, bool is_last) {
    const std::uint64_t flip = is_last ? 0 : ~std::uint64_t{0};
    const std::uint64_t since_no_time =
        static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(kNoTime);
    return {since_no_time ^ flip, (row.file_number() + 1) ^ flip, row.offset() ^ flip};
  }

  static Merit MeritAt(const char* pick) {
    Merit merit;
    std::memcpy(merit.data(), pick, sizeof merit);
    return merit;
  }

  static std::string_view Text(const char* pick) {
    return {pick + sizeof(Merit) + 1, static_cast<std::size_t>(pick[sizeof(Merit)])};
  }

  // Moves a piece from the front of a row's text into a pick. Zeros fill the rest, as the engine
  // does not store them.
  static void Take(std::string_view& text, const Merit& merit, char* pick) {
    using Bytes = signed char __attribute__((vector_size(16)));
    constexpr Bytes kPlaces = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const std::size_t bytes = std::min(text.size(), kTextBytes);
    for (const std::uint64_t word : merit) {
      std::memcpy(std::exchange(pick, pick + sizeof word), &word, sizeof word);
    }
    *pick++ = static_cast<char>(bytes);
#pragma GCC unroll 3
    for (const std::size_t at : {std::size_t{0}, sizeof(Bytes), kTextBytes - sizeof(Bytes)}) {
      Bytes piece = {};
      if (!text.empty()) std::memcpy(&piece, text.data() + at, sizeof piece);
      piece &= kPlaces < static_cast<signed char>(bytes - at);
      std::memcpy(pick + at, &piece, sizeof piece);
    }
    text.remove_prefix(bytes);
  }

  // Times tie at random, but who wins is easy to predict. So only that takes a branch.
  static void Fold(char* into, const char* more) {
    const Merit held = MeritAt(into);
    const Merit offered = MeritAt(more);
    const auto beats = [&](std::size_t word, unsigned on_tie) {
      return unsigned{held[word] < offered[word]} |
             (unsigned{held[word] == offered[word]} & on_tie);
    };
    if (beats(0, beats(1, beats(2, 0))) != 0) std::memcpy(into, more, kBytes);
  }
};

}  // namespace spillway::jobs
