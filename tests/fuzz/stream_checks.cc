// Framings, compressed streams and run files.
#include <unistd.h>

#include <algorithm>
#include <new>
#include <string>

#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>

#include "decompressing_stream.h"
#include "reading.h"
#include "run_reader.h"
#include "run_writer.h"
#include "support/packed_records.h"
#include "targets.h"
#include "text_tools.h"

namespace spillway::fuzz {
namespace {

std::string Encoded(detail::Encoder& encoder, std::string_view text) {
  ByteBuffer member;
  encoder.Encode(text, member);
  return std::string(member.view());
}

// A text of odd length is read through gzip, and so as a stream.
template <class Format>
void RequireRecords(const Format& format, const std::string& text, const Strings& expected) {
  static const auto gzip = detail::MakeGzipEncoder();
  if (detail::CompressionOf(text) != nullptr) return;
  const bool is_stream = text.size() % 2 == 1 && !format.framing()->IsBinary();
  const MemoryFile file(is_stream ? Encoded(*gzip, text) : text);
  Strings records;
  ForEachBlock(file.path(), format.framing(), Cuts::Fine(text.size()), [&](const Block& block) {
    format.Parse(block, [&](std::string_view record, auto) { records.emplace_back(record); });
  });
  RequireSame(records, expected, "splits and blocks hold the records that one scan finds");
}

void CheckLineFraming(std::string_view input) {
  const LineFormat format{.lines_per_split = TakeByte(input) % 4};
  const std::string text = WithRuns(input);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return;
  std::string_view rest = text;
  records::Consume(rest, records::kByteOrderMark);
  Strings lines;
  while (!rest.empty()) {
    lines.emplace_back(
        records::TakeWhile(rest, [](char byte) { return byte != '\n' && byte != '\r'; }));
    records::Consume(rest, "\r");
    records::Consume(rest, "\n");
  }
  RequireRecords(format, text, lines);
}

// The first line is the delimiter.
void CheckDelimitedFraming(std::string_view input) {
  const DelimitedFormat format{TakeLine(input)};
  if (format.delimiter.empty()) return;
  const std::string text = WithRuns(input);
  Strings records;
  for (std::size_t at = 0; at < text.size();
       at += records.back().size() + format.delimiter.size()) {
    records.push_back(text.substr(at, text.find(format.delimiter, at) - at));
  }
  RequireRecords(format, text, records);
}

void CheckFixedFraming(std::string_view input) {
  const FixedLengthFormat format{1 + TakeByte(input)};
  Strings records;
  for (std::size_t at = 0; at < input.size(); at += format.record_bytes)
    records.emplace_back(input.substr(at, format.record_bytes));
  if (detail::CompressionOf(input) != nullptr) return;
  const std::string refusal = Refusal([&] { RequireRecords(format, std::string(input), records); });
  Require(refusal.empty() == (input.size() % format.record_bytes == 0),
          "a partial record is refused");
}

class Trickle final : public detail::ByteStream {
 public:
  Trickle(std::string_view bytes, std::size_t step) : rest_(bytes), step_(step) {}

  std::size_t Read(std::span<char> to) override {
    const std::size_t bytes = rest_.copy(to.data(), std::min(to.size(), step_));
    rest_.remove_prefix(bytes);
    return bytes;
  }

 private:
  std::string_view rest_;
  std::size_t step_;
};

struct Decompressed {
  static constexpr std::size_t kMaxBytes = 100'000;

  std::string text;
  bool is_whole = false;
};

Decompressed Decompress(std::string_view bytes, std::size_t step) {
  Trickle raw(bytes, step);
  const detail::SplitSettings settings{.max_decoder_bytes = detail::InputSize::kUsualDecoderBytes};
  detail::DecompressingStream stream("input", "", raw, settings);
  Decompressed result;
  std::string piece(step, '\0');
  try {
    Refusal([&] {
      while (!result.is_whole && result.text.size() < Decompressed::kMaxBytes) {
        const std::size_t made = stream.Read(piece);
        result.text.append(piece, 0, made);
        result.is_whole = made == 0;
      }
    });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a window may be of gigabytes.
  }
  return result;
}

// The first byte is the size of the reads.
void CheckCompressedStream(std::string_view input) {
  const std::size_t step = 1 + TakeByte(input);
  const Decompressed at_once = Decompress(input, 1 << 16);
  const Decompressed by_steps = Decompress(input, step);
  if (std::max(at_once.text.size(), by_steps.text.size()) >= Decompressed::kMaxBytes / 2) return;
  Require(at_once.is_whole == by_steps.is_whole, "damage is found whatever the size of the reads");
  if (!at_once.is_whole) return;
  Require(at_once.text == by_steps.text, "the text does not depend on the size of the reads");
  const Decompressed twice = Decompress(std::string(input).append(input), step);
  Require(twice.is_whole && twice.text == at_once.text + at_once.text,
          "members follow one another");
  const Decompressed cut = Decompress(input.substr(0, input.size() * step / 257), step);
  Require(at_once.text.starts_with(cut.text), "a file that is cut short gives only what it has");
}

Strings CompressedSeeds() {
  std::string text = "one line\nand one line more\n" + std::string(300, '=');
  std::string xz(1000, '\0'), bzip2 = xz, lz4 = xz;
  std::size_t xz_bytes = 0;
  lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr,
                          reinterpret_cast<std::uint8_t*>(text.data()), text.size(),
                          reinterpret_cast<std::uint8_t*>(xz.data()), &xz_bytes, xz.size());
  xz.resize(xz_bytes);
  auto bzip2_bytes = static_cast<unsigned>(bzip2.size());
  BZ2_bzBuffToBuffCompress(bzip2.data(), &bzip2_bytes, text.data(),
                           static_cast<unsigned>(text.size()), 1, 0, 0);
  bzip2.resize(bzip2_bytes);
  lz4.resize(LZ4F_compressFrame(lz4.data(), lz4.size(), text.data(), text.size(), nullptr));
  const std::string gzip = Encoded(*detail::MakeGzipEncoder(), text);
  const std::string zstd = Encoded(*detail::MakeZstdEncoder(), text);
  const std::string skippable("\x50\x2A\x4D\x18\2\0\0\0ab\0\0", 12);
  // With an extra field, a name and a comment.
  const std::string named_gzip = gzip.substr(0, 3) + '\x1C' + gzip.substr(4, 6) +
                                 std::string("\2\0xyn\0c\0", 8) + gzip.substr(10);
  return {'\0' + gzip,
          '\2' + named_gzip,
          '\1' + zstd,
          '\7' + xz,
          '\3' + bzip2,
          '\0' + lz4,
          '\x40' + skippable + zstd + lz4 + gzip};
}

// The input is five bytes of settings, and lines with a key, a space and a value.
void CheckRunFile(std::string_view input) {
  const detail::RunFormat format{.block_bytes = 1 + TakeByte(input),
                                 .codec = static_cast<SpillCodec>(TakeByte(input) % 3)};
  const std::size_t buffer_bytes = 1 + TakeByte(input);
  const std::size_t damaged_share = TakeByte(input);
  const auto flipped_bits = static_cast<char>(TakeByte(input));
  Strings lines = Pieces(WithRuns(input), '\n');
  if (lines.empty()) return;

  detail::SpillFiles files("", 1);
  detail::RunWriter writer(format, files, 0);
  writer.Begin({}, 0);
  Strings written;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    std::string_view value = lines[index];
    const std::string_view key = records::TakeUntil(value, ' ');
    test::PackedRecords packed;
    packed.Add(key, value);
    writer.Append(static_cast<std::uint32_t>(index / 4), test::Unpack(packed.bytes()));
    written.insert(written.end(),
                   {std::to_string(index / 4), std::string(key), std::string(value)});
  }
  const detail::SortedRun run = writer.Finish();
  const auto read_back = [&] {
    Strings read;
    detail::BlockCodec codec(format.codec);
    detail::RunReader reader;
    reader.Open(run, 0, run.bytes, buffer_bytes);
    for (detail::RunBlock block; reader.Next(codec, block);) {
      for (const detail::Record& record : test::Unpack(block.records)) {
        read.insert(read.end(), {std::to_string(block.partition), std::string(record.key()),
                                 std::string(record.value())});
      }
    }
    RequireSame(read, written, "a run reads back");
  };
  read_back();

  const detail::File& file = *run.extents.front().extent.file;
  const auto offset = static_cast<off_t>(run.bytes * damaged_share / 256);
  std::string byte(1, '\0');
  file.ReadAt(byte, offset);
  file.Write(std::string(1, static_cast<char>(byte[0] ^ flipped_bits)), offset);
  Require(flipped_bits != 0 || ftruncate(file.descriptor(), offset) == 0, "the file is cut short");
  Require(!Refusal(read_back).empty(), "a damaged run is refused");
}

}  // namespace

Checks StreamChecks() {
  return {
      {CheckLineFraming, {"0\xEF\xBB\xBFone\r\ntwo\r\rthree\n\n\x1Dx\r\nlast", "2a\nb\r\nc\rd\n"}},
      {CheckDelimitedFraming, {"aba\nxabababayaba", "<>\n1<>2<<>><>\x1D<>3"}},
      {CheckFixedFraming, {"\2abcdefghi"}},
      {CheckCompressedStream, CompressedSeeds()},
      {CheckRunFile,
       {"\x20\1\x10\x80\1a 1\nab 22\nabc\n b\nc \x1Dv\n",
        std::string("\xFF\2\1\x10\0\x1Dk v\n", 10)}},
  };
}

}  // namespace spillway::fuzz
