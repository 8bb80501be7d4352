#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/records.h>
#include <spillway/scratch_file.h>
#include <spillway/types.h>

#include "record_file.h"
#include "tallying.h"

namespace spillway::records {

// Accounts for every record. Blocks are read in any order, so a reject knows only its line within
// its block until all have been counted. A block that is read again replaces its entries. Any
// thread may use this.
class Ledger {
 public:
  struct BlockId {
    std::uint64_t file_number, offset;
    SPILLWAY_FIELDS(file_number, offset)
    auto operator<=>(const BlockId&) const = default;
  };

  // `rejects` may be null.
  Ledger(SinkPtr rejects, const std::string& temp_dir);

  // If not, only the first few of a block are needed, and not their text.
  bool keeps_rejects() const { return rejects_ != nullptr; }

  static void AppendReject(ByteBuffer& entries, std::uint64_t line_in_block,
                           std::string_view reason, std::string_view text);
  // `sequence` numbers a block's calls.
  void AddRejects(BlockId block, std::size_t sequence, std::string_view entries);
  void AddFatal(BlockId block, std::uint64_t line_in_block, std::string reason);
  void AddBlock(const RecordFile& file, std::uint64_t offset, std::uint64_t line_ends,
                const RecordCounts& counts);

  // As in Tallying.
  void Export(const detail::Tallying::Write& write) const;
  void Import(const detail::Tallying::ReadNext& read);

  // Writes out the rejects. Throws Error for the first fatal one.
  RecordCounts Close();

 private:
  struct Tally {
    std::uint64_t line_ends;
    RecordCounts counts;
    std::uint64_t first_line = 0;
    SPILLWAY_FIELDS(line_ends, counts.used, counts.filtered, counts.blank, counts.rejected)
  };
  struct File {
    std::string name;
    std::uint64_t header_lines;
    SPILLWAY_FIELDS(name, header_lines)
  };
  struct Piece {
    std::string entries;  // Unless they are in the scratch file.
    ScratchFile::Piece kept = {};
  };
  struct Fatal {
    BlockId block;
    std::uint64_t line_in_block;
    std::string reason;
    SPILLWAY_FIELDS(block, line_in_block, reason)
  };
  struct Exported;

  std::string EntriesOf(const Piece& piece) const;
  std::string Describe(BlockId block, std::uint64_t line_in_block, std::string_view reason) const;

  SinkPtr rejects_;
  ScratchFile scratch_;
  std::mutex mutex_;
  std::map<std::uint64_t, File> files_;
  std::map<BlockId, Tally> blocks_;
  std::map<std::pair<BlockId, std::size_t>, Piece> pieces_;
  std::optional<Fatal> fatal_;
};

}  // namespace spillway::records
