// How files are shared out among processes, which may be on different machines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/types.h>

#include "listing.h"
#include "probed_files.h"
#include "quote_chain.h"
#include "read_context.h"

namespace spillway::detail {

// What one process reads: for each of a job's inputs, files that follow each other. Of the very
// first and the very last, it may have only a range.
using Share = std::vector<std::vector<ListedFile>>;

// Cuts a job's inputs into shares, in input order.
class ShareCutter {
 public:
  // Files are cut at multiples of `split_bytes`, and not within a tenth of that from their end.
  ShareCutter(std::size_t inputs, std::uint64_t share_bytes, std::uint64_t split_bytes);

  // Inputs come in order.
  void Add(std::size_t input, ProbedFiles& files, const Framing& framing);
  // The number of the share that the next file would begin in.
  std::size_t current() const { return shares_.size() - 1; }
  // There is at least one.
  std::vector<Share> Finish() && { return std::move(shares_); }

 private:
  void Append(std::size_t input, const ListedFile& file);

  std::uint64_t share_bytes_;
  std::uint64_t split_bytes_;
  std::vector<Share> shares_;
  std::uint64_t room_bytes_;  // In the last share.
};

// Short ranges of the files, one for every `spacing_bytes`.
std::vector<ListedFile> SampleRanges(ProbedFiles& files, const ReadContext& context,
                                     std::uint64_t spacing_bytes);

// What bytes [begin, end) of a file do to the state of its quotes. It reads them from the end, for
// as long as earlier ones matter.
QuoteEffect EffectOfRange(const ListedFile& file, std::uint64_t begin, std::uint64_t end,
                          const ReadContext& context);

// Takes over a file that another machine has listed, where devices have other numbers, and on some
// file systems so have inodes.
void AdoptListing(ListedFile& file);

}  // namespace spillway::detail
