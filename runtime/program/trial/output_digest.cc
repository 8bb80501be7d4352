#include "output_digest.h"

#include <array>
#include <cstddef>
#include <set>

#include <fmt/core.h>

#include "hash.h"

namespace spillway::detail {
namespace {

struct Sums {
  std::uint64_t of_lines = 0;
  std::uint64_t of_bytes = 0;
};

Sums SumsOf(std::string_view piece, std::uint64_t seed) {
  Sums sums;
  for (std::string_view rest = piece; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find(piece.back()) + 1);
    sums.of_lines += Hash(line, seed);
    rest.remove_prefix(line.size());
  }
  std::array<std::uint64_t, 256> counts{};
  for (const char byte : piece) ++counts[static_cast<unsigned char>(byte)];
  for (std::size_t value = 0; value < counts.size(); ++value) {
    const auto byte = static_cast<char>(value);
    sums.of_bytes += counts[value] * Hash({&byte, 1}, seed);
  }
  return sums;
}

void AddTo(RecordSum& sum, std::uint64_t amount, std::uint64_t repeated_header) {
  sum.all += amount;
  sum.header_once += amount - repeated_header;
}

}  // namespace

bool HaveSameRecords(const OutputDigest& a, const OutputDigest& b) {
  const auto finest = a.of_lines && b.of_lines ? &OutputDigest::of_lines : &OutputDigest::of_bytes;
  const std::optional<RecordSum>& first = a.*finest;
  const std::optional<RecordSum>& second = b.*finest;
  // Parts that begin alike may do so by chance.
  return first && second &&
         (first->all == second->all || first->header_once == second->header_once);
}

struct OutputDigester::Stream {
  Stream() { XXH3_64bits_reset(&state); }

  XXH3_state_t state;
  std::uint64_t bytes = 0;
  char terminator = 0;
  bool has_lines = true;
  Sums sums;
  Sums first_piece;  // A header is always a piece of its own.
};

OutputDigester::OutputDigester(bool sums_records) : sums_records_(sums_records) {}

OutputDigester::~OutputDigester() = default;

OutputDigester::Stream& OutputDigester::StreamOf(std::string_view name, Part part) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Stream>& stream = streams_[Key(name, part.from_map, part.partition)];
  if (!stream) stream = std::make_unique<Stream>();
  return *stream;
}

void OutputDigester::Add(std::string_view name, Part part, std::string_view piece) {
  if (piece.empty()) return;
  Stream& stream = StreamOf(name, part);
  const bool is_first = stream.bytes == 0;
  stream.bytes += piece.size();
  XXH3_64bits_update(&stream.state, piece.data(), piece.size());
  if (!sums_records_) return;

  const Sums sums = SumsOf(piece, Hash(name));
  if (is_first) {
    stream.first_piece = sums;
    stream.terminator = piece.back() == '\0' ? '\0' : '\n';
  }
  stream.has_lines &= piece.back() == stream.terminator;
  stream.sums.of_lines += sums.of_lines;
  stream.sums.of_bytes += sums.of_bytes;
}

bool OutputDigester::BeginsEveryPartAlike() const {
  std::set<std::uint64_t> beginnings;
  for (const auto& [key, stream] : streams_) {
    if (std::get<std::string>(key).empty()) beginnings.insert(stream->first_piece.of_lines);
  }
  return beginnings.size() == 1;
}

OutputDigest OutputDigester::Finish() const {
  OutputDigest digest;
  RecordSum of_lines;
  RecordSum of_bytes;
  bool has_lines = true;
  const bool has_header = BeginsEveryPartAlike();
  for (const auto& [key, stream] : streams_) {
    const auto& [name, from_map, partition] = key;
    // The main output's parts come first.
    const bool repeats_header = has_header && name.empty() && digest.bytes != 0;
    const Sums header = repeats_header ? stream->first_piece : Sums();
    AddTo(of_lines, stream->sums.of_lines, header.of_lines);
    AddTo(of_bytes, stream->sums.of_bytes, header.of_bytes);
    has_lines &= stream->has_lines;
    digest.bytes += stream->bytes;
    digest.exact += Hash(fmt::format("{} {} {}", name, from_map, partition),
                         XXH3_64bits_digest(&stream->state));
  }
  if (sums_records_) digest.of_bytes = of_bytes;
  if (sums_records_ && has_lines) digest.of_lines = of_lines;
  return digest;
}

}  // namespace spillway::detail
