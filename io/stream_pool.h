#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include <spillway/byte_buffer.h>

#include "listing.h"
#include "read_context.h"
#include "split.h"
#include "stream_cutter.h"

namespace spillway::detail {

// Shares the reading of streams among the workers; it has no threads of its own. A worker that
// finds a stream free reads on until that stream's queue of blocks is full, and only then maps one.
// So a slow decoder never pauses, and with a slow mapper every worker maps.
//
// Each block is a split. All calls need the source's lock, which is released for reading and
// waiting.
class StreamPool {
 public:
  using Lock = std::unique_lock<std::mutex>;

  // What an open stream holds besides its decoder: its queue, and compressed input.
  static constexpr std::size_t kQueuedBlocks = 3;
  static constexpr std::uint64_t kBufferBytes =
      kQueuedBlocks * StreamCutter::kMaxBlockBytes + StreamCutter::kMaxBlockBytes / 2;

  explicit StreamPool(const ReadContext& context) : context_(context) {}

  // Streams wait in line until each is made due. Only then are its splits handed out.
  void Add(const ListedFile& listed, std::uint64_t first_number, std::uint64_t number_count);
  void MakeNextDue();
  bool has_due() const { return !due_.empty(); }
  bool has_due_pipe() const;

  // These read one block, of a stream that is due or of one that is not yet. They return false if
  // there is no such stream that is free and has room.
  bool ReadDue(Lock& lock);
  bool ReadAhead(Lock& lock);
  // A block that is read and due, or null. Its buffer changes places with `scratch`.
  std::unique_ptr<Split> TakeReady(ByteBuffer& scratch);
  // Returns when another worker may have changed something.
  void Wait(Lock& lock);

 private:
  struct Ready {
    ByteBuffer bytes;
    StreamCutter::Cut cut;
  };
  struct Stream {
    const ListedFile* listed;
    std::uint64_t next_number;
    std::uint64_t end_number;
    std::unique_ptr<StreamCutter> cutter = nullptr;
    std::list<Ready> ready = {};
    bool is_open = false;
    bool is_being_read = false;
    bool has_ended = false;

    bool is_free() const { return !is_being_read && !has_ended; }
  };

  void ReadBlock(Stream& stream, Lock& lock);
  void Recycle(ByteBuffer bytes);
  void DropFinished();

  const ReadContext& context_;
  std::list<Stream> due_;
  std::list<Stream> waiting_;
  std::size_t open_streams_ = 0;
  std::uint64_t ready_bytes_ = 0;
  std::vector<ByteBuffer> spare_;
  std::condition_variable changed_;
};

}  // namespace spillway::detail
