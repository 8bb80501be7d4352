#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

#include "memory_budget.h"
#include "session.h"
#include "spill_files.h"

namespace spillway::detail {

// Pieces of output that are kept for later: in memory while half of the budget is free, and
// otherwise on disk. One thread appends; afterwards any may read.
class Spool {
 public:
  Spool(Session& session, std::size_t writer) : session_(session), writer_(writer) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  void Append(std::string_view name, std::string_view bytes);

  std::size_t size() const { return pieces_.size(); }
  std::uint64_t total_bytes() const { return total_bytes_; }
  std::string_view name(std::size_t index) const { return pieces_[index].name; }
  // The total size of the pieces before this one.
  std::uint64_t offset(std::size_t index) const { return pieces_[index].offset; }
  // The view is of the spool or of `scratch`. Throws Error if the piece is damaged.
  std::string_view Read(std::size_t index, ByteBuffer& scratch) const;

 private:
  struct Piece {
    std::string name;
    std::uint64_t offset;
    Lease lease = {};
    std::string bytes = {};
    Extent extent = {};
    std::uint64_t checksum = 0;
  };

  Session& session_;
  std::size_t writer_;
  std::vector<Piece> pieces_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace spillway::detail
