#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/detail/record.h>

#include "block_codec.h"
#include "record_order.h"
#include "run_reader.h"
#include "run_writer.h"
#include "slice.h"
#include "sorted_run.h"

namespace spillway::detail {

// Where reading a slice begins in a run, whose place among the slice's runs is `number`.
std::uint64_t FirstOffsetOf(const Slice& slice, const KeyOrder& order, const SortedRun& run,
                            std::size_t number);

// Finds the records of one run that lie in a slice. It can be opened again and again.
class RunCursor {
 public:
  // What the cursors of one merge share.
  struct Scope {
    const KeyOrder& order;
    std::size_t order_bytes;
    std::size_t buffer_bytes;
    BlockCodec codec;
    const Slice* slice = nullptr;
  };

  // `number` is the run's place among those that the slice was cut from.
  void Open(const Scope& scope, const SortedRun& run, std::size_t number);
  // The next records, valid until the next call; empty at the end.
  std::string_view NextRecords(Scope& scope);

 private:
  // The size of the records at the front that come before `cut`.
  std::size_t BytesBefore(const Scope& scope, const RunBlock& block, const Cut& cut) const;

  RunReader reader_;
  std::size_t number_ = 0;
  std::uint64_t may_end_from_ = 0;  // Blocks before this offset lie wholly before the slice's end.
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace spillway::detail
