#include <cstddef>
#include <string>
#include <string_view>

#include <benchmark/benchmark.h>
#include <spillway/scan.h>

#include "generators.h"
#include "inputs.h"
#include "scan_targets.h"

namespace spillway::bench {
namespace {

// Small enough to stay in cache, so that the kernel is measured and not the memory.
constexpr std::size_t kTextBytes = 256 << 10;

// Runs `scan` at every `step` bytes of a log, on the target that the argument numbers.
template <class Scan>
void MeasureTarget(benchmark::State& state, std::size_t step, const Scan& scan) {
  const detail::ScanTarget target = detail::SupportedScanTargets()[state.range(0)];
  const std::string text = Generate("access-log", kTextBytes);
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t at = 0; at < text.size(); at += step) {
      benchmark::DoNotOptimize(scan(target, std::string_view(text).substr(at)));
    }
  }
  state.SetLabel(std::string(target.name));
  CountBytes(state, text.size());
}

void EachTarget(benchmark::internal::Benchmark* family) {
  family->ArgName("target")->DenseRange(
      0, static_cast<int>(detail::SupportedScanTargets().size()) - 1);
}

void ScanLineEnds(benchmark::State& state) {
  detail::Positions positions;
  MeasureTarget(state, detail::kScanBytes, [&](const auto& target, std::string_view text) {
    return target.find_either(text, '\n', '\r', positions);
  });
}
BENCHMARK(ScanLineEnds)->Apply(EachTarget);

void ScanBlanks(benchmark::State& state) {
  MeasureTarget(state, 64,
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

}  // namespace
}  // namespace spillway::bench
