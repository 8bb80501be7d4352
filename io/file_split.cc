#include "file_split.h"

#include <algorithm>
#include <utility>

#include "pages.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kFirstPeekBytes = 4 * kKiB;

}  // namespace

FileSplit::FileSplit(const PlannedSplit& planned, std::span<const ListedFile> files,
                     std::shared_ptr<const InputFile> shared, const Framing& framing,
                     const SplitSettings& settings, ByteBuffer& scratch)
    : Split(planned.number),
      planned_(planned),
      files_(files.subspan(planned.first_file, planned.file_count)),
      shared_(std::move(shared)),
      framing_(framing),
      settings_(settings),
      scratch_(scratch) {}

bool FileSplit::NextBlock(Block& block) {
  while (position_ == end_) {
    if (file_) {
      file_->Release(released_, end_);
      file_->CheckUnchanged();
    }
    if (!OpenNextFile()) return false;
  }
  file_->CheckNoFault();
  if (const std::uint64_t behind = RoundDown(position_, kHugePageBytes); behind > released_) {
    file_->Release(std::exchange(released_, behind), behind);
  }
  block = {ViewWholeRecords(), file_->name(), position_};
  framing_.Inspect(block);
  position_ += block.bytes.size();
  return true;
}

void FileSplit::Rewind() {
  if (file_) file_->Release(released_, position_);
  file_ = nullptr;
  opened_files_ = position_ = end_ = 0;
}

void FileSplit::CheckUnchanged() const {
  if (file_) file_->CheckUnchanged();
}

bool FileSplit::OpenNextFile() {
  file_ = nullptr;
  if (opened_files_ == files_.size()) return false;
  const ListedFile& listed = files_[opened_files_++];
  file_ = shared_ ? shared_ : std::make_shared<InputFile>(listed, settings_.method);
  released_ = position_ = 0;
  end_ = file_->size();
  if (!shared_) return true;

  // A split in the middle of a long record finds no start of its own, and is empty.
  const auto begin =
      planned_.begin == 0 ? 0 : RecordAfter(planned_.begin, planned_.end - planned_.begin);
  const auto end = begin ? RecordAfter(planned_.end, settings_.max_record_bytes) : begin;
  released_ = position_ = begin.value_or(planned_.end);
  // With no end in reach, reading on finds the record that is too large, and names it.
  end_ = begin ? end.value_or(file_->size()) : position_;
  return true;
}

std::optional<std::uint64_t> FileSplit::RecordAfter(std::uint64_t offset,
                                                    std::uint64_t reach) const {
  reach += Framing::kMaxDelimiterBytes;
  for (std::uint64_t wanted = kFirstPeekBytes;; wanted *= 2) {
    const std::string_view bytes = file_->Copy(offset, std::min(wanted, reach), scratch_);
    if (const auto distance = framing_.NextRecord(bytes, offset)) {
      return std::min(offset + *distance, file_->size());
    }
    if (offset + bytes.size() == file_->size()) return file_->size();
    if (wanted >= reach) return std::nullopt;
  }
}

std::string_view FileSplit::ViewWholeRecords() const {
  const std::size_t most = settings_.max_record_bytes + Framing::kMaxDelimiterBytes;
  for (std::size_t wanted = settings_.block_bytes;; wanted *= 2) {
    const std::string_view bytes =
        file_->View(position_, std::min<std::uint64_t>({wanted, most, end_ - position_}), scratch_);
    if (position_ + bytes.size() == end_) return bytes;
    if (const std::size_t whole = framing_.WholeRecords(bytes); whole != 0) {
      return bytes.substr(0, whole);
    }
    file_->CheckUnchanged();
    if (wanted >= most) ThrowRecordTooLarge(file_->name(), position_, settings_.max_record_bytes);
  }
}

}  // namespace spillway::detail
