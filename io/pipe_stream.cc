#include "pipe_stream.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "input_file.h"
#include "pages.h"

namespace spillway::detail {
namespace {

constexpr int kCancelCheckMilliseconds = 50;

}  // namespace

PipeStream::PipeStream(const ListedFile& listed, std::shared_ptr<KeptPipe> pipe, Mode mode,
                       const std::function<void()>& check_cancelled)
    : pipe_(std::move(pipe)), mode_(mode), check_cancelled_(check_cancelled) {
  if (pipe_->file.descriptor() >= 0) return;
  pipe_->file = OpenListed(listed);
  // A larger pipe means fewer switches between its writer and us. It fails on anything else.
  fcntl(pipe_->file.descriptor(), F_SETPIPE_SZ, static_cast<int>(kMiB));
}

std::size_t PipeStream::Read(std::span<char> to) {
  const bool is_kept = position_ < pipe_->leading_nuls + pipe_->bytes.size();
  const std::size_t bytes = is_kept ? Replay(to) : ReadFresh(to);
  position_ += bytes;
  return bytes;
}

std::size_t PipeStream::Replay(std::span<char> to) const {
  if (position_ >= pipe_->leading_nuls) {
    return pipe_->bytes.copy(to.data(), to.size(), position_ - pipe_->leading_nuls);
  }
  const std::size_t nuls = std::min<std::uint64_t>(to.size(), pipe_->leading_nuls - position_);
  std::ranges::fill(to.first(nuls), '\0');
  return nuls;
}

std::size_t PipeStream::ReadFresh(std::span<char> to) {
  // A terminal would wait for a second end of input.
  if (pipe_->has_ended) return 0;
  do {
    check_cancelled_();
  } while (!pipe_->file.Await(POLLIN, kCancelCheckMilliseconds));
  const std::string_view bytes(to.data(), pipe_->file.ReadSome(to));
  pipe_->has_ended = bytes.empty();
  if (mode_ == Mode::kKeep) {
    const std::size_t nuls = pipe_->bytes.empty() ? LeadingNuls(bytes) : 0;
    pipe_->leading_nuls += nuls;
    pipe_->bytes += bytes.substr(nuls);
  }
  return bytes.size();
}

}  // namespace spillway::detail
