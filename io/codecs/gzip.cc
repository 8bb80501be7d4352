#include <array>
#include <cstdint>

#include <isa-l/igzip_lib.h>
#include <spillway/error.h>

#include "codecs/decoder.h"
#include "codecs/encoder.h"

namespace spillway::detail {
namespace {

class GzipDecoder final : public Decoder {
 public:
  void Begin(std::string_view) override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    isal_gzip_header_init(&header_);
    is_in_header_ = true;
  }

  Status Decode(std::string_view& in, std::span<char>& out) override {
    // isal_inflate would forget a header's flags if that header came in two pieces.
    if (is_in_header_) {
      const int result =
          Advance(state_, in, out, [&] { return isal_read_gzip_header(&state_, &header_); });
      if (result == ISAL_END_INPUT) return Status::kMore;
      if (result != ISAL_DECOMP_OK) return Status::kCorrupt;
      is_in_header_ = false;
    }
    const int result = Advance(state_, in, out, [&] { return isal_inflate(&state_); });
    if (result == ISAL_INCORRECT_CHECKSUM) return Status::kBadChecksum;
    if (result != ISAL_DECOMP_OK) return Status::kCorrupt;
    return state_.block_state == ISAL_BLOCK_FINISH ? Status::kEnd : Status::kMore;
  }

  std::uint64_t memory_bytes() const override { return sizeof(*this); }

 private:
  inflate_state state_{};
  isal_gzip_header header_{};
  bool is_in_header_ = true;
};

class GzipEncoder final : public Encoder {
 public:
  void Encode(std::string_view bytes, ByteBuffer& out) override {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.end_of_stream = 1;
    stream_.level = 2;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = static_cast<std::uint32_t>(tables_.size());
    while (stream_.internal_state.state != ZSTATE_END) {
      const std::size_t room_bytes = bytes.size() / 4 + kLeastRoomBytes;
      std::span room(out.Reserve(room_bytes), room_bytes);
      if (Advance(stream_, bytes, room, [&] { return isal_deflate(&stream_); }) != COMP_OK) {
        throw Error(ErrorCode::kIo, "gzip compression failed");
      }
      out.SetEnd(room.data());
    }
  }

 private:
  static constexpr std::size_t kLeastRoomBytes = 4096;

  isal_zstream stream_{};
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> tables_{};
};

}  // namespace

std::unique_ptr<Decoder> MakeGzipDecoder() { return std::make_unique<GzipDecoder>(); }
std::unique_ptr<Encoder> MakeGzipEncoder() { return std::make_unique<GzipEncoder>(); }

}  // namespace spillway::detail
