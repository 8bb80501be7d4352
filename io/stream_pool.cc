#include "stream_pool.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/error.h>

#include "activity_log.h"

namespace spillway::detail {
namespace {

// One block of a stream, already in memory.
class StreamSplit final : public Split {
 public:
  StreamSplit(std::uint64_t number, std::string name, std::string_view bytes, StreamCutter::Cut cut)
      : Split(number), name_(std::move(name)), bytes_(bytes), cut_(std::move(cut)) {}

  bool NextBlock(Block& block) override {
    if (std::exchange(handed_out_, true)) return false;
    block = cut_.Inspected(bytes_, name_);
    return true;
  }
  std::uint64_t InputBytes(const Block&) const override { return cut_.stored_bytes; }
  void Rewind() override { handed_out_ = false; }

 private:
  std::string name_;
  std::string_view bytes_;
  StreamCutter::Cut cut_;
  bool handed_out_ = false;
};

}  // namespace

void StreamPool::Add(const ListedFile& listed, std::uint64_t first_number,
                     std::uint64_t number_count) {
  waiting_.push_back({&listed, first_number, first_number + number_count});
}

void StreamPool::MakeNextDue() {
  due_.splice(due_.end(), waiting_, waiting_.begin());
  DropFinished();
}

bool StreamPool::has_due_pipe() const {
  return std::ranges::any_of(due_, [](const Stream& stream) { return stream.listed->is_pipe; });
}

bool StreamPool::ReadDue(Lock& lock) {
  // A lone worker maps each block while it is in the cache.
  const std::size_t most = context_.settings.workers == 1 ? 1 : kQueuedBlocks;
  const auto found = std::ranges::find_if(
      due_, [&](const Stream& stream) { return stream.is_free() && stream.ready.size() < most; });
  if (found == due_.end()) return false;
  ReadBlock(*found, lock);
  return true;
}

bool StreamPool::ReadAhead(Lock& lock) {
  if (ready_bytes_ >= context_.settings.read_ahead_bytes) return false;
  // Whoever writes to a later pipe may be waiting for us to drain an earlier one.
  const auto found = std::ranges::find_if(
      waiting_, [](const Stream& stream) { return stream.is_free() && !stream.listed->is_pipe; });
  if (found == waiting_.end()) return false;
  if (!found->is_open && open_streams_ >= context_.settings.workers) return false;
  ReadBlock(*found, lock);
  return true;
}

// If this throws, the stream stays marked as being read, so that nobody touches it again.
void StreamPool::ReadBlock(Stream& stream, Lock& lock) {
  stream.is_being_read = true;
  if (!std::exchange(stream.is_open, true)) ++open_streams_;
  ByteBuffer bytes;
  if (!spare_.empty()) {
    bytes = std::move(spare_.back());
    spare_.pop_back();
  }

  lock.unlock();
  // This worker is busy now, so another should take what is ready.
  changed_.notify_one();
  if (!stream.cutter) stream.cutter = std::make_unique<StreamCutter>(*stream.listed, context_);
  std::optional<StreamCutter::Cut> cut = stream.cutter->Next(bytes);
  if (!cut) stream.cutter = nullptr;
  lock.lock();

  stream.is_being_read = false;
  if (cut) {
    ready_bytes_ += bytes.capacity();
    stream.ready.push_back({std::move(bytes), std::move(*cut)});
    return;
  }
  stream.has_ended = true;
  --open_streams_;
  Recycle(std::move(bytes));
  DropFinished();
}

std::unique_ptr<Split> StreamPool::TakeReady(ByteBuffer& scratch) {
  const auto stream =
      std::ranges::find_if(due_, [](const Stream& due) { return !due.ready.empty(); });
  if (stream == due_.end()) return nullptr;
  if (stream->next_number == stream->end_number) {
    throw Error(ErrorCode::kLimit,
                stream->listed->name() + " has too many splits; make them larger");
  }
  Ready ready = std::move(stream->ready.front());
  stream->ready.pop_front();
  ready_bytes_ -= ready.bytes.capacity();
  Recycle(std::exchange(scratch, std::move(ready.bytes)));
  auto split = std::make_unique<StreamSplit>(stream->next_number++, stream->listed->name(),
                                             scratch.view(), std::move(ready.cut));
  if (!stream->ready.empty() || stream->is_free()) changed_.notify_one();
  DropFinished();
  return split;
}

void StreamPool::Wait(Lock& lock) {
  const Doing waiting(Activity::kWait);
  changed_.wait_for(lock, kCancelCheckInterval);
  context_.settings.check_cancelled();
}

void StreamPool::Recycle(ByteBuffer bytes) {
  // One that grew for a long record is more than the budget allows for.
  if (bytes.capacity() != 0 && bytes.capacity() < 2 * StreamCutter::kMaxBlockBytes) {
    spare_.push_back(std::move(bytes));
  }
}

void StreamPool::DropFinished() {
  const auto is_finished = [](const Stream& stream) {
    return stream.has_ended && stream.ready.empty();
  };
  if (due_.remove_if(is_finished) != 0) changed_.notify_all();
}

}  // namespace spillway::detail
