#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <spillway/detail/bytes.h>

namespace spillway::detail {

// Bytes that are read front to back. Use from one thread at a time.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Puts at least one byte in `to`, which is not empty, or returns 0 at the end.
  virtual std::size_t Read(std::span<char> to) = 0;
};

// Appends to `to` until it holds `bytes`. Returns false if the stream ends first.
inline bool Fill(ByteStream& stream, std::string& to, std::size_t bytes) {
  // Growing by steps keeps a generous request cheap when the stream is short.
  constexpr std::size_t kFirstStepBytes = 64 << 10;
  for (std::size_t filled = to.size(); filled < bytes;) {
    if (filled == to.size()) to.resize(std::min(bytes, std::max(2 * filled, kFirstStepBytes)));
    const std::size_t more = stream.Read(std::span(to).subspan(filled));
    if (more == 0) {
      to.resize(filled);
      return false;
    }
    filled += more;
  }
  return true;
}

inline std::size_t LeadingNuls(std::string_view bytes) {
  std::size_t at = 0;
  while (at + 8 <= bytes.size() && Load<std::uint64_t>(bytes.data() + at) == 0) at += 8;
  return std::min(bytes.find_first_not_of('\0', at), bytes.size());
}

}  // namespace spillway::detail
