#pragma once

#include <memory>
#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway::detail {

// Use from one thread at a time.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // Appends `bytes`, less than 2 GiB, to `out` as one member, with any checksum that the format
  // has.
  virtual void Encode(std::string_view bytes, ByteBuffer& out) = 0;
};

std::unique_ptr<Encoder> MakeGzipEncoder();
std::unique_ptr<Encoder> MakeZstdEncoder();
std::unique_ptr<Encoder> MakeBzip2Encoder();
std::unique_ptr<Encoder> MakeZlibEncoder();
std::unique_ptr<Encoder> MakeHadoopSnappyEncoder();
std::unique_ptr<Encoder> MakeHadoopLz4Encoder();

}  // namespace spillway::detail
