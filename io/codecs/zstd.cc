#include <new>
#include <string>

#include <spillway/error.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "codecs/block_pace.h"
#include "codecs/decoder.h"
#include "codecs/encoder.h"

namespace spillway::detail {
namespace {

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (!context_) throw std::bad_alloc();
    // The caller judges the window, by memory_bytes().
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  void Begin(std::string_view) override {}

  Status Decode(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), pace_.Allowed(in), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    pace_.Note(result, out);
    switch (ZSTD_getErrorCode(result)) {
      case ZSTD_error_no_error:
        return result == 0 ? Status::kEnd : Status::kMore;
      case ZSTD_error_checksum_wrong:
        return Status::kBadChecksum;
      case ZSTD_error_memory_allocation:
        throw std::bad_alloc();
      default:
        return Status::kCorrupt;
    }
  }

  std::uint64_t memory_bytes() const override { return ZSTD_sizeof_DCtx(context_.get()); }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  BlockPace pace_;
};

class ZstdEncoder final : public Encoder {
 public:
  ZstdEncoder() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void Encode(std::string_view bytes, ByteBuffer& out) override {
    const std::size_t room_bytes = ZSTD_compressBound(bytes.size());
    char* const to = out.Reserve(room_bytes);
    const std::size_t result =
        ZSTD_compress2(context_.get(), to, room_bytes, bytes.data(), bytes.size());
    if (ZSTD_isError(result) != 0) {
      throw Error(ErrorCode::kIo,
                  std::string("zstd compression failed: ") + ZSTD_getErrorName(result));
    }
    out.SetEnd(to + result);
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Decoder> MakeZstdDecoder() { return std::make_unique<ZstdDecoder>(); }
std::unique_ptr<Encoder> MakeZstdEncoder() { return std::make_unique<ZstdEncoder>(); }

}  // namespace spillway::detail
