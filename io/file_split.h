#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <spillway/byte_buffer.h>
#include <spillway/framing.h>

#include "listing.h"
#include "part_reader.h"
#include "read_context.h"
#include "shared_file.h"
#include "split.h"
#include "stream_cutter.h"

namespace spillway::detail {

// A split of regular files, which its own task opens and reads. What the arguments refer to must
// outlive it.
class FileSplit final : public Split {
 public:
  // Several whole files. Any that turn out to be compressed are decoded by this task.
  FileSplit(std::uint64_t number, std::span<const ListedFile> files, const ReadContext& context,
            ByteBuffer& scratch);
  // One part of a file.
  FileSplit(std::uint64_t number, std::shared_ptr<SharedFile> file, const FilePart& part,
            const ReadContext& context, ByteBuffer& scratch);

  bool NextBlock(Block& block) override;
  std::uint64_t InputBytes(const Block&) const override { return stored_bytes_; }
  void Rewind() override;
  void CheckUnchanged() const override;

 private:
  void OpenCurrent();
  bool NextOfCurrent(Block& block);
  void CloseCurrent();

  std::span<const ListedFile> files_;
  std::optional<FilePart> part_;
  const ReadContext& context_;
  ByteBuffer& scratch_;

  std::size_t current_ = 0;
  std::shared_ptr<SharedFile> file_;
  bool is_open_ = false;
  // At most one of these reads the current file.
  std::optional<PartReader> reader_;
  std::optional<StreamCutter> cutter_;
  std::uint64_t stored_bytes_ = 0;  // Of the last block.
};

}  // namespace spillway::detail
