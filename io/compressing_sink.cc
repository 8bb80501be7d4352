#include "compressing_sink.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/byte_buffer.h>

#include "pages.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kGatheredBytes = 512 * kKiB;

class CompressingSink final : public Sink, public SinkCompressor {
 public:
  CompressingSink(SinkPtr sink, const Compression& compression)
      : sink_(std::move(sink)), compression_(compression) {}

  SinkCompressor* compressor() override { return this; }

  void Open(bool from_map, std::uint32_t parts) override {
    gathered_.Truncate(0);
    has_member_ = false;
    sink_->Open(from_map, parts);
  }

  void Write(Part, std::string_view, std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view taken = bytes.substr(0, kGatheredBytes - gathered_.size());
      gathered_.Append(taken);
      bytes.remove_prefix(taken.size());
      if (gathered_.size() == kGatheredBytes) WriteGathered();
    }
  }

  void Commit() override {
    // A file without any member is not valid.
    if (gathered_.size() != 0 || !has_member_) WriteGathered();
    sink_->Commit();
  }

  void Abort() noexcept override { sink_->Abort(); }

  void Compress(std::string_view bytes, ByteBuffer& out) override {
    std::unique_ptr<Encoder> encoder = BorrowEncoder();
    do {
      const std::string_view member = bytes.substr(0, kMaxMemberBytes);
      encoder->Encode(member, out);
      bytes.remove_prefix(member.size());
    } while (!bytes.empty());
    const std::scoped_lock lock(mutex_);
    idle_encoders_.push_back(std::move(encoder));
  }

  void WriteCompressed(std::string_view compressed) override {
    if (gathered_.size() != 0) WriteGathered();
    WriteMembers(compressed);
  }

 private:
  // This bounds the memory of our encoders, and of whoever decodes the file.
  static constexpr std::size_t kMaxMemberBytes = kMiB;

  std::unique_ptr<Encoder> BorrowEncoder() {
    const std::scoped_lock lock(mutex_);
    if (idle_encoders_.empty()) return compression_.make_encoder();
    std::unique_ptr<Encoder> encoder = std::move(idle_encoders_.back());
    idle_encoders_.pop_back();
    return encoder;
  }

  void WriteGathered() {
    compressed_.Truncate(0);
    Compress(gathered_.view(), compressed_);
    gathered_.Truncate(0);
    WriteMembers(compressed_.view());
  }

  void WriteMembers(std::string_view compressed) {
    has_member_ = true;
    sink_->Write({}, "", compressed);
  }

  SinkPtr sink_;
  const Compression& compression_;
  ByteBuffer gathered_;
  ByteBuffer compressed_;
  bool has_member_ = false;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Encoder>> idle_encoders_;
};

}  // namespace

SinkPtr Compressed(SinkPtr sink, const Compression& compression) {
  return std::make_shared<CompressingSink>(std::move(sink), compression);
}

}  // namespace spillway::detail
