#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/decimal.h>
#include <spillway/instant.h>

namespace spillway::jobs {

// The cells of one row of output. Null is an empty cell.
class CellList {
 public:
  // This thread's list, emptied, with room for so many cells.
  static CellList& Fresh(std::size_t most_cells) {
    thread_local CellList list;
    list.size_ = 0;
    list.text_.Truncate(0);
    if (list.cells_.size() < most_cells) {
      list.cells_.resize(most_cells);
      list.text_.Reserve((most_cells + 1) * Decimal::kMaxTextBytes);
    }
    return list;
  }

  std::span<const std::string_view> cells() const { return {cells_.data(), size_}; }

  // The text is not copied.
  void Add(std::string_view text) { cells_[size_++] = text; }

  void Add(Decimal number) {
    const std::size_t before = text_.size();
    number.AppendText(text_);
    Add(text_.view().substr(before));
  }

  void Add(Instant time, const TimeZone& zone) {
    const std::size_t before = text_.size();
    zone.AppendText(text_, time);
    Add(text_.view().substr(before));
  }

 private:
  std::vector<std::string_view> cells_;
  std::size_t size_ = 0;
  ByteBuffer text_;
};

// Cells travel inside a job's values as a length and the bytes.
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
