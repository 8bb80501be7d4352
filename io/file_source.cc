#include "file_source.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <spillway/error.h>

#include "file_split.h"
#include "input_file.h"
#include "listing.h"
#include "pages.h"
#include "stream_cutter.h"

namespace spillway::detail {
namespace {

// Opening a file costs about as much as mapping this many bytes.
constexpr std::uint64_t kBytesPerOpen = 4 * kKiB;
// However small the splits are asked to be, their list stays within a few megabytes.
constexpr std::uint64_t kMaxCuts = 100'000;

// One block of a stream, already in memory.
class StreamSplit final : public Split {
 public:
  StreamSplit(std::uint64_t number, std::string name, std::string_view bytes, std::uint64_t offset)
      : Split(number), name_(std::move(name)), block_{bytes, name_, offset} {}

  const Block& block() const { return block_; }

  bool NextBlock(Block& block) override {
    block = block_;
    return !std::exchange(handed_out_, true);
  }
  void Rewind() override { handed_out_ = false; }

 private:
  std::string name_;
  Block block_;
  bool handed_out_ = false;
};

class FileSource final : public SplitSource {
 public:
  FileSource(const Files& files, FramingPtr framing)
      : files_(ListFiles(files)), framing_(std::move(framing)) {}

  InputSize size() const override {
    InputSize size;
    for (const ListedFile& file : files_) {
      size.bytes += file.bytes;
      size.is_exact &= !file.is_stream;
    }
    return size;
  }

  std::uint64_t Plan(const SplitSettings& settings) override {
    settings_ = settings;
    const std::uint64_t most_cuts = std::min(kMaxCuts, settings.number_count / 2);
    settings_.split_bytes = std::max(settings.split_bytes, size().bytes / most_cuts + 1);
    for (std::size_t file = 0; file < files_.size(); ++file) PlanFile(file);

    // A stream's length is unknown, so each row of them gets an equal share of the spare numbers.
    const auto rows = std::ranges::count_if(plan_, [&](auto& split) { return IsStream(split); });
    numbers_per_row_ = (settings.number_count - plan_.size()) / std::max<std::size_t>(rows, 1);
    std::uint64_t number = settings.first_number;
    for (PlannedSplit& split : plan_) {
      split.number = number;
      number += IsStream(split) ? numbers_per_row_ : 1;
    }
    if (!settings.in_input_order) {
      // Streams count as empty, so they go last and keep their order.
      std::ranges::stable_sort(plan_, std::greater(),
                               [](auto& split) { return split.end - split.begin; });
    }
    return number - settings.first_number;
  }

  std::unique_ptr<Split> Next(ByteBuffer& scratch) override {
    for (; next_ < plan_.size(); ++next_) {
      const PlannedSplit& planned = plan_[next_];
      if (!IsStream(planned)) {
        ++next_;
        return std::make_unique<FileSplit>(planned, files_, SharedFile(planned), *framing_,
                                           settings_, scratch);
      }
      if (auto split = NextOfRow(planned, scratch)) return split;
    }
    shared_ = nullptr;
    return nullptr;
  }

 private:
  bool IsStream(const PlannedSplit& split) const {
    return files_[split.first_file].is_stream || !framing_->IsSplittable();
  }

  bool IsPartOfFile(const PlannedSplit& split) const {
    return files_[split.first_file].bytes > settings_.split_bytes;
  }

  void PlanFile(std::size_t file) {
    const std::uint64_t bytes = files_[file].bytes;
    PlannedSplit split{.first_file = file};
    if (IsStream(split) && !plan_.empty() && IsStream(plan_.back())) {
      ++plan_.back().file_count;
    } else if (IsStream(split)) {
      plan_.push_back(split);
    } else if (IsPartOfFile(split)) {
      for (; split.begin < bytes; split.begin = split.end) {
        split.end = std::min(bytes, split.begin + settings_.split_bytes);
        plan_.push_back(split);
      }
    } else if (HasRoomFor(bytes)) {
      ++plan_.back().file_count;
      plan_.back().end += bytes;
    } else {
      split.end = bytes;
      plan_.push_back(split);
    }
  }

  bool HasRoomFor(std::uint64_t bytes) const {
    if (plan_.empty() || IsStream(plan_.back()) || IsPartOfFile(plan_.back())) return false;
    return plan_.back().end + plan_.back().file_count * kBytesPerOpen + bytes <=
           settings_.split_bytes;
  }

  // A file's splits are handed out together, so one descriptor and one mapping serve them all.
  std::shared_ptr<const InputFile> SharedFile(const PlannedSplit& split) {
    if (!IsPartOfFile(split)) return nullptr;
    if (!shared_ || shared_index_ != split.first_file) {
      shared_ = std::make_shared<InputFile>(files_[split.first_file], settings_.method);
      shared_index_ = split.first_file;
    }
    return shared_;
  }

  // Streams that follow each other are planned as one row, and numbered as they are cut.
  std::unique_ptr<Split> NextOfRow(const PlannedSplit& row, ByteBuffer& scratch) {
    for (; row_files_ < row.file_count; ++row_files_, stream_.reset()) {
      const ListedFile& listed = files_[row.first_file + row_files_];
      if (!stream_) stream_.emplace(listed, *framing_, settings_);
      const std::optional<std::uint64_t> offset = stream_->Next(scratch);
      if (!offset) continue;
      if (row_splits_ == numbers_per_row_) {
        throw Error(ErrorCode::kLimit, listed.name() + " has too many splits; make them larger");
      }
      auto split = std::make_unique<StreamSplit>(row.number + row_splits_++, listed.name(),
                                                 scratch.view(), *offset);
      framing_->Inspect(split->block());
      return split;
    }
    row_files_ = row_splits_ = 0;
    return nullptr;
  }

  std::vector<ListedFile> files_;
  FramingPtr framing_;
  SplitSettings settings_;
  std::vector<PlannedSplit> plan_;
  std::uint64_t numbers_per_row_ = 0;

  std::size_t next_ = 0;
  std::shared_ptr<const InputFile> shared_;
  std::size_t shared_index_ = 0;
  std::optional<StreamCutter> stream_;
  std::size_t row_files_ = 0;
  std::uint64_t row_splits_ = 0;
};

}  // namespace

std::unique_ptr<SplitSource> MakeFileSource(const Files& files, FramingPtr framing) {
  return std::make_unique<FileSource>(files, std::move(framing));
}

}  // namespace spillway::detail
