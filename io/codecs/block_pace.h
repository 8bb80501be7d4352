#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace spillway::detail {

// When a call of zstd or LZ4 fails, it does not say how much it made first. So that no sound block
// is lost, a call either flushes what is already decoded or gets one block, as the library hints.
class BlockPace {
 public:
  std::size_t Allowed(std::string_view in) const { return std::min(in.size(), allowed_bytes_); }

  // `hint` is zero at the end of a frame, and `out` is the room that the call left.
  void Note(std::size_t hint, std::span<char> out) {
    allowed_bytes_ = hint == 0 ? 1 : (out.empty() ? 0 : hint);
  }

 private:
  std::size_t allowed_bytes_ = 1;
};

}  // namespace spillway::detail
