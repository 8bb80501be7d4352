#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>

#include <lz4frame.h>

#include "codecs/block_pace.h"
#include "codecs/decoder.h"
#include "pages.h"

namespace spillway::detail {
namespace {

class Lz4Decoder final : public Decoder {
 public:
  Lz4Decoder() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) {
      throw std::bad_alloc();
    }
  }
  ~Lz4Decoder() override { LZ4F_freeDecompressionContext(context_); }

  void Begin(std::string_view head) override {
    constexpr std::size_t kBlockDescriptorAt = 5;
    if (head.size() <= kBlockDescriptorAt) return;
    const unsigned size_code = (static_cast<unsigned char>(head[kBlockDescriptorAt]) >> 4U) & 7U;
    block_bytes_ = std::max(block_bytes_, std::uint64_t{256} << (2 * size_code));
  }

  Status Decode(std::string_view& in, std::span<char>& out) override {
    std::size_t taken = pace_.Allowed(in);
    std::size_t made = out.size();
    const std::size_t result =
        LZ4F_decompress(context_, out.data(), &made, in.data(), &taken, nullptr);
    if (LZ4F_isError(result) != 0) {
      // The shared library exports the names of its errors, but not their codes.
      if (std::string_view(LZ4F_getErrorName(result)) == "ERROR_allocation_failed") {
        throw std::bad_alloc();
      }
      return Status::kCorrupt;
    }
    in.remove_prefix(taken);
    out = out.subspan(made);
    pace_.Note(result, out);
    return result == 0 ? Status::kEnd : Status::kMore;
  }

  // A block before and after decoding, and the history that linked blocks refer to.
  std::uint64_t memory_bytes() const override { return 2 * block_bytes_ + 128 * kKiB; }

 private:
  LZ4F_dctx* context_ = nullptr;
  BlockPace pace_;
  std::uint64_t block_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> MakeLz4Decoder() { return std::make_unique<Lz4Decoder>(); }

}  // namespace spillway::detail
