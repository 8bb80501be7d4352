#include <array>
#include <random>
#include <utility>

#include <spillway/detail/sequence_bytes.h>

#include "sequence/record_bytes.h"
#include "sequence/serialized.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kSyncSpacingBytes = 100 << 10;

}  // namespace

// With a fixed marker, a SequenceFile that is stored in another would be taken for part of it.
SequenceWriter::SequenceWriter(SequenceLayout layout) : layout_(std::move(layout)) {
  std::random_device random;
  layout_.sync = SequenceLayout::kSyncEscape;
  for (int byte = 0; byte < SequenceLayout::kMarkerBytes; ++byte) {
    layout_.sync += static_cast<char>(random());
  }
}

std::string SequenceWriter::header() const {
  const bool is_compressed = layout_.compression != SequenceCompression::kNone;
  ByteBuffer out;
  out.Append(SequenceLayout::kMagic);
  AppendWithLength(out, ClassName(layout_.key_type));
  AppendWithLength(out, ClassName(layout_.value_type));
  out.Append(static_cast<char>(is_compressed));
  out.Append(static_cast<char>(layout_.compression == SequenceCompression::kBlock));
  if (is_compressed) AppendWithLength(out, ClassName(layout_.codec));
  AppendFixed(out, 0, 4);  // No metadata.
  out.Append(std::string_view(layout_.sync).substr(SequenceLayout::kSyncEscape.size()));
  return std::string(out.view());
}

void SequenceWriter::Append(const Writable& key, const Writable& value, ByteBuffer& out) {
  thread_local ByteBuffer both;
  both.Truncate(0);
  AppendSerialized(both, key);
  const std::size_t key_bytes = both.size();
  AppendSerialized(both, value);
  RecordBytes{both.view().substr(0, key_bytes), both.view().substr(key_bytes)}.AppendTo(out);
}

// A record follows every sync, as Hadoop takes two syncs in a row for the end of the file.
void SequenceWriter::Pack(std::string_view records, ByteBuffer& out) const {
  if (layout_.compression == SequenceCompression::kBlock) return PackBlock(records, out);
  ByteBuffer compressed;
  std::size_t next_sync = 0;
  for (Deserializer from(records); !from.rest().empty();) {
    if (out.size() >= next_sync) {
      out.Append(layout_.sync);
      next_sync = out.size() + kSyncSpacingBytes;
    }
    RecordBytes record = RecordBytes::Take(from);
    if (layout_.compression == SequenceCompression::kRecord) {
      compressed.Truncate(0);
      Compress(layout_.codec, record.value, compressed);
      record.value = compressed.view();
    }
    record.AppendTo(out);
  }
}

void SequenceWriter::PackBlock(std::string_view records, ByteBuffer& out) const {
  std::array<ByteBuffer, 4> columns;
  auto& [key_sizes, keys, value_sizes, values] = columns;
  std::int64_t count = 0;
  for (Deserializer from(records); !from.rest().empty(); ++count) {
    const RecordBytes record = RecordBytes::Take(from);
    AppendVLong(key_sizes, std::ssize(record.key));
    keys.Append(record.key);
    AppendVLong(value_sizes, std::ssize(record.value));
    values.Append(record.value);
  }
  out.Append(layout_.sync);
  AppendVLong(out, count);
  ByteBuffer compressed;
  for (const ByteBuffer& column : columns) {
    compressed.Truncate(0);
    Compress(layout_.codec, column.view(), compressed);
    AppendWithLength(out, compressed.view());
  }
}

}  // namespace spillway::detail
