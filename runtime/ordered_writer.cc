#include "ordered_writer.h"

#include <chrono>
#include <utility>

namespace spillway::detail {
namespace {

constexpr std::chrono::milliseconds kCancelCheckInterval(20);

}  // namespace

OrderedWriter::OrderedWriter(Session& session, Sink& sink, std::size_t lanes,
                             std::uint64_t in_flight_bytes)
    : session_(session), sink_(sink), max_in_flight_bytes_(in_flight_bytes), lanes_(lanes) {}

OrderedWriter::Queued& OrderedWriter::QueueOf(const Turn& turn) {
  Queued& queued = lanes_[turn.lane].queued[turn.sequence];
  queued.turn = turn;
  return queued;
}

void OrderedWriter::Write(const Turn& turn, std::string_view name, ByteBuffer& bytes) {
  if (bytes.size() == 0) return;
  std::unique_lock lock(mutex_);
  Queued& queued = QueueOf(turn);
  in_flight_bytes_ += bytes.capacity();
  queued.pieces.push_back({std::string(name), std::move(bytes)});
  WriteWhatIsDue(lanes_[turn.lane], lock);

  // Once its turn comes a task's pieces drain, so the oldest task always goes on.
  while (in_flight_bytes_ > max_in_flight_bytes_ && !queued.pieces.empty()) {
    written_.wait_for(lock, kCancelCheckInterval);
    session_.cancellation.Check();
  }
  bytes = ByteBuffer();
  if (name.empty() && !spare_.empty()) {
    bytes = std::move(spare_.back());
    spare_.pop_back();
    spare_bytes_ -= bytes.capacity();
  }
}

void OrderedWriter::Finish(const Turn& turn) {
  std::unique_lock lock(mutex_);
  QueueOf(turn).is_finished = true;
  WriteWhatIsDue(lanes_[turn.lane], lock);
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
      sink_.Write(turn.part, piece.name, piece.bytes.view());
      lock.lock();
      in_flight_bytes_ -= piece.bytes.capacity();
      if (piece.name.empty() && in_flight_bytes_ + spare_bytes_ <= max_in_flight_bytes_) {
        piece.bytes.Truncate(0);
        spare_bytes_ += piece.bytes.capacity();
        spare_.push_back(std::move(piece.bytes));
      }
      written_.notify_all();
    } else if (queued.is_finished) {
      lane.queued.erase(due);
      ++lane.due;
      if (!turn.closes_part) continue;
      lock.unlock();
      sink_.Close(turn.part);
      lock.lock();
    } else {
      break;
    }
  }
  lane.is_writing = false;
}

}  // namespace spillway::detail
