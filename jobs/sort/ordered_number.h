#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway::jobs {

// A number as sort -n reads it: blanks, a minus sign, digits, a point and digits, each optional.
// Whatever follows is ignored.
class OrderedNumber {
 public:
  // Write touches at most this much more than the text's size.
  static constexpr std::size_t kExtraBytes = 10;

  explicit OrderedNumber(std::string_view text);

  // Writes bytes that sort as the numbers do, at any length, and of which none is the start of
  // another. Returns their end.
  char* Write(char* to, bool reverse) const;

  // The same, and faster, for just an integer of up to 16 digits, spelled the usual way. Returns
  // null for any other text. So many bytes from its start must be readable.
  static constexpr std::size_t kPaddedBytes = 17;
  static char* TryWriteInteger(std::string_view text, char* to, bool reverse);

  // For the line that the text begins: negative, zero or positive as it comes before, is, or comes
  // after the shortest spelling of the number. It is zero only for what AppendInteger can restore.
  int CompareSpelling(std::string_view line) const;
  // Given the bytes that Write made of such a line, in padded memory.
  static void AppendInteger(std::string_view bytes, bool reverse, ByteBuffer& out);

 private:
  bool is_negative_ = false;
  std::string_view whole_;     // Without leading zeros.
  std::string_view fraction_;  // Without trailing zeros.
  std::uint64_t whole_value_ = 0;
};

}  // namespace spillway::jobs
