#include "task_output.h"

#include <utility>

#include "pages.h"

namespace spillway::detail {
namespace {

// Large enough to make system calls cheap, and still in the L2 cache when it is written.
constexpr std::size_t kPieceBytes = 512 * kKiB;
constexpr std::size_t kFullSizeBytes = kPieceBytes + 96 * kKiB;
constexpr std::size_t kSmallOutputBytes = 32 * kKiB;

}  // namespace

TaskOutput::TaskOutput(JobState& job, const OutputOps& output, OrderedWriter& writer,
                       const Turn& turn, std::size_t slot, ByteBuffer& buffer)
    : output_(output), writer_(writer), turn_(turn), buffer_(buffer) {
  buffer_.Truncate(0);
  if (job.plan.isolates_tasks) held_.emplace(job.session, slot);
}

void TaskOutput::Write(std::span<const Record> records) {
  // Output that is not tiny goes straight to a buffer of full size.
  if (bytes_ + buffer_.size() >= kSmallOutputBytes && buffer_.capacity() < kFullSizeBytes) {
    buffer_.Reserve(kFullSizeBytes - buffer_.size());
  }
  output_.format(records, buffer_);
  if (buffer_.size() >= kPieceBytes) Pass("", buffer_);
}

std::function<std::size_t(std::string_view)> TaskOutput::PackedWriter() {
  return [this](std::string_view packed) {
    return ForEachBatch(packed, [&](std::span<const Record> batch) { Write(batch); });
  };
}

std::function<void(std::string_view, ByteBuffer&)> TaskOutput::NamedWriter() {
  if (!output_.sink->KeepsPartsApart()) return nullptr;
  return [this](std::string_view name, ByteBuffer& bytes) { Pass(name, bytes); };
}

void TaskOutput::Pass(std::string_view name, ByteBuffer& bytes) {
  if (output_.pack && name.empty() && bytes.size() != 0) {
    packed_.Truncate(0);
    output_.pack(bytes.view(), packed_);
    std::swap(bytes, packed_);
  }
  bytes_ += bytes.size();
  if (!held_) return writer_.Write(turn_, name, bytes);
  if (bytes.size() != 0) held_->Append(name, held_->Store(bytes.view()));
  bytes.Truncate(0);
}

std::uint64_t TaskOutput::Commit() {
  Pass("", buffer_);
  ByteBuffer scratch;
  for (std::size_t piece = 0; held_ && piece < held_->size(); ++piece) {
    buffer_.Append(held_->Read(piece, scratch));
    writer_.Write(turn_, held_->name(piece), buffer_);
  }
  writer_.Finish(turn_);
  return bytes_;
}

}  // namespace spillway::detail
