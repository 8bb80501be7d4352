#include "decompressing_stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "files_state.h"
#include "pages.h"
#include "printable.h"

namespace spillway::detail {
namespace {

// ISA-L copies its 32 KiB of history at each call, so a call should make far more than that.
constexpr std::size_t kBufferBytes = 256 * kKiB;

class EmptyStream final : public ByteStream {
 public:
  std::size_t Read(std::span<char>) override { return 0; }
};

}  // namespace

DecompressingStream::DecompressingStream(std::string name, std::string_view head, ByteStream& raw,
                                         const SplitSettings& settings)
    : name_(std::move(name)), raw_(raw), settings_(settings), read_bytes_(head.size()) {
  buffer_.Reserve(kBufferBytes);
  buffer_.Append(head);
  in_ = buffer_.view();
  if (const Compression* kind = CompressionOf(head, name_); kind != nullptr && !kind->has_magic) {
    compression_ = kind;
    decoder_ = kind->make_decoder();
  }
}

DecompressingStream::~DecompressingStream() {
  settings_.count_decoder_bytes(-static_cast<std::int64_t>(decoder_bytes_));
}

std::uint64_t DecompressingStream::DecoderBytesFor(std::string_view head) {
  EmptyStream rest;
  const SplitSettings unlimited;
  DecompressingStream stream("", head, rest, unlimited);
  try {
    char first = 0;
    stream.Read({&first, 1});
  } catch (const DamagedFile&) {  // NOLINT(bugprone-empty-catch): a head alone is truncated.
  }
  return stream.decoder_bytes_;
}

std::size_t DecompressingStream::Read(std::span<char> to) {
  using Status = Decoder::Status;
  std::span<char> out = to;
  while (out.size() == to.size()) {
    if (status_ == Status::kCorrupt) ThrowDamaged("is corrupt");
    if (status_ == Status::kBadChecksum) ThrowDamaged("fails its checksum");
    if (status_ == Status::kEnd && !BeginMember()) return 0;
    // A decoder may have output left after taking its last input, so it is asked before the file.
    if (fruitless_calls_ > 0 && in_.empty() && !Refill()) ThrowDamaged("is truncated");

    const std::size_t offered = in_.size();
    status_ = decoder_->Decode(in_, out);
    CountDecoder();
    const bool has_moved =
        status_ != Status::kMore || in_.size() != offered || out.size() != to.size();
    fruitless_calls_ = has_moved ? 0 : fruitless_calls_ + 1;
    // One call may do no more than find that there is nothing to flush.
    if (fruitless_calls_ > 2) status_ = Status::kCorrupt;
  }
  return to.size() - out.size();
}

bool DecompressingStream::Refill() {
  std::memmove(buffer_.data(), in_.data(), in_.size());
  in_ = {buffer_.data(), in_.size()};
  settings_.check_cancelled();
  const std::size_t bytes = raw_.Read({buffer_.data() + in_.size(), kBufferBytes - in_.size()});
  in_ = {buffer_.data(), in_.size() + bytes};
  read_bytes_ += bytes;
  return bytes != 0;
}

bool DecompressingStream::BeginMember() {
  if (compression_ != nullptr && !compression_->has_magic) {
    while (in_.size() < Compression::kHeadBytes && Refill()) {
    }
    if (in_.empty()) return false;
    decoder_->Begin(in_);
    return true;
  }
  do {
    in_.remove_prefix(LeadingNuls(in_));
  } while (in_.size() < Compression::kHeadBytes && Refill());
  if (in_.empty()) return false;

  const Compression* const compression = CompressionOf(in_);
  if (compression == nullptr || compression->make_decoder == nullptr) {
    if (compression_ != nullptr) {
      ThrowDamaged(fmt::format("is followed by something else at byte {}", compressed_bytes()));
    }
    throw DamagedFile(fmt::format("{} is in {} format, which cannot be read; unpack it first",
                                  name_,
                                  compression != nullptr ? compression->name : "an unknown"));
  }
  if (std::exchange(compression_, compression) != compression)
    decoder_ = compression->make_decoder();
  decoder_->Begin(in_);
  return true;
}

void DecompressingStream::CountDecoder() {
  const std::uint64_t bytes = decoder_->memory_bytes();
  if (bytes == decoder_bytes_) return;
  if (bytes > settings_.max_decoder_bytes) {
    throw Error(ErrorCode::kLimit,
                fmt::format("decompressing {} takes {} for its {} window, but the memory budget "
                            "leaves {}; raise the budget",
                            name_, PrintableSize(bytes), compression_->name,
                            PrintableSize(settings_.max_decoder_bytes)));
  }
  settings_.count_decoder_bytes(static_cast<std::int64_t>(bytes - decoder_bytes_));
  decoder_bytes_ = bytes;
}

void DecompressingStream::ThrowDamaged(std::string_view fault) const {
  throw DamagedFile(fmt::format("{} is damaged: its {} data {}", name_, compression_->name, fault));
}

}  // namespace spillway::detail
