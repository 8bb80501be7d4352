#include "slice.h"

#include <algorithm>
#include <random>

#include "quicksort.h"

namespace spillway::detail {
namespace {

// Slices then typically differ in size by a quarter.
constexpr std::size_t kSamplesPerSlice = 16;

struct Sample {
  std::uint32_t partition;
  Cut cut;
  std::uint64_t bytes;  // Of the data that it stands for.
};

bool Precedes(const KeyOrder& order, const Cut& sample, const Cut& cut) {
  return cut.Follows(order, sample.record, sample.run, sample.block_offset);
}

// Index entries at irregular intervals, so that those of similar runs do not line up.
std::vector<Sample> SampleIndexes(std::span<const SortedRun* const> runs, const KeyOrder& order,
                                  std::uint64_t slice_bytes) {
  std::vector<Sample> samples;
  std::minstd_rand random(1);
  std::uniform_real_distribution<double> interval(
      0, 2.0 * static_cast<double>(slice_bytes) / kSamplesPerSlice);
  double passed_bytes = 0;
  double wanted_bytes = interval(random);
  for (std::size_t number = 0; number < runs.size(); ++number) {
    const SortedRun& run = *runs[number];
    const double expansion = static_cast<double>(run.raw_bytes) / static_cast<double>(run.bytes);
    for (std::size_t i = 0; i < run.index.size(); ++i) {
      const IndexEntry entry = run.index[i];
      const std::uint64_t end = i + 1 < run.index.size() ? run.index[i + 1].offset : run.bytes;
      passed_bytes += static_cast<double>(end - entry.offset) * expansion;
      if (passed_bytes < wanted_bytes) continue;
      samples.push_back({entry.partition,
                         {entry.record, number, entry.offset},
                         static_cast<std::uint64_t>(std::exchange(passed_bytes, 0))});
      wanted_bytes = interval(random);
    }
  }
  Quicksort(std::span(samples), [&](const Sample& a, const Sample& b) {
    return a.partition != b.partition ? a.partition < b.partition : Precedes(order, a.cut, b.cut);
  });
  return samples;
}

std::optional<Cut> RangeStart(const Slicing& slicing, std::uint32_t part) {
  if (slicing.range_cuts == nullptr || part == 0 || part > slicing.range_cuts->size())
    return std::nullopt;
  return Cut::BeforeGroupOf((*slicing.range_cuts)[part - 1]);
}

}  // namespace

std::vector<Slice> CutSlices(std::span<const SortedRun* const> runs, const KeyOrder& order,
                             const Slicing& slicing) {
  const std::vector<Sample> samples = SampleIndexes(runs, order, slicing.slice_bytes);
  auto sample = samples.begin();
  std::vector<Slice> slices;
  for (std::uint32_t part = 0; part < slicing.parts; ++part) {
    Slice rest{.partition = slicing.range_cuts != nullptr ? 0 : part,
               .begin = RangeStart(slicing, part),
               .end = RangeStart(slicing, part + 1),
               .part = part};
    for (std::uint64_t bytes = 0; sample != samples.end() && sample->partition == rest.partition &&
                                  (!rest.end || Precedes(order, sample->cut, *rest.end));
         bytes += sample++->bytes) {
      Cut cut = sample->cut;
      // Only the entry of a repeated key is sure to be a whole key.
      cut.keeps_group = slicing.keeps_groups || !cut.record.repeats_key();
      if (bytes < slicing.slice_bytes || (rest.begin && !Precedes(order, *rest.begin, cut)))
        continue;
      Slice& slice = slices.emplace_back(rest);
      slice.end = rest.begin = cut;
      slice.is_last_of_part = false;
      ++rest.index_in_part;
      bytes = 0;
    }
    slices.push_back(rest);
  }
  return slices;
}

}  // namespace spillway::detail
