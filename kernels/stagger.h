#pragma once

#include <algorithm>
#include <cstddef>

namespace spillway::detail {

// Calls fetch(index) for each index, and use(index) so many rounds later. A loop of nothing but
// prefetches asks faster than memory answers, and then stands idle. The lags were chosen with the
// race's word counts.
template <std::size_t kLag>
[[gnu::always_inline]] inline void Stagger(std::size_t count, auto fetch, auto use) {
  const std::size_t lag = std::min(count, kLag);
  for (std::size_t index = 0; index < lag; ++index) fetch(index);
  for (std::size_t index = lag; index < count; ++index) {
    fetch(index);
    use(index - lag);
  }
  for (std::size_t index = count - lag; index < count; ++index) use(index);
}

}  // namespace spillway::detail
