// Deflate, in either of its wrappers.
#include <array>
#include <cstdint>

#include <isa-l/igzip_lib.h>
#include <spillway/error.h>

#include "codecs/decoder.h"
#include "codecs/encoder.h"

namespace spillway::detail {
namespace {

enum class Wrapper : bool { kOfGzip, kOfZlib };

class DeflateDecoder final : public Decoder {
 public:
  explicit DeflateDecoder(Wrapper wrapper) : wrapper_(wrapper) {}

  void Begin(std::string_view) override {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper_ == Wrapper::kOfGzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB;
    header_ = {};
    isal_gzip_header_init(&header_);
    is_in_header_ = wrapper_ == Wrapper::kOfGzip;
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
    if (state_.block_state != ISAL_BLOCK_FINISH) return Status::kMore;
    return wrapper_ == Wrapper::kOfZlib && state_.read_in_length >= 8 ? BeginWithExcess(out)
                                                                      : Status::kEnd;
  }

  std::uint64_t memory_bytes() const override { return sizeof(*this); }

 private:
  // Zlib's trailer is shorter than ISA-L's look-ahead, so it may have taken some of the next
  // member.
  Status BeginWithExcess(std::span<char>& out) {
    const std::uint64_t word = state_.read_in;
    std::string_view excess(reinterpret_cast<const char*>(&word),
                            static_cast<std::size_t>(state_.read_in_length) / 8);
    Begin(excess);
    return Decode(excess, out);
  }

  Wrapper wrapper_;
  inflate_state state_{};
  isal_gzip_header header_{};
  bool is_in_header_ = true;
};

class DeflateEncoder final : public Encoder {
 public:
  explicit DeflateEncoder(Wrapper wrapper) : wrapper_(wrapper) {}

  void Encode(std::string_view bytes, ByteBuffer& out) override {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = wrapper_ == Wrapper::kOfGzip ? IGZIP_GZIP : IGZIP_ZLIB;
    stream_.end_of_stream = 1;
    stream_.level = 2;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = static_cast<std::uint32_t>(tables_.size());
    while (stream_.internal_state.state != ZSTATE_END) {
      const std::size_t room_bytes = bytes.size() / 4 + kLeastRoomBytes;
      std::span room(out.Reserve(room_bytes), room_bytes);
      if (Advance(stream_, bytes, room, [&] { return isal_deflate(&stream_); }) != COMP_OK) {
        throw Error(ErrorCode::kIo, "deflating failed");
      }
      out.SetEnd(room.data());
    }
  }

 private:
  static constexpr std::size_t kLeastRoomBytes = 4096;

  Wrapper wrapper_;
  isal_zstream stream_{};
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> tables_{};
};

}  // namespace

std::unique_ptr<Decoder> MakeGzipDecoder() {
  return std::make_unique<DeflateDecoder>(Wrapper::kOfGzip);
}
std::unique_ptr<Encoder> MakeGzipEncoder() {
  return std::make_unique<DeflateEncoder>(Wrapper::kOfGzip);
}
std::unique_ptr<Decoder> MakeZlibDecoder() {
  return std::make_unique<DeflateDecoder>(Wrapper::kOfZlib);
}
std::unique_ptr<Encoder> MakeZlibEncoder() {
  return std::make_unique<DeflateEncoder>(Wrapper::kOfZlib);
}

}  // namespace spillway::detail
