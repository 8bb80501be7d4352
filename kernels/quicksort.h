#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>

namespace spillway::detail {

// Sorts in O(n log n) comparisons at worst. `less` is the user's, so unlike std::sort this stays
// within `items` even when it is not a consistent order.
template <class T, class Less>
void Quicksort(std::span<T> items, const Less& less, int levels_left = -1) {
  constexpr std::size_t kInsertionSortSize = 12;
  if (levels_left < 0) levels_left = 2 * static_cast<int>(std::bit_width(items.size()));

  while (items.size() > kInsertionSortSize) {
    if (levels_left-- == 0) {
      std::make_heap(items.begin(), items.end(), less);
      std::sort_heap(items.begin(), items.end(), less);
      return;
    }
    T* low = &items[items.size() / 4];
    T* median = &items[items.size() / 2];
    T* high = &items[items.size() / 4 * 3];
    if (less(*high, *low)) std::swap(low, high);
    median = less(*median, *low) ? low : less(*high, *median) ? high : median;
    std::swap(items[0], *median);

    // Both scans stop at items equal to the pivot, which splits repeated keys evenly.
    std::size_t left = 1;
    std::size_t right = items.size() - 1;
    for (;; std::swap(items[left++], items[right--])) {
      while (left <= right && less(items[left], items[0])) ++left;
      while (left <= right && less(items[0], items[right])) --right;
      if (left >= right) break;
    }
    std::swap(items[0], items[right]);
    Quicksort(items.first(right), less, levels_left);
    items = items.subspan(right + 1);
  }

  for (std::size_t i = 1; i < items.size(); ++i) {
    for (std::size_t at = i; at > 0 && less(items[at], items[at - 1]); --at) {
      std::swap(items[at], items[at - 1]);
    }
  }
}

}  // namespace spillway::detail
