#include "run_writer.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace spillway::detail {
namespace {

// Index entries are at least this many times their own key apart, so long keys cost little.
constexpr std::size_t kMinDataPerKeyByte = 32;
constexpr std::size_t kMaxFirstKeyBytes = kKiB;
constexpr std::size_t kUsualFieldBytes = kKiB - 1;
constexpr std::size_t kUsualRecordBytes = kLongHeaderBytes + 2 * kKiB + sizeof(std::uint64_t);
// A write that begins and ends at multiples of this needs fewer and larger pages in the page cache,
// and takes a fifth less time.
constexpr std::size_t kWriteAlignmentBytes = 64 * kKiB;

}  // namespace

RunWriter::RunWriter(const RunFormat& format, SpillFiles& files, std::size_t writer)
    : format_(format), files_(files), writer_(writer), codec_(format.codec) {}

std::size_t RunWriter::MemoryFor(std::size_t stored_bytes, std::size_t records,
                                 std::size_t partitions) const {
  const std::size_t bytes = stored_bytes + records * format_.order_bytes();
  const std::size_t blocks = std::min(records, bytes / format_.block_bytes + partitions);
  return bytes + blocks * sizeof(BlockHeader);
}

void RunWriter::Begin(Pages memory, std::uint64_t index_spacing_bytes) {
  run_ = SortedRun();
  in_memory_ = memory.data() != nullptr;
  run_.memory = std::move(memory);
  index_spacing_bytes_ = index_spacing_bytes;
  last_indexed_ = block_begin_ = end_ = 0;
  if (!in_memory_ && disk_buffer_.data() == nullptr) {
    disk_buffer_ = Pages(kDiskBufferBytes + 2 * format_.block_bytes);
  }
}

void RunWriter::Append(std::uint32_t partition, std::span<const Record> records) {
  if (partition != partition_) CloseBlock();
  run_.records += records.size();
  const std::size_t order_bytes = format_.order_bytes();
  for (const Record* record = records.data(); record != records.data() + records.size();) {
    if (block_begin_ == end_) OpenBlock(partition, *record);
    Grow(StoredBytes(*record) + order_bytes);

    char* const base = buffer().data();
    const char* const full = base + block_begin_ + sizeof(BlockHeader) + format_.block_bytes;
    // A block ends where it is full, and this loop also where a usual record might not fit.
    const std::size_t sure_bytes = buffer().size() - std::min(buffer().size(), kUsualRecordBytes);
    const char* const stop = std::min<const char*>(full, base + sure_bytes);
    char* to = base + end_;
    do {
      const std::uint64_t order = record->order();
      to = WriteRecord(to, *record);
      Store(to, order);
      to += order_bytes;
    } while (++record != records.data() + records.size() && to < stop &&
             (record->key_bytes | record->value_bytes) <= kUsualFieldBytes);
    end_ = static_cast<std::size_t>(to - base);
    if (to >= full) CloseBlock();
  }
}

SortedRun RunWriter::Finish() {
  CloseBlock();
  if (in_memory_) {
    run_.bytes = end_;
    run_.memory.Shrink(end_);
  } else {
    Flush(1);
    // Only a very large record makes it this big.
    if (disk_buffer_.size() > 4 * kDiskBufferBytes) disk_buffer_ = Pages();
    if (compressed_.capacity() > kDiskBufferBytes) compressed_ = ByteBuffer();
  }
  run_.index.Thin(0);
  return std::move(run_);
}

void RunWriter::OpenBlock(std::uint32_t partition, const Record& first) {
  const std::uint64_t offset = run_.bytes + end_;
  Record key = first;
  // One column more than it shares with the key before it sets this key apart from that one.
  if (format_.can_shorten_keys && offset != 0 && first.shared() < kMaxSharedColumns) {
    key.key_bytes = std::min<std::uint32_t>(key.key_bytes, (first.shared() + 1) * kColumnBytes);
  }
  const std::uint64_t spacing =
      std::max<std::uint64_t>(index_spacing_bytes_, key.key_bytes * kMinDataPerKeyByte);
  if (offset == 0 ? key.key_bytes <= kMaxFirstKeyBytes : offset - last_indexed_ >= spacing) {
    run_.index.Add({partition, key, offset});
    last_indexed_ = offset;
  }
  Grow(sizeof(BlockHeader));
  partition_ = partition;
  end_ += sizeof(BlockHeader);
}

void RunWriter::CloseBlock() {
  if (block_begin_ == end_) return;
  char* const block = buffer().data() + block_begin_;
  char* const payload = block + sizeof(BlockHeader);
  const std::size_t raw_bytes = end_ - block_begin_ - sizeof(BlockHeader);
  std::size_t stored_bytes = raw_bytes;
  if (!in_memory_ && codec_.enabled()) {
    char* const to = compressed_.Reserve(raw_bytes);
    if (const std::size_t bytes = codec_.Compress({payload, raw_bytes}, {to, raw_bytes - 1})) {
      Copy(payload, {to, stored_bytes = bytes});
    }
  }
  Store(block, BlockHeader{0, static_cast<std::uint32_t>(stored_bytes),
                           static_cast<std::uint32_t>(raw_bytes), partition_});
  if (!in_memory_) Store(block, BlockChecksum({block, payload + stored_bytes}));

  run_.raw_bytes += sizeof(BlockHeader) + raw_bytes;
  run_.largest_block_bytes = std::max(run_.largest_block_bytes, sizeof(BlockHeader) + raw_bytes);
  block_begin_ = end_ = block_begin_ + sizeof(BlockHeader) + stored_bytes;
  if (!in_memory_ && end_ >= kDiskBufferBytes) Flush(kWriteAlignmentBytes);
}

void RunWriter::Grow(std::size_t bytes) {
  if (end_ + bytes <= buffer().size()) return;
  Pages larger(end_ + std::max(bytes, end_ / 2));
  Copy(larger.data(), {buffer().data(), end_});
  buffer() = std::move(larger);
}

void RunWriter::Flush(std::size_t alignment_bytes) {
  if (end_ == 0) return;
  const Extent extent = files_.Append(writer_, {disk_buffer_.data(), end_}, alignment_bytes);
  run_.AddExtent(extent);
  block_begin_ = end_ -= extent.bytes;
  std::memmove(disk_buffer_.data(), disk_buffer_.data() + extent.bytes, end_);
}

}  // namespace spillway::detail
