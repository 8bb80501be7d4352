// The part of spillway/sequence_file.h that does not depend on a job's types.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/framing.h>
#include <spillway/hadoop_codec.h>
#include <spillway/writable.h>

namespace spillway {

enum class SequenceCompression : std::uint8_t { kNone, kRecord, kBlock };

namespace detail {

// What a file's header says.
struct SequenceLayout {
  static constexpr std::string_view kMagic = "SEQ\x06";
  static constexpr int kMarkerBytes = 16;
  static constexpr std::string_view kSyncEscape = "\xFF\xFF\xFF\xFF";

  WritableType key_type = WritableType::kNull;
  WritableType value_type = WritableType::kNull;
  SequenceCompression compression = SequenceCompression::kNone;
  HadoopCodec codec = HadoopCodec::kDeflate;
  std::string sync = {};  // The escape and the file's marker.
};

struct SequenceRecord {
  Writable key;
  Writable value;
  std::uint64_t offset = 0;  // In a compressed block, that of the block.
};

// Refuses files whose keys or values fail these tests.
FramingPtr SequenceFraming(bool (*takes_key)(WritableType), bool (*takes_value)(WritableType));

// For a block of that framing. The records last for one call of `visit`.
void ReadSequenceBlock(const Block& block,
                       const std::function<void(std::span<const SequenceRecord>)>& visit);

// Any threads may use it at once.
class SequenceWriter {
 public:
  // The layout's sync is made here.
  explicit SequenceWriter(SequenceLayout layout);

  const SequenceLayout& layout() const { return layout_; }
  std::string header() const;
  // Appends a record as an uncompressed file has it.
  static void Append(const Writable& key, const Writable& value, ByteBuffer& out);
  // Gives such records their syncs and compression.
  void Pack(std::string_view records, ByteBuffer& out) const;

 private:
  void PackBlock(std::string_view records, ByteBuffer& out) const;

  SequenceLayout layout_;
};

}  // namespace detail
}  // namespace spillway
