// The job that totals each phone's traffic, and what the three flow examples share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string_view>

#include <spillway/spillway.h>

namespace spillway::jobs {

struct Traffic {
  std::uint64_t up = 0;
  std::uint64_t down = 0;
  SPILLWAY_FIELDS(up, down)
};

struct TrafficTotals {
  Traffic traffic;
  std::uint64_t sum = 0;
  SPILLWAY_FIELDS(traffic, sum)
};

// A sum that reaches this stays there, so the reducer, which can name the phone, finds out.
inline constexpr std::uint64_t kOverflow = std::numeric_limits<std::uint64_t>::max();

inline std::uint64_t SaturatingSum(std::uint64_t a, std::uint64_t b) {
  return a + std::min(b, kOverflow - a);
}

void MapTraffic(std::string_view line, Emitter<std::string_view, Traffic>& emit);

inline auto FlowJob() {
  return Map<std::string_view, Traffic>(MapTraffic)
      .Combine([](Traffic a, Traffic b) {
        return Traffic{SaturatingSum(a.up, b.up), SaturatingSum(a.down, b.down)};
      })
      .Reduce<std::string_view, TrafficTotals>(
          [](std::string_view phone, auto& values, auto& emit) {
            const Traffic traffic = *values.begin();  // The combiner leaves one value.
            const std::uint64_t sum = SaturatingSum(traffic.up, traffic.down);
            if (sum == kOverflow) throw std::overflow_error("the total overflows 64 bits");
            emit(phone, {traffic, sum});
          });
}

// A region for each of these, and one more for all other phones.
inline constexpr std::array<std::string_view, 4> kRegionPrefixes = {"136", "137", "138", "139"};
inline constexpr int kRegions = kRegionPrefixes.size() + 1;

inline int RegionOf(std::string_view phone) {
  return static_cast<int>(std::ranges::find(kRegionPrefixes, phone.substr(0, 3)) -
                          kRegionPrefixes.begin());
}

}  // namespace spillway::jobs
