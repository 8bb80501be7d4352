// What one process of a program tells another. Decoding trusts its bytes, so check them first.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <spillway/detail/encoding.h>

namespace spillway::detail {

template <class Message>
std::string EncodeMessage(const Message& message) {
  std::string bytes(EncodedBytes<kValueForm>(message), 0);
  Encode<kValueForm>(bytes.data(), message);
  return bytes;
}

template <class Message>
Message DecodeMessage(std::string_view bytes) {
  return std::move(*DecodedValue<Message>(bytes));
}

}  // namespace spillway::detail
