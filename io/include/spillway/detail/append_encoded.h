#pragma once

#include <spillway/byte_buffer.h>
#include <spillway/detail/encoding.h>

namespace spillway::detail {

template <Form kForm, class T>
void AppendEncoded(ByteBuffer& out, const T& value) {
  out.SetEnd(Encode<kForm>(out.Reserve(EncodedBytes<kForm>(value)), value));
}

}  // namespace spillway::detail
