// SequenceFiles, and Hadoop's codecs.
#include <new>
#include <string>

#include <spillway/detail/sequence_bytes.h>

#include "codecs/hadoop_decompress.h"
#include "reading.h"
#include "sequence/serialized.h"
#include "targets.h"

namespace spillway::fuzz {
namespace {

constexpr std::size_t kMostBytes = 100'000;
constexpr std::size_t kCodecs = 6;

std::string Serialized(const Writable& value) {
  ByteBuffer bytes;
  detail::AppendSerialized(bytes, value);
  return std::string(bytes.view());
}

// Returns whether the file is sound.
bool ReadSequenceFile(const MemoryFile& file, Cuts cuts, Strings& records) {
  const auto takes_any = [](WritableType) { return true; };
  const auto add = [&](std::span<const detail::SequenceRecord> batch) {
    for (const auto& [key, value, offset] : batch) {
      records.push_back(std::to_string(offset) + Serialized(key) + Serialized(value));
    }
  };
  return Refusal([&] {
           ForEachBlock(file.path(), detail::SequenceFraming(takes_any, takes_any), cuts,
                        [&](Block block) {
                          block.max_record_bytes = kMostBytes;
                          detail::ReadSequenceBlock(block, add);
                        });
         })
      .empty();
}

// A copy of the sync within a record makes the cuts matter, but then one of them must fail.
void CheckSequenceFile(std::string_view input) {
  const MemoryFile file(input);
  Strings whole, in_pieces;
  if (ReadSequenceFile(file, {}, whole) &&
      ReadSequenceFile(file, Cuts::Fine(input.size()), in_pieces)) {
    RequireSame(in_pieces, whole, "splits and blocks hold the records that one scan finds");
  }
}

Strings SequenceSeeds() {
  using enum SequenceCompression;
  Strings seeds;
  for (std::size_t index = 0; index < 2 * kCodecs; ++index) {
    const detail::SequenceWriter writer(
        {static_cast<WritableType>(index),
         index % 2 == 0 ? WritableType::kText : WritableType::kBytes,
         index < kCodecs  ? kNone
         : index % 2 == 0 ? kRecord
                          : kBlock,
         static_cast<HadoopCodec>(index % kCodecs)});
    ByteBuffer records, file;
    for (const std::int64_t number : {1, -120}) {
      detail::SequenceWriter::Append({writer.layout().key_type, number, 0.5, "key"},
                                     {writer.layout().value_type, 0, 0, "one value, one value"},
                                     records);
    }
    file.Append(writer.header());
    writer.Pack(records.view(), file);
    writer.Pack(records.view(), file);
    // The marker is random.
    std::string seed(file.view());
    const std::string marker = writer.layout().sync.substr(4);
    for (std::size_t at = 0; (at = seed.find(marker)) != seed.npos;)
      seed.replace(at, marker.size(), marker.size(), 'm');
    seeds.push_back(seed);
  }
  return seeds;
}

// The first byte is the codec.
void CheckCodec(std::string_view input) {
  const auto codec = static_cast<HadoopCodec>(TakeByte(input) % kCodecs);
  ByteBuffer text, packed, again;
  if (!detail::Decompress(codec, input, kMostBytes, text) || text.size() > kMostBytes) return;
  packed.Append(input);
  Compress(codec, text.view(), packed);
  Require(detail::Decompress(codec, packed.view(), 2 * kMostBytes, again) &&
              again.view() == std::string(text.view()).append(text.view()),
          "members follow one another, and ours read back");
}

Strings CodecSeeds() {
  Strings seeds;
  for (std::size_t codec = 0; codec < kCodecs; ++codec) {
    ByteBuffer seed;
    seed.Append(static_cast<char>(codec));
    Compress(static_cast<HadoopCodec>(codec), "one line\nand one line more\n", seed);
    seeds.emplace_back(seed.view());
  }
  return seeds;
}

// A zstd window may be of gigabytes, though only what is unpacked touches it.
template <auto kCheck>
void UnlessOutOfMemory(std::string_view input) {
  try {
    kCheck(input);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

Checks HadoopChecks() {
  return {{UnlessOutOfMemory<CheckSequenceFile>, SequenceSeeds()},
          {UnlessOutOfMemory<CheckCodec>, CodecSeeds()}};
}

}  // namespace spillway::fuzz
