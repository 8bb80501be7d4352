#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <spillway/detail/encoding.h>

namespace spillway::detail {
namespace {

constexpr char kEscapedZero = '\xFF';

void FlipAll(char* begin, const char* end) {
  for (; begin != end; ++begin) *begin = static_cast<char>(~*begin);
}

}  // namespace

std::size_t EscapedBytes(std::string_view text) {
  std::size_t bytes = text.size() + 2;
  for (auto at = text.find('\0'); at != text.npos; at = text.find('\0', at + 1)) ++bytes;
  return bytes;
}

char* WriteEscaped(char* to, std::string_view text, bool flipped) {
  char* const begin = to;
  for (auto zero = text.find('\0'); zero != text.npos; zero = text.find('\0')) {
    to = Store(Copy(to, text.substr(0, zero + 1)), kEscapedZero);
    text.remove_prefix(zero + 1);
  }
  to = Store(Copy(to, text), kTextEnd);
  if (flipped) FlipAll(begin, to);
  return to;
}

std::string_view ReadEscaped(std::string_view& from, bool flipped, DecodedStrings& strings) {
  const char zero = Form{.flipped = flipped}.Flip(0);
  std::string* unescaped = nullptr;
  for (bool ended = false; !ended;) {
    const std::size_t mark = from.find(zero);
    ended = from[mark + 1] == zero;
    const std::string_view piece = from.substr(0, ended ? mark : mark + 1);
    from.remove_prefix(mark + 2);
    if (unescaped == nullptr) {
      if (ended && !flipped) return piece;
      unescaped = &strings.emplace_front();
    }
    unescaped->append(piece);
  }
  if (flipped) FlipAll(unescaped->data(), unescaped->data() + unescaped->size());
  return *unescaped;
}

}  // namespace spillway::detail
