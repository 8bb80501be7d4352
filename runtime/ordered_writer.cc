#include "ordered_writer.h"

#include <utility>

#include "split.h"

namespace spillway::detail {
namespace {

// Smaller pieces compress badly alone, so the sink gathers them.
constexpr std::size_t kMinCompressedBytes = 32 << 10;

}  // namespace

OrderedWriter::OrderedWriter(Session& session, const OutputOps& output, std::string_view header,
                             std::size_t lanes, std::uint64_t in_flight_bytes)
    : session_(session),
      sink_(*output.sink),
      compressor_(sink_.compressor()),
      header_(header),
      omits_empty_parts_(output.omits_empty_parts),
      max_in_flight_bytes_(in_flight_bytes),
      lanes_(lanes) {}

OrderedWriter::Queued& OrderedWriter::QueueOf(const Turn& turn) {
  Queued& queued = lanes_[turn.lane].queued[turn.sequence];
  queued.turn = turn;
  return queued;
}

void OrderedWriter::Write(const Turn& turn, std::string_view name, ByteBuffer& bytes) {
  if (bytes.size() == 0) return;
  Piece piece{std::string(name), {}};
  piece.is_compressed =
      compressor_ != nullptr && name.empty() && bytes.size() >= kMinCompressedBytes;
  if (piece.is_compressed) {
    {
      const std::scoped_lock lock(mutex_);
      piece.bytes = TakeSpare();
    }
    compressor_->Compress(bytes.view(), piece.bytes);
    bytes.Truncate(0);
  } else {
    piece.bytes = std::exchange(bytes, {});
  }

  std::unique_lock lock(mutex_);
  Queued& queued = QueueOf(turn);
  in_flight_bytes_ += piece.bytes.capacity();
  queued.pieces.push_back(std::move(piece));
  if (in_flight_bytes_ > backlog_bytes_) WriteWhatIsDue(lanes_[turn.lane], lock);
  AwaitRoom(queued, lock);
  if (name.empty() && bytes.capacity() == 0) bytes = TakeSpare();
}

// Once its turn comes a task's pieces drain, so the oldest task always goes on.
void OrderedWriter::AwaitRoom(Queued& queued, std::unique_lock<std::mutex>& lock) {
  while (in_flight_bytes_ > max_in_flight_bytes_ && !queued.pieces.empty()) {
    const Doing waiting(Activity::kWait);
    const auto place = waiting_.emplace(queued.turn.sequence, &queued).first;
    queued.may_go_on.wait_for(lock, kCancelCheckInterval);
    waiting_.erase(place);
    session_.cancellation.Check();
  }
}

ByteBuffer OrderedWriter::TakeSpare() {
  if (spare_.empty()) return {};
  ByteBuffer bytes = std::move(spare_.back());
  spare_.pop_back();
  spare_bytes_ -= bytes.capacity();
  return bytes;
}

void OrderedWriter::Finish(const Turn& turn) {
  std::unique_lock lock(mutex_);
  QueueOf(turn).is_finished = true;
  WriteWhatIsDue(lanes_[turn.lane], lock);
}

void OrderedWriter::WriteBacklog(std::size_t lane) {
  std::unique_lock lock(mutex_);
  WriteWhatIsDue(lanes_[lane], lock);
}

void OrderedWriter::ClosePart(Part part, std::size_t lane) {
  if (omits_empty_parts_ && !lanes_[lane].has_pieces) return;
  const Doing writing(Activity::kWrite);
  WriteHeaderOnce(part, lanes_[lane]);
  sink_.Close(part);
}

// The header waits for the first record, so that a job which fails early prints nothing.
void OrderedWriter::WriteHeaderOnce(Part part, Lane& lane) {
  if (!header_.empty() && !std::exchange(lane.has_header, true)) sink_.Write(part, "", header_);
}

void OrderedWriter::WritePiece(Part part, Lane& lane, const Piece& piece) {
  const Doing writing(Activity::kWrite);
  lane.has_pieces = true;
  if (piece.name.empty()) WriteHeaderOnce(part, lane);
  if (piece.is_compressed) return compressor_->WriteCompressed(piece.bytes.view());
  sink_.Write(part, piece.name, piece.bytes.view());
}

// If the sink throws, the lane stays marked as being written, so that nothing more reaches it.
void OrderedWriter::WriteWhatIsDue(Lane& lane, std::unique_lock<std::mutex>& lock) {
  if (std::exchange(lane.is_writing, true)) return;
  for (auto due = lane.queued.find(lane.due); due != lane.queued.end();
       due = lane.queued.find(lane.due)) {
    Queued& queued = due->second;
    const Turn turn = queued.turn;
    if (!queued.pieces.empty()) {
      Piece piece = std::move(queued.pieces.front());
      queued.pieces.pop_front();
      lock.unlock();
      session_.cancellation.Check();
      WritePiece(turn.part, lane, piece);
      lock.lock();
      in_flight_bytes_ -= piece.bytes.capacity();
      if (piece.name.empty() && in_flight_bytes_ + spare_bytes_ <= max_in_flight_bytes_) {
        piece.bytes.Truncate(0);
        spare_bytes_ += piece.bytes.capacity();
        spare_.push_back(std::move(piece.bytes));
      }
      // One piece makes room for one more. Waking every task would cost more than writing it.
      if (queued.pieces.empty()) queued.may_go_on.notify_one();
      if (!waiting_.empty() && in_flight_bytes_ <= max_in_flight_bytes_) {
        waiting_.begin()->second->may_go_on.notify_one();
      }
    } else if (queued.is_finished) {
      lane.queued.erase(due);
      ++lane.due;
      if (!turn.closes_part) continue;
      lock.unlock();
      ClosePart(turn.part, turn.lane);
      lock.lock();
    } else {
      break;
    }
  }
  lane.is_writing = false;
}

}  // namespace spillway::detail
