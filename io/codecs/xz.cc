#include <cstdint>
#include <new>

#include <lzma.h>

#include "codecs/decoder.h"

namespace spillway::detail {
namespace {

class XzDecoder final : public Decoder {
 public:
  ~XzDecoder() override { lzma_end(&stream_); }

  void Begin(std::string_view) override {
    // The caller judges the dictionary, by memory_bytes().
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Status Decode(std::string_view& in, std::span<char>& out) override {
    const lzma_ret result =
        Advance(stream_, in, out, [&] { return lzma_code(&stream_, LZMA_RUN); });
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (result == LZMA_STREAM_END) return Status::kEnd;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? Status::kMore : Status::kCorrupt;
  }

  std::uint64_t memory_bytes() const override { return lzma_memusage(&stream_); }

 private:
  lzma_stream stream_{};
};

}  // namespace

std::unique_ptr<Decoder> MakeXzDecoder() { return std::make_unique<XzDecoder>(); }

}  // namespace spillway::detail
