// Cells travel inside a job's values as a length and the bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway::jobs {

inline constexpr std::uint8_t kLongCell = 255;

inline void PackCell(ByteBuffer& out, std::string_view cell) {
  out.Append(static_cast<char>(std::min<std::size_t>(cell.size(), kLongCell)));
  if (cell.size() >= kLongCell) {
    const auto bytes = static_cast<std::uint32_t>(cell.size());
    out.Append({reinterpret_cast<const char*>(&bytes), sizeof bytes});
  }
  out.Append(cell);
}

inline std::string_view TakeCell(std::string_view& packed) {
  std::uint32_t bytes = static_cast<std::uint8_t>(packed.front());
  packed.remove_prefix(1);
  if (bytes == kLongCell) {
    std::memcpy(&bytes, packed.data(), sizeof bytes);
    packed.remove_prefix(sizeof bytes);
  }
  const std::string_view cell(packed.data(), bytes);
  packed.remove_prefix(bytes);
  return cell;
}

}  // namespace spillway::jobs
