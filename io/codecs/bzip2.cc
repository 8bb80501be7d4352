#include <new>

#include <bzlib.h>

#include "codecs/decoder.h"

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

}  // namespace

std::unique_ptr<Decoder> MakeBzip2Decoder() { return std::make_unique<Bzip2Decoder>(); }

}  // namespace spillway::detail
