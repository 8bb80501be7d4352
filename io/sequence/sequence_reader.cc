#include <array>
#include <vector>

#include <fmt/core.h>
#include <spillway/detail/record.h>
#include <spillway/detail/sequence_bytes.h>

#include "codecs/hadoop_decompress.h"
#include "files_state.h"
#include "printable.h"
#include "sequence/sequence_framing.h"

namespace spillway::detail {
namespace {

class SequenceReader {
 public:
  SequenceReader(const Block& block,
                 const std::function<void(std::span<const SequenceRecord>)>& visit)
      : block_(block),
        framing_(static_cast<const SequenceFileFraming&>(*block.framing)),
        layout_(framing_.layout()),
        visit_(visit) {}

  // The framing has inspected the sizes outside the compressed parts.
  void Read() {
    for (Deserializer from(block_.bytes);
         !from.rest().empty() && from.state() == Deserializer::State::kSound;) {
      offset_ = block_.offset + (block_.bytes.size() - from.rest().size());
      if (framing_.TakeSync(from)) continue;
      if (layout_.compression == SequenceCompression::kNone) {
        Add(RecordBytes::Take(from));
        continue;
      }
      if (layout_.compression == SequenceCompression::kBlock) {
        AddBlock(BlockBytes::Take(from));
      } else {
        const RecordBytes record = RecordBytes::Take(from);
        Add({record.key, Unpacked(record.value, columns_[0])});
      }
      Flush();
    }
    Flush();
  }

 private:
  [[noreturn]] void ThrowCorrupt() const {
    throw DamagedFile(
        fmt::format("{} is damaged: the record at byte {} is corrupt", block_.file, offset_));
  }

  std::string_view Unpacked(std::string_view compressed, ByteBuffer& space) const {
    space.Truncate(0);
    if (!Decompress(layout_.codec, compressed, block_.max_record_bytes, space)) ThrowCorrupt();
    if (space.size() > block_.max_record_bytes) {
      throw DamagedFile(fmt::format("what is compressed at byte {} of {} unpacks to more than the "
                                    "record size limit of {}",
                                    offset_, block_.file, PrintableSize(block_.max_record_bytes)),
                        ErrorCode::kLimit);
    }
    return space.view();
  }

  void AddBlock(const BlockBytes& block) {
    const auto column = [&](std::size_t index) {
      return Deserializer(Unpacked(block.columns[index], columns_[index]));
    };
    std::array readers = {column(0), column(1), column(2), column(3)};
    auto& [key_sizes, keys, value_sizes, values] = readers;
    const auto require_sound = [&](bool is_last) {
      for (const Deserializer& reader : readers) {
        if (reader.state() != Deserializer::State::kSound || (is_last && !reader.rest().empty()))
          ThrowCorrupt();
      }
    };
    for (std::int64_t count = 0; count < block.records; ++count) {
      const RecordBytes record{keys.Bytes(key_sizes.VLong()), values.Bytes(value_sizes.VLong())};
      require_sound(false);
      Add(record);
    }
    require_sound(true);
  }

  void Add(RecordBytes bytes) {
    const std::optional<Writable> key = Deserialized(layout_.key_type, bytes.key);
    const std::optional<Writable> value = Deserialized(layout_.value_type, bytes.value);
    if (!key || !value) ThrowCorrupt();
    batch_.push_back({*key, *value, offset_});
    if (batch_.size() == kBatchRecords) Flush();
  }

  void Flush() {
    visit_(batch_);
    batch_.clear();
  }

  const Block& block_;
  const SequenceFileFraming& framing_;
  const SequenceLayout& layout_;
  const std::function<void(std::span<const SequenceRecord>)>& visit_;
  std::uint64_t offset_ = 0;
  std::array<ByteBuffer, 4> columns_;
  std::vector<SequenceRecord> batch_;
};

}  // namespace

void ReadSequenceBlock(const Block& block,
                       const std::function<void(std::span<const SequenceRecord>)>& visit) {
  SequenceReader(block, visit).Read();
}

}  // namespace spillway::detail
