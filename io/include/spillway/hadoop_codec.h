// Hadoop's compression codecs, for part files and SequenceFiles.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway {

enum class HadoopCodec : std::uint8_t { kDeflate, kGzip, kBzip2, kSnappy, kLz4, kZstd };

// By the name of its class, such as org.apache.hadoop.io.compress.GzipCodec.
std::optional<HadoopCodec> FindHadoopCodec(std::string_view class_name);
std::string_view ClassName(HadoopCodec codec);
// Such as ".gz".
std::string_view Extension(HadoopCodec codec);

// Appends `bytes`, less than 2 GiB, in a form that stands alone and that more of the same may
// follow. Any threads may call this at once. Snappy and LZ4 append nothing for nothing.
void Compress(HadoopCodec codec, std::string_view bytes, ByteBuffer& out);

}  // namespace spillway
