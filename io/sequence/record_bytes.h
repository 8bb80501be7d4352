#pragma once

#include <cstdint>
#include <string_view>

#include "sequence/serialized.h"

namespace spillway::detail {

// A record outside a compressed block: the size of both parts, that of the key, and the parts.
struct RecordBytes {
  std::string_view key;
  std::string_view value;

  static RecordBytes Take(Deserializer& from) {
    const std::int64_t both_bytes = from.Fixed(4);
    const std::int64_t key_bytes = from.Fixed(4);
    if (key_bytes > both_bytes) from.MarkMalformed();
    return {from.Bytes(key_bytes), from.Bytes(both_bytes - key_bytes)};
  }

  void AppendTo(ByteBuffer& out) const {
    AppendFixed(out, std::ssize(key) + std::ssize(value), 4);
    AppendFixed(out, std::ssize(key), 4);
    out.Append(key);
    out.Append(value);
  }
};

}  // namespace spillway::detail
