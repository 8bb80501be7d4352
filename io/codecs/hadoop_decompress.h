#pragma once

#include <cstddef>
#include <string_view>

#include <spillway/hadoop_codec.h>

namespace spillway::detail {

// Undoes Compress, but stops once `out` has more than `most_bytes`. Returns false for bytes that
// are corrupt or cut short. Any threads may call this at once.
bool Decompress(HadoopCodec codec, std::string_view bytes, std::size_t most_bytes, ByteBuffer& out);

}  // namespace spillway::detail
