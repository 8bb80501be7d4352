// The input and output formats that Hadoop's class names stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/sequence_file.h>
#include <spillway/spillway.h>

#include "hadoop_flags.h"
#include "job_conf.h"
#include "stage.h"

namespace spillway::jobs::streaming {

// Gives keys and values as text.
class InputFormat {
 public:
  using Record = TextPair;

  // Throws Error(kUsage) for a class that is not known. Without `gives_offsets`, a line's key is
  // empty.
  InputFormat(const HadoopFlags& flags, const JobConf& conf, bool gives_offsets);

  bool shares_splits() const { return shares_splits_; }
  FramingPtr framing() const;

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    ByteBuffer text;
    const auto map_line = [&](std::string_view line, std::uint64_t offset) {
      text.Truncate(0);
      if (gives_offsets_) AppendText(text, offset);
      map(Record(text.view(), line), offset);
    };
    const auto map_writables = [&](const Sequence::Record& record, std::uint64_t offset) {
      text.Truncate(0);
      AppendToString(text, record.first);
      const std::size_t key_bytes = text.size();
      AppendToString(text, record.second);
      map(Record(text.view().substr(0, key_bytes), text.view().substr(key_bytes)), offset);
    };
    switch (kind_) {
      case Kind::kLines:
        return lines_.Parse(block, map_line);
      case Kind::kDelimited:
        return delimited_.Parse(block, map_line);
      case Kind::kKeyValue:
        return key_value_.Parse(block, map);
      case Kind::kSequence:
        return Sequence().Parse(block, map_writables);
    }
  }

 private:
  enum class Kind : std::uint8_t { kLines, kDelimited, kKeyValue, kSequence };
  using Sequence = SequenceInputFormat<Writable, Writable>;

  void AppendToString(ByteBuffer& out, const Writable& value) const;

  Kind kind_ = Kind::kLines;
  bool gives_offsets_;
  bool shares_splits_ = false;
  bool gives_raw_bytes_ = false;
  LineFormat lines_;
  DelimitedFormat delimited_;
  KeyValueFormat key_value_;
};

class OutputFormat {
 public:
  // Throws Error(kUsage) for a class that is not known.
  OutputFormat(const HadoopFlags& flags, const JobConf& conf, TextFormat text = {},
               bool has_values = true);

  std::string extension() const;

  std::string header() const;
  void operator()(std::string_view key, std::string_view value, ByteBuffer& out) const {
    if (sequence_) return (*sequence_)(key, value, out);
    has_values_ ? text_(key, value, out) : text_(key, Nothing(), out);
  }
  void Pack(std::string_view records, ByteBuffer& out) const;

 private:
  TextFormat text_;
  bool has_values_;
  std::optional<HadoopCodec> codec_;  // For text.
  std::optional<SequenceOutputFormat<std::string_view, std::string_view>> sequence_;
};

}  // namespace spillway::jobs::streaming
