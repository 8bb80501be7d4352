#include "probed_files.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include <spillway/error.h>

#include "decompressing_stream.h"
#include "file_content.h"
#include "input_file.h"

namespace spillway::detail {
namespace {

// Planning opens this many of the largest files, and those that it would cut. Any other is small
// beside the whole input, so its own task finds out whether it is compressed, and decodes it.
constexpr std::size_t kProbedFiles = 32;

}  // namespace

ProbedFiles::ProbedFiles(std::vector<ListedFile> files, const Framing& framing)
    : framing_(framing), files_(std::move(files)), decoders_(files_.size()) {
  ProbeGreatest(&ListedFile::bytes);
  // A live log may be rotated before its turn, and its successor may have the same inode.
  ProbeGreatest(&ListedFile::modified_seconds);
}

template <class Measure>
void ProbedFiles::ProbeGreatest(Measure ListedFile::* measure) {
  std::vector<std::size_t> order(files_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto middle =
      order.begin() + static_cast<std::ptrdiff_t>(std::min(kProbedFiles, order.size()));
  std::ranges::nth_element(order, middle, std::greater(),
                           [&](std::size_t file) { return files_[file].*measure; });
  std::for_each(order.begin(), middle, [&](std::size_t file) { Probe(file); });
}

void ProbedFiles::Probe(std::size_t file) {
  Decoder& decoder = decoders_[file];
  if (files_[file].is_stream || std::exchange(decoder.was_probed, true)) return;
  try {
    const InputFile input(files_[file], ReadMethod::kPread);
    files_[file].fingerprint = Fingerprint(input.first_bytes());
    decoder.is_needed = IsCompressed(files_[file], input.first_bytes(), framing_);
    if (decoder.is_needed)
      decoder.bytes = DecompressingStream::DecoderBytesFor(input.first_bytes());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the file's own task reports it.
  }
}

}  // namespace spillway::detail
