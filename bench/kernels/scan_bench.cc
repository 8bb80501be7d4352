#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>
#include <spillway/scan.h>

#include "generators.h"
#include "inputs.h"
#include "scan_targets.h"

namespace spillway::bench {
namespace {

// Small enough to stay in cache, so that the kernel is measured and not the memory.
constexpr std::size_t kTextBytes = 256 << 10;

// The target that the argument numbers.
detail::ScanTarget ChosenTarget(benchmark::State& state) {
  const detail::ScanTarget target = detail::SupportedScanTargets()[state.range(0)];
  state.SetLabel(std::string(target.name));
  return target;
}

// Runs `scan` at every `step` bytes of the text.
template <class Scan>
void MeasureTarget(benchmark::State& state, std::string_view text, std::size_t step,
                   const Scan& scan) {
  const detail::ScanTarget target = ChosenTarget(state);
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t at = 0; at < text.size(); at += step) {
      benchmark::DoNotOptimize(scan(target, text.substr(at)));
    }
  }
  CountBytes(state, text.size());
}

void EachTarget(benchmark::internal::Benchmark* family) {
  family->ArgName("target")->DenseRange(
      0, static_cast<int>(detail::SupportedScanTargets().size()) - 1);
}

void ScanLineEnds(benchmark::State& state) {
  detail::Positions positions;
  MeasureTarget(state, Generate("access-log", kTextBytes), detail::kScanBytes,
                [&](const auto& target, std::string_view text) {
                  return target.find_either(text, '\n', '\r', positions);
                });
}
BENCHMARK(ScanLineEnds)->Apply(EachTarget);

void ScanBlanks(benchmark::State& state) {
  MeasureTarget(state, Generate("access-log", kTextBytes), 64,
                [](const auto& target, std::string_view text) { return target.blank_mask(text); });
}
BENCHMARK(ScanBlanks)->Apply(EachTarget);

void ScanWords(benchmark::State& state, std::string_view kind) {
  const std::string text = Generate(kind, kTextBytes);
  for ([[maybe_unused]] auto iteration : state) {
    std::size_t letters = 0;
    for (const std::string_view word : Words(text)) letters += word.size();
    benchmark::DoNotOptimize(letters);
  }
  CountBytes(state, text.size());
}
BENCHMARK_CAPTURE(ScanWords, prose, "zipf-words");
BENCHMARK_CAPTURE(ScanWords, log_lines, "access-log");

void ScanRows(benchmark::State& state, std::string_view kind, detail::Dialect dialect) {
  constexpr std::size_t kChunkBytes = 16 << 10;
  std::vector<std::uint32_t> marks(kChunkBytes + detail::kSpareMarks), row_ends(marks.size());
  MeasureTarget(state, Generate(kind, kTextBytes), kChunkBytes,
                [&](const auto& target, std::string_view text) {
                  detail::RowScan scan;
                  target.cut_rows(text, std::min(text.size(), kChunkBytes), dialect, scan,
                                  marks.data(), row_ends.data());
                  return scan.rows;
                });
}
BENCHMARK_CAPTURE(ScanRows, lines, "access-log", {})->Apply(EachTarget);
BENCHMARK_CAPTURE(ScanRows, tsv, "traffic", {'\n', '\t', true})->Apply(EachTarget);
BENCHMARK_CAPTURE(ScanRows, quoted_csv, "reviews", {'\n', ',', true, true})->Apply(EachTarget);

// The first fields of a batch of log lines.
void ScanFieldEnds(benchmark::State& state, char end, std::uint32_t earlier_fields, bool is_far) {
  constexpr std::size_t kLines = 256;
  const std::string text = '\n' + Generate("access-log", kTextBytes);
  std::array<std::uint32_t, kLines> starts, ends;
  std::array<std::uint32_t, kLines*(detail::FieldEnd::kMaxEarlierFields + 1)> found;
  std::array<std::uint16_t, kLines> doubtful;
  for (std::size_t line = 0; line < kLines; ++line) {
    starts[line] = line == 0 ? 1 : ends[line - 1] + 1;
    ends[line] = static_cast<std::uint32_t>(text.find('\n', starts[line]));
  }
  const detail::FieldEnd literal{.word = static_cast<std::uint64_t>(end),
                                 .mask = 0xFF,
                                 .bytes = 1,
                                 .earlier_fields = earlier_fields,
                                 .is_far = is_far};
  const detail::ScanTarget target = ChosenTarget(state);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(target.find_field_ends(text.data(), literal, ends, starts.data(),
                                                    found.data(), kLines, doubtful.data()));
  }
  CountItems(state, kLines);
}
BENCHMARK_CAPTURE(ScanFieldEnds, near, ' ', 0, false)->Apply(EachTarget);
BENCHMARK_CAPTURE(ScanFieldEnds, three_near, ' ', 2, false)->Apply(EachTarget);
BENCHMARK_CAPTURE(ScanFieldEnds, far, '"', 0, true)->Apply(EachTarget);

// The first field of some JSON lines.
void ScanLineStep(benchmark::State& state) {
  const std::string text = Generate("json-log", kTextBytes);
  detail::LineCursors starts{};
  for (std::size_t line = 1; line < detail::kLineSetSize; ++line) {
    starts.places[line] = static_cast<std::uint32_t>(text.find('\n', starts.places[line - 1]) + 1);
  }
  const detail::LineStep step(R"({"time":")", detail::LeafKind::kString);
  const detail::ScanTarget target = ChosenTarget(state);
  for ([[maybe_unused]] auto iteration : state) {
    detail::LineCursors cursors = starts;
    benchmark::DoNotOptimize(
        target.take_line_step(text.data(), step, ~detail::LineSet{0}, cursors));
  }
  CountItems(state, detail::kLineSetSize);
}
BENCHMARK(ScanLineStep)->Apply(EachTarget);

}  // namespace
}  // namespace spillway::bench
