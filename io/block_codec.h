#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include <spillway/files.h>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace spillway::detail {

// Compresses the blocks of runs. Use from one thread at a time.
class BlockCodec {
 public:
  explicit BlockCodec(SpillCodec codec) : codec_(codec) {}

  bool enabled() const { return codec_ != SpillCodec::kNone; }

  // The compressed size, or 0 if it does not fit in `to`.
  std::size_t Compress(std::string_view from, std::span<char> to);
  // Whether `from` expands to exactly `to`.
  bool Decompress(std::string_view from, std::span<char> to);

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
    void operator()(ZSTD_DCtx_s* context) const;
  };

  SpillCodec codec_;
  std::unique_ptr<ZSTD_CCtx_s, Free> compressor_;
  std::unique_ptr<ZSTD_DCtx_s, Free> decompressor_;
};

}  // namespace spillway::detail
