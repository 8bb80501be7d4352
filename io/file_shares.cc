#include "file_shares.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "file_plan.h"
#include "pages.h"
#include "part_reader.h"
#include "shared_file.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kSampledRangeBytes = 256 * kKiB;
constexpr std::uint64_t kQuoteScanBytes = kMiB;

// One that cannot be opened stays whole, so that one task reports it.
bool CanCut(ProbedFiles& files, std::size_t file, const Framing& framing) {
  files.Probe(file);
  return framing.IsSplittable() && files[file].fingerprint != 0 && !files.decoder(file).is_needed;
}

ListedFile WithRange(ListedFile file, const FileRange& range) {
  file.range = range;
  return file;
}

}  // namespace

ShareCutter::ShareCutter(std::size_t inputs, std::uint64_t share_bytes, std::uint64_t split_bytes)
    : share_bytes_(share_bytes),
      split_bytes_(split_bytes),
      shares_(1, Share(inputs)),
      room_bytes_(share_bytes) {}

void ShareCutter::Add(std::size_t input, ProbedFiles& files, const Framing& framing) {
  // A share rather grows a little than leaves a scrap.
  const std::uint64_t least_rest_bytes = std::max(share_bytes_ / 8, split_bytes_ / 10);
  for (std::size_t file = 0; file < files.size(); ++file) {
    const std::uint64_t bytes = files[file].bytes;
    std::uint64_t begin = 0;
    for (;;) {
      const std::uint64_t room_bytes = room_bytes_ != 0 ? room_bytes_ : share_bytes_;
      const std::uint64_t end = RoundUp(begin + room_bytes, split_bytes_);
      if (end + least_rest_bytes >= bytes || !CanCut(files, file, framing)) break;
      Append(input, WithRange(files[file], {std::exchange(begin, end), end}));
    }
    Append(input, begin == 0 ? files[file] : WithRange(files[file], {begin, bytes}));
  }
}

void ShareCutter::Append(std::size_t input, const ListedFile& file) {
  if (room_bytes_ == 0) {
    shares_.emplace_back(shares_.front().size());
    room_bytes_ = share_bytes_;
  }
  shares_.back()[input].push_back(file);
  room_bytes_ -= std::min(room_bytes_, file.bytes_to_read() + kBytesPerOpen);
}

std::vector<ListedFile> SampleRanges(ProbedFiles& files, const ReadContext& context,
                                     std::uint64_t spacing_bytes) {
  const std::uint64_t range_bytes = std::min(spacing_bytes, kSampledRangeBytes);
  std::vector<ListedFile> sample;
  std::uint64_t at = 0;
  for (std::size_t file = 0; file < files.size(); at -= files[file++].bytes) {
    const std::uint64_t bytes = files[file].bytes;
    for (bool is_first = true; at < bytes; at += spacing_bytes, is_first = false) {
      const bool can_cut = CanCut(files, file, *context.framing);
      if (!can_cut && !is_first) continue;
      const std::uint64_t begin = can_cut ? at : 0;
      FileRange range{
          .begin = begin, .end = std::min(begin + range_bytes, bytes), .is_sample = true};
      // A sample can do with a good guess.
      range.quotes =
          EffectOfRange(files[file], begin - std::min(begin, kSampledRangeBytes), begin, context)
              .from_outside;
      sample.push_back(WithRange(files[file], range));
    }
  }
  return sample;
}

QuoteEffect EffectOfRange(const ListedFile& file, std::uint64_t begin, std::uint64_t end,
                          const ReadContext& context) {
  QuoteEffect effect;
  if (begin == end || !context.framing->HasQuotes()) return effect;
  SharedFile shared(file, context);
  shared.Open();
  const FramingPtr& framing = shared.layout().framing;
  if (!framing || !framing->HasQuotes() || !framing->IsSplittable()) return effect;
  ByteBuffer scratch;
  while (end > begin && effect.from_outside != effect.from_inside) {
    const FilePart part{.begin = end - std::min(end - begin, kQuoteScanBytes), .end = end};
    const QuoteEffect earlier = PartReader::EffectOf(shared, part, context, scratch);
    effect = {effect.After(earlier.from_outside), effect.After(earlier.from_inside)};
    end = part.begin;
  }
  shared.file()->CheckUnchanged();
  return effect;
}

void AdoptListing(ListedFile& file) {
  struct stat status{};
  if (stat(file.path.c_str(), &status) != 0) return;  // Opening it will say why.
  file.device = status.st_dev;
  if (std::cmp_equal(status.st_size, file.bytes) && status.st_mtime == file.modified_seconds) {
    file.inode = status.st_ino;
  }
}

}  // namespace spillway::detail
