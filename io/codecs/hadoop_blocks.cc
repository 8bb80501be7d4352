// Hadoop's framing of Snappy and LZ4. A member is its unpacked size and then chunks, each after its
// packed size. Sizes are big-endian and of 32 bits. There is no magic number and no checksum.
#include <snappy.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <lz4.h>
#include <spillway/detail/bytes.h>

#include "codecs/decoder.h"
#include "codecs/encoder.h"
#include "pages.h"

namespace spillway::detail {
namespace {

using Size = std::uint32_t;

// Hadoop has buffers of 256 KiB, unless it is told otherwise.
constexpr std::size_t kWrittenChunkBytes = 192 * kKiB;
constexpr std::size_t kMaxChunkBytes = 16 * kMiB;

struct Snappy {
  static std::size_t Bound(std::size_t bytes) { return snappy::MaxCompressedLength(bytes); }

  static std::size_t Pack(std::string_view bytes, char* to) {
    std::size_t packed_bytes = 0;
    snappy::RawCompress(bytes.data(), bytes.size(), to, &packed_bytes);
    return packed_bytes;
  }

  static std::optional<std::size_t> Unpack(std::string_view chunk, std::span<char> to) {
    std::size_t bytes = 0;
    const bool is_sound = snappy::GetUncompressedLength(chunk.data(), chunk.size(), &bytes) &&
                          bytes <= to.size() &&
                          snappy::RawUncompress(chunk.data(), chunk.size(), to.data());
    return is_sound ? std::optional(bytes) : std::nullopt;
  }
};

struct Lz4Block {
  static std::size_t Bound(std::size_t bytes) { return LZ4_COMPRESSBOUND(bytes); }

  static std::size_t Pack(std::string_view bytes, char* to) {
    return static_cast<std::size_t>(LZ4_compress_default(
        bytes.data(), to, static_cast<int>(bytes.size()), static_cast<int>(Bound(bytes.size()))));
  }

  static std::optional<std::size_t> Unpack(std::string_view chunk, std::span<char> to) {
    const int bytes = LZ4_decompress_safe(chunk.data(), to.data(), static_cast<int>(chunk.size()),
                                          static_cast<int>(to.size()));
    return bytes >= 0 ? std::optional<std::size_t>(bytes) : std::nullopt;
  }
};

template <class Method>
class ChunkDecoder final : public Decoder {
 public:
  void Begin(std::string_view) override {
    packed_.Truncate(0);
    ready_ = {};
    left_bytes_ = chunk_bytes_ = std::nullopt;
  }

  Status Decode(std::string_view& in, std::span<char>& out) override {
    for (;;) {
      const std::size_t given = ready_.copy(out.data(), out.size());
      ready_.remove_prefix(given);
      out = out.subspan(given);
      if (!ready_.empty()) return Status::kMore;
      if (left_bytes_ == 0U) return Status::kEnd;

      const std::size_t wanted = chunk_bytes_.value_or(sizeof(Size));
      if (wanted > kMaxChunkBytes) return Status::kCorrupt;
      const std::string_view more = in.substr(0, wanted - packed_.size());
      packed_.Append(more);
      in.remove_prefix(more.size());
      if (packed_.size() < wanted) return Status::kMore;
      if (!left_bytes_ || !chunk_bytes_) {
        (left_bytes_ ? chunk_bytes_ : left_bytes_) = BigEndian(Load<Size>(packed_.data()));
      } else if (!UnpackChunk(*left_bytes_)) {
        return Status::kCorrupt;
      }
      packed_.Truncate(0);
    }
  }

  std::uint64_t memory_bytes() const override { return packed_.capacity() + unpacked_.capacity(); }

 private:
  bool UnpackChunk(Size& left_bytes) {
    const std::size_t most = std::min<std::size_t>(left_bytes, kMaxChunkBytes);
    const auto bytes = Method::Unpack(packed_.view(), {unpacked_.Reserve(most), most});
    if (!bytes) return false;
    ready_ = {unpacked_.data(), *bytes};
    left_bytes -= static_cast<Size>(*bytes);
    chunk_bytes_.reset();
    return true;
  }

  ByteBuffer packed_;  // A size or a chunk, as far as it has come.
  ByteBuffer unpacked_;
  std::string_view ready_;
  std::optional<Size> left_bytes_;
  std::optional<Size> chunk_bytes_;
};

template <class Method>
class ChunkEncoder final : public Encoder {
 public:
  void Encode(std::string_view bytes, ByteBuffer& out) override {
    if (bytes.empty()) return;  // Hadoop would take an empty member for the end of the file.
    out.SetEnd(Store(out.Reserve(sizeof(Size)), BigEndian(static_cast<Size>(bytes.size()))));
    for (std::size_t at = 0; at < bytes.size(); at += kWrittenChunkBytes) {
      const std::string_view chunk = bytes.substr(at, kWrittenChunkBytes);
      char* const to = out.Reserve(sizeof(Size) + Method::Bound(chunk.size()));
      const std::size_t packed_bytes = Method::Pack(chunk, to + sizeof(Size));
      out.SetEnd(Store(to, BigEndian(static_cast<Size>(packed_bytes))) + packed_bytes);
    }
  }
};

}  // namespace

std::unique_ptr<Decoder> MakeHadoopSnappyDecoder() {
  return std::make_unique<ChunkDecoder<Snappy>>();
}
std::unique_ptr<Encoder> MakeHadoopSnappyEncoder() {
  return std::make_unique<ChunkEncoder<Snappy>>();
}
std::unique_ptr<Decoder> MakeHadoopLz4Decoder() {
  return std::make_unique<ChunkDecoder<Lz4Block>>();
}
std::unique_ptr<Encoder> MakeHadoopLz4Encoder() {
  return std::make_unique<ChunkEncoder<Lz4Block>>();
}

}  // namespace spillway::detail
