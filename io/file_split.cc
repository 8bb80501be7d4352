#include "file_split.h"

#include <utility>

namespace spillway::detail {

FileSplit::FileSplit(std::uint64_t number, std::span<const ListedFile> files,
                     const ReadContext& context, ByteBuffer& scratch)
    : Split(number), files_(files), context_(context), scratch_(scratch) {}

FileSplit::FileSplit(std::uint64_t number, std::shared_ptr<SharedFile> file, const FilePart& part,
                     const ReadContext& context, ByteBuffer& scratch)
    : FileSplit(number, {&file->listed(), 1}, context, scratch) {
  part_ = part;
  file_ = std::move(file);
}

bool FileSplit::NextBlock(Block& block) {
  for (; current_ < files_.size(); ++current_) {
    bool has_block = false;
    const bool is_sound = context_.Survives(files_[current_], [&] {
      if (!std::exchange(is_open_, true)) OpenCurrent();
      has_block = NextOfCurrent(block);
    });
    if (has_block) {
      if (files_[current_].range_to_read().is_sample) ++current_;
      return true;
    }
    // Later parts may be waiting to hear from this one.
    if (!is_sound && part_) file_->quotes().Publish(part_->index, kLosesQuotes);
    CloseCurrent();
  }
  return false;
}

void FileSplit::OpenCurrent() {
  const ListedFile& listed = files_[current_];
  if (!part_) file_ = std::make_shared<SharedFile>(listed, context_);
  file_->Open();
  const FilePart part = part_.value_or(FilePart{.end = listed.bytes});
  if (file_->is_compressed()) {
    if (part.begin == 0) cutter_.emplace(listed, context_, file_->file());
  } else if (file_->layout().framing) {
    reader_.emplace(*file_, part, context_, scratch_);
  }
}

bool FileSplit::NextOfCurrent(Block& block) {
  if (reader_ && reader_->NextBlock(block)) {
    stored_bytes_ = block.bytes.size();
    return true;
  }
  const std::optional<StreamCutter::Cut> cut = cutter_ ? cutter_->Next(scratch_) : std::nullopt;
  if (!cut) return false;
  block = cut->Inspected(scratch_.view(), file_->file()->name());
  stored_bytes_ = cut->stored_bytes;
  return true;
}

void FileSplit::CloseCurrent() {
  reader_.reset();
  cutter_.reset();
  if (!part_) file_ = nullptr;
  is_open_ = false;
}

void FileSplit::Rewind() {
  CloseCurrent();
  current_ = 0;
}

void FileSplit::CheckUnchanged() const {
  // Otherwise each block was checked before the mapper saw it.
  if (reader_ && !context_.files.on_damaged) file_->file()->CheckUnchanged();
}

}  // namespace spillway::detail
