// The rows of the TeraSort benchmark: binary, of one size, with the key first.
#pragma once

#include <cstddef>
#include <string_view>

#include <spillway/spillway.h>

namespace spillway::jobs {

inline constexpr std::size_t kRowBytes = 100;
inline constexpr std::size_t kRowKeyBytes = 10;

__extension__ using Uint128 = unsigned __int128;

inline auto ReadRows(const Command& command) {
  return Read(command.input, FixedLengthFormat{kRowBytes});
}

// An output format: the key and the rest of the row, with nothing between or after.
inline auto WriteRows(const Command& command) {
  return Formatted(command.sink, [](std::string_view key, std::string_view rest, ByteBuffer& out) {
    out.Append(key);
    out.Append(rest);
  });
}

inline void EmitRow(std::string_view row, Emitter<std::string_view, std::string_view>& emit) {
  emit(row.substr(0, kRowKeyBytes), row.substr(kRowKeyBytes));
}

}  // namespace spillway::jobs
