#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/framing.h>

#include "input_file.h"
#include "listing.h"
#include "split.h"

namespace spillway::detail {

// A split as plain data: bytes [begin, end) of one file, or several whole small files. It owns the
// records that follow a delimiter which begins in that range.
struct PlannedSplit {
  std::uint64_t number = 0;
  std::size_t first_file = 0;
  std::size_t file_count = 1;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;  // For several files, their total size.
};

// Reads a planned split of regular files. Everything passed in must outlive it.
class FileSplit final : public Split {
 public:
  // `shared` is the open file if this is one of its several splits, and otherwise null.
  FileSplit(const PlannedSplit& planned, std::span<const ListedFile> files,
            std::shared_ptr<const InputFile> shared, const Framing& framing,
            const SplitSettings& settings, ByteBuffer& scratch);

  bool NextBlock(Block& block) override;
  void Rewind() override;
  void CheckUnchanged() const override;

 private:
  bool OpenNextFile();
  // Where the first record after `offset` begins; nothing if that is more than `reach` away.
  std::optional<std::uint64_t> RecordAfter(std::uint64_t offset, std::uint64_t reach) const;
  std::string_view ViewWholeRecords() const;

  PlannedSplit planned_;
  std::span<const ListedFile> files_;
  std::shared_ptr<const InputFile> shared_;
  const Framing& framing_;
  const SplitSettings& settings_;
  ByteBuffer& scratch_;

  std::size_t opened_files_ = 0;
  std::shared_ptr<const InputFile> file_;
  std::uint64_t released_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace spillway::detail
