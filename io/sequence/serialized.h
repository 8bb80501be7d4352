// Writables and lengths, as Hadoop serialises them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/writable.h>

namespace spillway::detail {

// Takes values from the front of some bytes. After one that is not all there, or a negative length,
// all come out as zero or empty.
class Deserializer {
 public:
  enum class State : std::uint8_t { kSound, kCutShort, kMalformed };

  explicit Deserializer(std::string_view bytes) : rest_(bytes) {}

  State state() const { return state_; }
  std::string_view rest() const { return rest_; }

  std::string_view Bytes(std::int64_t count);
  // Signed and big-endian.
  std::int64_t Fixed(int bytes);
  std::int64_t VLong();
  std::string_view Text() { return Bytes(VLong()); }

  void MarkMalformed();

 private:
  std::string_view rest_;
  State state_ = State::kSound;
};

// Nothing unless `bytes` are exactly one value of the type.
std::optional<Writable> Deserialized(WritableType type, std::string_view bytes);

void AppendFixed(ByteBuffer& out, std::int64_t number, int bytes);
void AppendVLong(ByteBuffer& out, std::int64_t number);
void AppendWithLength(ByteBuffer& out, std::string_view text);
// Throws Error(kLimit) for a number that its type cannot hold.
void AppendSerialized(ByteBuffer& out, const Writable& value);

}  // namespace spillway::detail
