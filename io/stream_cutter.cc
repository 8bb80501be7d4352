#include "stream_cutter.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "pages.h"

namespace spillway::detail {
namespace {

constexpr int kCancelCheckMilliseconds = 50;
// A block that stays in the L2 cache between being read and being mapped.
constexpr std::size_t kMaxBlockBytes = kMiB;

}  // namespace

StreamCutter::StreamCutter(const ListedFile& listed, const Framing& framing,
                           const SplitSettings& settings)
    : file_(OpenListed(listed)),
      framing_(framing),
      settings_(settings),
      unread_bytes_(listed.is_stream ? std::numeric_limits<std::uint64_t>::max() : listed.bytes) {
  if (!listed.is_stream) changes_.emplace(file_, listed);
  // A larger pipe means fewer switches between its writer and us. It fails on anything else.
  fcntl(file_.descriptor(), F_SETPIPE_SZ, static_cast<int>(kMaxBlockBytes));
}

std::optional<std::uint64_t> StreamCutter::Next(ByteBuffer& to) {
  to.Truncate(0);
  std::size_t whole = rest_.empty() ? 0 : framing_.WholeRecords(rest_);
  if (whole != 0) {
    to.Append(rest_.substr(0, whole));
    rest_.remove_prefix(whole);
    return std::exchange(offset_, offset_ + whole);
  }

  to.Append(rest_);
  const std::size_t most = settings_.max_record_bytes + Framing::kMaxDelimiterBytes;
  std::size_t wanted =
      std::min<std::uint64_t>({settings_.split_bytes, settings_.block_bytes, kMaxBlockBytes});
  for (; whole == 0; wanted *= 2) {
    if (to.size() >= most) ThrowRecordTooLarge(file_.name(), offset_, settings_.max_record_bytes);
    Fill(to, std::min(to.size() + wanted, most));
    if (to.size() == 0) return std::nullopt;
    whole = framing_.WholeRecords(to.view());
    if (whole == 0 && unread_bytes_ == 0) whole = to.size();
  }
  rest_ = carried_ = to.view().substr(whole);
  to.Truncate(whole);
  return std::exchange(offset_, offset_ + whole);
}

void StreamCutter::Fill(ByteBuffer& to, std::size_t bytes) {
  char* at = to.Reserve(bytes - to.size());
  while (to.size() < bytes && unread_bytes_ != 0) {
    do {
      settings_.check_cancelled();
    } while (!file_.Await(POLLIN, kCancelCheckMilliseconds));
    const std::size_t got =
        file_.ReadSome({at, std::min<std::uint64_t>(bytes - to.size(), unread_bytes_)});
    if (got == 0 && changes_) ChangeDetector::ThrowChanged(file_);
    unread_bytes_ = got == 0 ? 0 : unread_bytes_ - got;
    to.SetEnd(at += got);
  }
  if (changes_) changes_->Check(file_);
}

}  // namespace spillway::detail
