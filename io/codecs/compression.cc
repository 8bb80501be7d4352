#include "codecs/compression.h"

#include <algorithm>
#include <array>

namespace spillway::detail {
namespace {

using namespace std::string_view_literals;

constexpr Compression kGzip{"gzip", ".gz", MakeGzipDecoder, MakeGzipEncoder};
constexpr Compression kZstd{"zstd", ".zst", MakeZstdDecoder, MakeZstdEncoder};
constexpr Compression kBzip2{"bzip2", ".bz2", MakeBzip2Decoder};
constexpr Compression kXz{"xz", ".xz", MakeXzDecoder};
constexpr Compression kLz4{"LZ4", ".lz4", MakeLz4Decoder};
constexpr Compression kSkippable{"zstd or LZ4", "", MakeSkippableFrameDecoder};
constexpr Compression kZlib{"zlib", ".deflate", MakeZlibDecoder, nullptr, false};
constexpr Compression kHadoopSnappy{"Snappy", ".snappy", MakeHadoopSnappyDecoder, nullptr, false};
constexpr Compression kHadoopLz4{"LZ4", ".lz4", MakeHadoopLz4Decoder, nullptr, false};
// Read as text, these would give a plausible but meaningless result.
constexpr Compression kZip{"zip", ""};
constexpr Compression kLegacyLz4{"legacy LZ4", ""};
constexpr Compression kFramedSnappy{"framed Snappy", ""};
constexpr Compression kLzw{"compress (.Z)", ""};

// Each byte lies between those of `lowest` and `highest`.
struct Magic {
  const Compression* compression;
  // A shorter stub could be text.
  std::size_t least_bytes;
  std::string_view lowest;
  std::string_view highest = lowest;

  bool Matches(std::string_view head) const {
    if (head.size() < least_bytes) return false;
    for (std::size_t at = 0; at < std::min(head.size(), lowest.size()); ++at) {
      const std::string_view byte = head.substr(at, 1);
      if (byte < lowest.substr(at, 1) || byte > highest.substr(at, 1)) return false;
    }
    return true;
  }
};

constexpr auto kMagics = std::to_array<Magic>({
    {&kGzip, 2, "\x1f\x8b"},
    {&kZstd, 2, "\x28\xb5\x2f\xfd"},
    {&kBzip2, 4, "BZh11AY&SY", "BZh91AY&SY"},
    {&kBzip2, 4, "BZh1\x17rE8P\x90", "BZh9\x17rE8P\x90"},  // An empty stream.
    {&kXz, 2, "\xfd\x37zXZ\0"sv},
    {&kLz4, 2, "\x04\x22\x4d\x18"},
    {&kSkippable, 4, "\x50\x2a\x4d\x18", "\x5f\x2a\x4d\x18"},
    {&kZip, 4, "PK\x03\x04"},
    {&kLegacyLz4, 4, "\x02\x21\x4c\x18"},
    {&kLzw, 3, "\x1f\x9d\x89", "\x1f\x9d\x90"},
    {&kFramedSnappy, 7, "\xff\x06\0\0sNaPpY"sv},
    {&kFramedSnappy, 7, "\x82SNAPPY"},
    // With the name, a likely start is enough.
    {&kZlib, 2, "\x78\x01", "\x78\xda"},
    {&kHadoopSnappy, 1, "\0"sv},
    {&kHadoopLz4, 1, "\0"sv},
});

}  // namespace

const Compression* CompressionOf(std::string_view head, std::string_view path) {
  for (const Magic& magic : kMagics) {
    const Compression* const kind = magic.compression;
    if (magic.Matches(head) && (kind->has_magic || path.ends_with(kind->extension))) return kind;
  }
  return nullptr;
}

const Compression* CompressionNamed(std::string_view path) {
  for (const Compression* compression : {&kGzip, &kZstd, &kBzip2, &kXz, &kLz4}) {
    if (path.ends_with(compression->extension)) return compression;
  }
  return nullptr;
}

}  // namespace spillway::detail
