#include "quicksort.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include "support/random.h"

namespace spillway::detail {
namespace {

using Items = std::vector<std::size_t>;
using Less = std::function<bool(std::size_t, std::size_t)>;

Items Ascending(std::size_t count) {
  Items items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

void SortInFewComparisons(Items& items, const Less& less) {
  std::size_t comparisons = 0;
  Quicksort(std::span(items), [&](std::size_t a, std::size_t b) {
    ++comparisons;
    return less(a, b);
  });
  EXPECT_LE(comparisons, 5 * items.size() * std::bit_width(items.size()));
}

void ExpectSorts(Items items, const Less& less = std::less()) {
  Items expected = items;
  std::ranges::stable_sort(expected, less);
  SortInFewComparisons(items, less);
  EXPECT_EQ(items, expected);
}

TEST(Quicksort, SortsEverySmallCount) {
  test::Random random;
  for (std::size_t count = 0; count <= 100; ++count) {
    Items items = Ascending(count);
    std::ranges::shuffle(items, random);
    ExpectSorts(items);
    ExpectSorts(items, std::greater());
  }
}

TEST(Quicksort, SortsRepeatedItems) {
  test::Random random;
  for (const std::size_t distinct : {1, 2, 10, 1000}) {
    Items items(5000);
    for (std::size_t& item : items) item = random.Below(distinct);
    ExpectSorts(items);
  }
}

TEST(Quicksort, SortsItemsThatRiseFallOrBoth) {
  Items items = Ascending(5000);
  ExpectSorts(items);
  ExpectSorts(items, std::greater());
  std::reverse(items.begin() + 2500, items.end());
  ExpectSorts(items);
}

TEST(Quicksort, StaysFastWhenEveryPivotIsTheWorst) {
  // An item gets its rank only when a comparison needs it, and the likely pivot gets the lowest.
  constexpr std::size_t kUnranked = 5000;
  Items rank(kUnranked, kUnranked);
  std::size_t next_rank = 0;
  std::size_t pivot = 0;
  Items items = Ascending(rank.size());
  SortInFewComparisons(items, [&](std::size_t a, std::size_t b) {
    if (rank[a] == kUnranked && rank[b] == kUnranked) rank[a == pivot ? a : b] = next_rank++;
    if (rank[a] == kUnranked || rank[b] == kUnranked) pivot = rank[a] == kUnranked ? a : b;
    return rank[a] < rank[b];
  });
  EXPECT_TRUE(std::ranges::is_sorted(items, {}, [&](std::size_t item) { return rank[item]; }));
}

TEST(Quicksort, KeepsItsItemsUnderAnInconsistentComparator) {
  test::Random random;
  const std::vector<Less> comparators = {
      [](std::size_t, std::size_t) { return true; },
      [](std::size_t a, std::size_t b) { return a % 3 <= b % 3; },
      [](std::size_t a, std::size_t b) { return (a + 1) % 3 == b % 3; },
      [&](std::size_t, std::size_t) { return random.Below(2) == 0; },
      [&](std::size_t, std::size_t) { return random.Below(50) != 0; },
  };
  for (const Less& less : comparators) {
    for (const std::size_t count : {2, 12, 13, 14, 100, 3000}) {
      // The first and last items are outside the range being sorted.
      Items items = Ascending(count + 2);
      Quicksort(std::span(items).subspan(1, count), [&](std::size_t a, std::size_t b) {
        EXPECT_TRUE(std::min(a, b) >= 1 && std::max(a, b) <= count);
        return less(a, b);
      });
      std::sort(items.begin() + 1, items.end() - 1);
      EXPECT_EQ(items, Ascending(count + 2));
    }
  }
}

}  // namespace
}  // namespace spillway::detail
