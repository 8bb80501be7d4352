#include "block_codec.h"

#include <new>

#include <lz4.h>
#include <zstd.h>

namespace spillway::detail {
namespace {

constexpr int kZstdLevel = 1;

template <class Pointer, class Create>
auto* Lazily(Pointer& context, Create create) {
  if (!context) context.reset(create());
  if (!context) throw std::bad_alloc();
  return context.get();
}

}  // namespace

void BlockCodec::Free::operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
void BlockCodec::Free::operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }

std::size_t BlockCodec::Compress(std::string_view from, std::span<char> to) {
  if (codec_ == SpillCodec::kLz4) {
    return static_cast<std::size_t>(LZ4_compress_default(
        from.data(), to.data(), static_cast<int>(from.size()), static_cast<int>(to.size())));
  }
  const std::size_t bytes = ZSTD_compressCCtx(Lazily(compressor_, ZSTD_createCCtx), to.data(),
                                              to.size(), from.data(), from.size(), kZstdLevel);
  return ZSTD_isError(bytes) != 0 ? 0 : bytes;
}

bool BlockCodec::Decompress(std::string_view from, std::span<char> to) {
  if (codec_ == SpillCodec::kLz4) {
    const auto expected = static_cast<int>(to.size());
    return LZ4_decompress_safe(from.data(), to.data(), static_cast<int>(from.size()), expected) ==
           expected;
  }
  return ZSTD_decompressDCtx(Lazily(decompressor_, ZSTD_createDCtx), to.data(), to.size(),
                             from.data(), from.size()) == to.size();
}

}  // namespace spillway::detail
