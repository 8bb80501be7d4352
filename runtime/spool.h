#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

#include "memory_budget.h"
#include "pages.h"
#include "session.h"
#include "spill_files.h"

namespace spillway::detail {

// Pieces of output that are kept for later: in memory while half of the budget is free, and
// otherwise on disk. Once all have been appended, any threads may read.
class Spool {
 public:
  Spool(Session& session, std::size_t writer) : session_(session), writer_(writer) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // Keeps a copy, and returns its ticket. Any threads may call this at once.
  std::size_t Store(std::string_view bytes);
  // Makes a stored piece the next one. One thread at a time may call this.
  void Append(std::string_view name, std::size_t ticket);

  std::size_t size() const { return pieces_.size(); }
  std::uint64_t total_bytes() const { return total_bytes_; }
  std::string_view name(std::size_t index) const { return pieces_[index].name; }
  // The total size of the pieces before this one.
  std::uint64_t offset(std::size_t index) const { return pieces_[index].offset; }
  // The view is of the spool or of `scratch`. Throws Error if the piece is damaged.
  std::string_view Read(std::size_t index, ByteBuffer& scratch) const;

 private:
  struct Stored {
    std::string_view bytes;  // Unless they are on disk.
    Extent extent;
    std::uint64_t checksum = 0;
  };
  struct Piece {
    std::string name;
    std::uint64_t offset;
    const Stored* stored;
  };
  // Many pieces share one, so that they lie in huge pages.
  struct Slab {
    Lease lease;
    Pages memory;
    std::size_t used_bytes = 0;
  };

  char* TryAllocate(std::size_t bytes);

  Session& session_;
  std::size_t writer_;
  std::vector<Piece> pieces_;
  std::uint64_t total_bytes_ = 0;

  std::mutex mutex_;
  std::deque<Stored> stored_;
  std::vector<Slab> slabs_;
};

}  // namespace spillway::detail
