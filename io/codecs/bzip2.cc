#include <new>

#include <bzlib.h>

#include "codecs/decoder.h"
#include "codecs/encoder.h"

namespace spillway::detail {
namespace {

class Bzip2Decoder final : public Decoder {
 public:
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  void Begin(std::string_view) override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Status Decode(std::string_view& in, std::span<char>& out) override {
    const int result = Advance(stream_, in, out, [&] { return BZ2_bzDecompress(&stream_); });
    if (result == BZ_MEM_ERROR) throw std::bad_alloc();
    if (result == BZ_STREAM_END) return Status::kEnd;
    return result == BZ_OK ? Status::kMore : Status::kCorrupt;
  }

  // The manual's figure for the largest blocks.
  std::uint64_t memory_bytes() const override { return 3'700'000; }

 private:
  bz_stream stream_{};
};

class Bzip2Encoder final : public Encoder {
 public:
  void Encode(std::string_view bytes, ByteBuffer& out) override {
    constexpr int kLargestBlocks = 9;
    // The manual's bound.
    auto room_bytes = static_cast<unsigned>(bytes.size() + bytes.size() / 100 + 600);
    char* const to = out.Reserve(room_bytes);
    char* const from = bytes.empty() ? to : const_cast<char*>(bytes.data());  // It refuses null.
    if (BZ2_bzBuffToBuffCompress(to, &room_bytes, from, static_cast<unsigned>(bytes.size()),
                                 kLargestBlocks, 0, 0) != BZ_OK) {
      throw std::bad_alloc();
    }
    out.SetEnd(to + room_bytes);
  }
};

}  // namespace

std::unique_ptr<Decoder> MakeBzip2Decoder() { return std::make_unique<Bzip2Decoder>(); }
std::unique_ptr<Encoder> MakeBzip2Encoder() { return std::make_unique<Bzip2Encoder>(); }

}  // namespace spillway::detail
