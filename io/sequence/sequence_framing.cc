#include "sequence/sequence_framing.h"

#include <memory>

#include <fmt/core.h>
#include <spillway/error.h>

#include "files_state.h"

namespace spillway::detail {
namespace {

using State = Deserializer::State;
using TypeTest = bool (*)(WritableType);

constexpr std::size_t kMaxShownNameBytes = 200;

class SequenceFormatFraming final : public Framing {
 public:
  SequenceFormatFraming(TypeTest takes_key, TypeTest takes_value)
      : takes_key_(takes_key), takes_value_(takes_value) {}

  std::size_t WholeRecords(std::string_view) const override { return 0; }
  bool IsSplittable() const override { return true; }
  bool IsBinary() const override { return true; }
  bool VariesByFile() const override { return true; }

  FramingPtr ForFile(const FileStart& start) const override {
    if (start.offset != 0 || !start.bytes.starts_with(SequenceLayout::kMagic)) {
      throw DamagedFile(start.name + " is not a SequenceFile of version 6");
    }
    Deserializer from(std::string_view(start.bytes).substr(SequenceLayout::kMagic.size()));
    const std::string_view key_class = from.Text();
    const std::string_view value_class = from.Text();
    const bool is_compressed = from.Fixed(1) != 0;
    const bool has_blocks = from.Fixed(1) != 0;
    const std::string_view codec_class = is_compressed ? from.Text() : "";
    for (auto texts = 2 * from.Fixed(4); texts > 0 && from.state() == State::kSound; --texts) {
      from.Text();  // Metadata.
    }
    const std::string_view marker = from.Bytes(SequenceLayout::kMarkerBytes);
    if (from.state() == State::kCutShort && !start.is_whole) return nullptr;
    if (from.state() != State::kSound || (has_blocks && !is_compressed)) {
      throw DamagedFile(start.name + " is damaged: its header is cut short or corrupt");
    }

    SequenceLayout layout{.key_type = TypeOf(start, "keys", key_class, takes_key_),
                          .value_type = TypeOf(start, "values", value_class, takes_value_),
                          .sync = std::string(SequenceLayout::kSyncEscape).append(marker)};
    if (is_compressed) {
      const std::optional<HadoopCodec> codec = FindHadoopCodec(codec_class);
      if (!codec) ThrowUnknown(start, "is compressed with", codec_class);
      layout.codec = *codec;
      layout.compression = has_blocks ? SequenceCompression::kBlock : SequenceCompression::kRecord;
    }
    return std::make_shared<SequenceFileFraming>(std::move(layout),
                                                 start.bytes.size() - from.rest().size());
  }

 private:
  [[noreturn]] static void ThrowUnknown(const FileStart& start, std::string_view relation,
                                        std::string_view class_name) {
    throw Error(ErrorCode::kUsage,
                fmt::format("{} {} the Java class {}, which Spillway does not have", start.name,
                            relation, class_name.substr(0, kMaxShownNameBytes)));
  }

  static WritableType TypeOf(const FileStart& start, std::string_view role,
                             std::string_view class_name, TypeTest takes) {
    const std::optional<WritableType> type = FindWritableType(class_name);
    if (!type) ThrowUnknown(start, fmt::format("has {} of", role), class_name);
    if (takes(*type)) return *type;
    throw Error(ErrorCode::kUsage, fmt::format("{} has {} of {}, which the job's type cannot hold",
                                               start.name, role, class_name));
  }

  TypeTest takes_key_;
  TypeTest takes_value_;
};

}  // namespace

FramingPtr SequenceFraming(TypeTest takes_key, TypeTest takes_value) {
  return std::make_shared<SequenceFormatFraming>(takes_key, takes_value);
}

// No size or count begins with the escape's first byte.
bool SequenceFileFraming::TakeSync(Deserializer& from) const {
  if (!from.rest().starts_with(SequenceLayout::kSyncEscape[0])) return false;
  if (from.Bytes(std::ssize(layout_.sync)) != layout_.sync) from.MarkMalformed();
  return true;
}

std::pair<std::size_t, State> SequenceFileFraming::Walk(std::string_view bytes) const {
  Deserializer from(bytes);
  while (!from.rest().empty()) {
    const std::size_t whole = bytes.size() - from.rest().size();
    if (TakeSync(from)) {
    } else if (layout_.compression == SequenceCompression::kBlock) {
      BlockBytes::Take(from);
    } else {
      RecordBytes::Take(from);
    }
    if (from.state() != State::kSound) return {whole, from.state()};
  }
  return {bytes.size(), State::kSound};
}

// What is malformed is passed on, for Inspect to report.
std::size_t SequenceFileFraming::WholeRecords(std::string_view bytes) const {
  const auto [whole, state] = Walk(bytes);
  return whole == 0 && state == State::kMalformed ? bytes.size() : whole;
}

std::optional<std::size_t> SequenceFileFraming::NextRecord(std::string_view bytes,
                                                           std::uint64_t) const {
  const std::size_t sync = bytes.find(layout_.sync);
  return sync == bytes.npos ? std::nullopt : std::optional(sync + layout_.sync.size());
}

void SequenceFileFraming::Inspect(const Block& block) const {
  const auto [whole, state] = Walk(block.bytes);
  if (state == State::kSound) return;
  throw DamagedFile(fmt::format("{} is damaged: the record at byte {} is {}", block.file,
                                block.offset + whole,
                                state == State::kCutShort ? "cut short" : "corrupt"));
}

}  // namespace spillway::detail
