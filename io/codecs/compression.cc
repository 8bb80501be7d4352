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
// Read as text, these would give a plausible but meaningless result.
constexpr Compression kZip{"zip", ""};
constexpr Compression kLegacyLz4{"legacy LZ4", ""};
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
});

}  // namespace

const Compression* CompressionOf(std::string_view head) {
  for (const Magic& magic : kMagics) {
    if (magic.Matches(head)) return magic.compression;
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
