#include "formats.h"

#include <utility>

#include <fmt/core.h>
#include <spillway/hadoop_codec.h>

#include "java_classes.h"

namespace spillway::jobs::streaming {
namespace {

std::optional<HadoopCodec> OutputCodec(const JobConf& conf) {
  if (!conf.Boolean("mapreduce.output.fileoutputformat.compress", false)) return std::nullopt;
  const std::string name = conf.Word("mapreduce.output.fileoutputformat.compress.codec",
                                     ClassName(HadoopCodec::kDeflate));
  const std::optional<HadoopCodec> codec =
      FindHadoopCodec(!name.contains('.') ? "org.apache.hadoop.io.compress." + name : name);
  if (!codec) RefuseClass("codec", name);
  return codec;
}

SequenceCompression CompressionType(const JobConf& conf) {
  const std::string type = conf.Word("mapreduce.output.fileoutputformat.compress.type", "RECORD");
  if (type == "NONE") return SequenceCompression::kNone;
  if (type == "RECORD") return SequenceCompression::kRecord;
  if (type == "BLOCK") return SequenceCompression::kBlock;
  ThrowUsage(fmt::format("the type of compression is NONE, RECORD or BLOCK, not \"{}\"", type));
}

}  // namespace

InputFormat::InputFormat(const HadoopFlags& flags, const JobConf& conf, bool gives_offsets)
    : gives_offsets_(gives_offsets) {
  const std::string& name = flags.input_format;
  shares_splits_ =
      IsClass(name, "CombineTextInputFormat") || IsClass(name, "CombineSequenceFileInputFormat");
  if (name.empty() || IsClass(name, "TextInputFormat") || IsClass(name, "CombineTextInputFormat")) {
    delimited_.delimiter = conf.Text("textinputformat.record.delimiter");
    if (!delimited_.delimiter.empty()) kind_ = Kind::kDelimited;
  } else if (IsClass(name, "NLineInputFormat")) {
    lines_.lines_per_split =
        static_cast<std::size_t>(conf.Whole("mapreduce.input.lineinputformat.linespermap", 1, 1));
  } else if (IsClass(name, "KeyValueTextInputFormat")) {
    kind_ = Kind::kKeyValue;
    key_value_.separator =
        conf.Text("mapreduce.input.keyvaluelinerecordreader.key.value.separator").append("\t")[0];
  } else if (IsClass(name, "SequenceFileInputFormat") ||
             IsClass(name, "SequenceFileAsTextInputFormat") || shares_splits_) {
    kind_ = Kind::kSequence;
    gives_raw_bytes_ = !IsClass(name, "SequenceFileAsTextInputFormat");
  } else {
    RefuseClass("input format", name);
  }
}

FramingPtr InputFormat::framing() const {
  if (kind_ == Kind::kSequence) return Sequence::framing();
  return kind_ == Kind::kDelimited ? delimited_.framing() : lines_.framing();
}

// Streaming writes a BytesWritable as it is, unless the format has already made text of it.
void InputFormat::AppendToString(ByteBuffer& out, const Writable& value) const {
  if (value.type == WritableType::kNull) return out.Append("(null)");
  if (gives_raw_bytes_ && HasBytes(value.type)) return out.Append(value.bytes);
  AppendWritableText(out, value);
}

OutputFormat::OutputFormat(const HadoopFlags& flags, const JobConf& conf, TextFormat text,
                           bool has_values)
    : text_(std::move(text)), has_values_(has_values), codec_(OutputCodec(conf)) {
  const std::string& name = flags.output_format;
  if (name.empty() || IsClass(name, "TextOutputFormat")) return;
  if (!IsClass(name, "SequenceFileOutputFormat")) RefuseClass("output format", name);
  sequence_.emplace(decltype(sequence_)::value_type::Layout{
      .compression = codec_ ? CompressionType(conf) : SequenceCompression::kNone,
      .codec = codec_.value_or(HadoopCodec::kDeflate)});
  codec_.reset();
}

std::string OutputFormat::extension() const {
  return std::string(codec_ ? Extension(*codec_) : "");
}

// A compressed file without a member is not valid.
std::string OutputFormat::header() const {
  if (sequence_) return sequence_->header();
  ByteBuffer nothing;
  Pack("", nothing);
  return std::string(nothing.view());
}

void OutputFormat::Pack(std::string_view records, ByteBuffer& out) const {
  if (sequence_) return sequence_->Pack(records, out);
  codec_ ? Compress(*codec_, records, out) : out.Append(records);
}

}  // namespace spillway::jobs::streaming
