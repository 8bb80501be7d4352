#include <algorithm>
#include <cstdint>

#include <spillway/detail/bytes.h>

#include "codecs/decoder.h"

namespace spillway::detail {
namespace {

// Four bytes of magic, a little-endian length, and that many bytes.
class SkippableFrameDecoder final : public Decoder {
 public:
  void Begin(std::string_view head) override {
    unskipped_bytes_ = 8;
    if (head.size() >= 8) unskipped_bytes_ += Load<std::uint32_t>(head.data() + 4);
  }

  Status Decode(std::string_view& in, std::span<char>&) override {
    const std::size_t skipped = std::min<std::uint64_t>(in.size(), unskipped_bytes_);
    in.remove_prefix(skipped);
    unskipped_bytes_ -= skipped;
    return unskipped_bytes_ == 0 ? Status::kEnd : Status::kMore;
  }

  std::uint64_t memory_bytes() const override { return 0; }

 private:
  std::uint64_t unskipped_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> MakeSkippableFrameDecoder() {
  return std::make_unique<SkippableFrameDecoder>();
}

}  // namespace spillway::detail
