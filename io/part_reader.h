#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/framing.h>

#include "input_file.h"
#include "quote_chain.h"
#include "read_context.h"
#include "shared_file.h"

namespace spillway::detail {

// Bytes [begin, end) of a file, which own the records that follow a delimiter which begins there.
struct FilePart {
  std::size_t index = 0;  // Among the parts of the file's range.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// Reads the records of one part of an open file that is not compressed and has a framing. With
// quotes, construction waits for the file's earlier parts to get as far. The references must
// outlive the reader.
class PartReader {
 public:
  PartReader(SharedFile& shared, const FilePart& part, const ReadContext& context,
             ByteBuffer& scratch);
  PartReader(const PartReader&) = delete;
  PartReader& operator=(const PartReader&) = delete;
  ~PartReader();

  // What the part does to the state of the quotes. This waits for no other part.
  static QuoteEffect EffectOf(SharedFile& shared, const FilePart& part, const ReadContext& context,
                              ByteBuffer& scratch);

  // False at the end, once the file is known not to have changed.
  bool NextBlock(Block& block);

 private:
  PartReader(SharedFile& shared, const ReadContext& context, ByteBuffer& scratch);

  // Sets the range from the first place that NextRecord finds in the part to the first after it.
  // Returns false if the latter is out of reach.
  bool FindStretch(const FilePart& part);
  QuoteEffect EffectOfStretch();
  // Moves either end of the range that lies inside quotes to the next record.
  void LeaveQuotes(QuoteState at_begin, QuoteState at_end, std::uint64_t stretch_end);

  // Where the first record after `offset` begins; nothing if that is more than `reach` away.
  std::optional<std::uint64_t> RecordAfter(std::uint64_t offset, std::uint64_t reach,
                                           QuoteState state = QuoteState::kOutside);
  void ViewWholeRecords(Block& block);
  // Up to `bytes` from `offset`, until the next call of either.
  std::string_view View(std::uint64_t offset, std::size_t bytes);
  std::string_view Peek(std::uint64_t offset, std::size_t bytes);

  const InputFile& file_;
  const Framing& framing_;
  const ReadContext& context_;
  ByteBuffer& scratch_;
  ByteBuffer peeked_;
  std::uint64_t first_record_;

  std::uint64_t viewed_offset_ = 0;
  std::string_view viewed_;
  std::uint64_t released_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace spillway::detail
