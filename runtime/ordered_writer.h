#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/detail/engine.h>
#include <spillway/sink.h>

#include "session.h"

namespace spillway::detail {

// A task's place in the output. Lanes are written side by side, and the tasks of one lane in the
// order of `sequence`, which counts from 0 without gaps.
struct Turn {
  Part part;
  std::size_t lane = 0;
  std::uint64_t sequence = 0;
  bool closes_part = false;
};

// Puts the output of parallel tasks in order, with the bytes in flight bounded. There is no writer
// thread: whoever finds the sink free writes all that is due. A task waits only for earlier ones,
// so tasks must start in order. Any thread may use this.
class OrderedWriter {
 public:
  // `header` begins the main output of each lane.
  OrderedWriter(Session& session, const OutputOps& output, std::string_view header,
                std::size_t lanes, std::uint64_t in_flight_bytes);

  // Takes the contents of `bytes`, and leaves it empty. They are compressed here, by the calling
  // thread, if the sink allows.
  void Write(const Turn& turn, std::string_view name, ByteBuffer& bytes);
  void Finish(const Turn& turn);
  // Has Write let up to so many bytes wait, for threads with time to spare to call WriteBacklog.
  void AllowBacklog(std::uint64_t bytes) { backlog_bytes_ = std::min(bytes, max_in_flight_bytes_); }
  void WriteBacklog(std::size_t lane);
  // For a part that no turn closes, once all of its turns have finished.
  void ClosePart(Part part, std::size_t lane);

 private:
  struct Piece {
    std::string name;
    ByteBuffer bytes;
    bool is_compressed = false;
  };
  struct Queued {
    Turn turn;
    std::deque<Piece> pieces;
    bool is_finished = false;
    std::condition_variable may_go_on;
  };
  struct Lane {
    std::map<std::uint64_t, Queued> queued;
    std::uint64_t due = 0;
    bool is_writing = false;
    bool has_header = false;
    bool has_pieces = false;
  };

  Queued& QueueOf(const Turn& turn);
  ByteBuffer TakeSpare();
  void AwaitRoom(Queued& queued, std::unique_lock<std::mutex>& lock);
  void WriteHeaderOnce(Part part, Lane& lane);
  void WritePiece(Part part, Lane& lane, const Piece& piece);
  void WriteWhatIsDue(Lane& lane, std::unique_lock<std::mutex>& lock);

  Session& session_;
  Sink& sink_;
  SinkCompressor* compressor_;
  std::string_view header_;
  bool omits_empty_parts_;
  std::uint64_t max_in_flight_bytes_;
  std::uint64_t backlog_bytes_ = 0;

  std::mutex mutex_;
  std::set<std::pair<std::uint64_t, Queued*>> waiting_;  // By sequence.
  std::vector<Lane> lanes_;
  std::uint64_t in_flight_bytes_ = 0;
  std::vector<ByteBuffer> spare_;
  std::uint64_t spare_bytes_ = 0;
};

}  // namespace spillway::detail
