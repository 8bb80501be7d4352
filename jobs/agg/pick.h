#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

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

  // Moves a piece from the front of `text` into a pick.
  static void Take(std::string_view& text, const Merit& merit, char* pick) {
    const std::size_t bytes = std::min(text.size(), kTextBytes);
    std::memcpy(pick, merit.data(), sizeof merit);
    pick[sizeof merit] = static_cast<char>(bytes);
    std::memset(pick + sizeof merit + 1, 0, kTextBytes);
    text.remove_prefix(text.copy(pick + sizeof merit + 1, bytes));
  }

  static void Fold(char* into, const char* more) {
    if (MeritAt(into) < MeritAt(more)) std::memcpy(into, more, kBytes);
  }
};

}  // namespace spillway::jobs
