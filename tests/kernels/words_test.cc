#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/scan.h>

#include "guarded_page.h"
#include "support/random.h"

namespace spillway {
namespace {

using Views = std::vector<std::string_view>;

static_assert(std::ranges::input_range<Words>);

constexpr std::string_view kBlanks = " \t\r\n\f";

Views AllWords(std::string_view text) {
  Views words;
  for (const std::string_view word : Words(text)) words.push_back(word);
  return words;
}

Views PlainWords(std::string_view text) {
  Views words;
  for (std::size_t end = 0;;) {
    const std::size_t begin = text.find_first_not_of(kBlanks, end);
    if (begin == text.npos) return words;
    end = std::min(text.find_first_of(kBlanks, begin), text.size());
    words.push_back(text.substr(begin, end - begin));
  }
}

TEST(Words, BlankTextHasNone) {
  EXPECT_EQ(AllWords({}), Views());
  EXPECT_EQ(AllWords(kBlanks), Views());
  EXPECT_EQ(AllWords(std::string(200, ' ')), Views());
}

TEST(Words, EndOnlyAtTheFiveBlanks) {
  using std::string_view_literals::operator""sv;
  EXPECT_EQ(AllWords("a b\tc\rd\ne\ff\vg\0h\xA0"sv),
            (Views{"a", "b", "c", "d", "e", "f\vg\0h\xA0"sv}));
}

TEST(Words, MayStartAndEndAnywhereInAWindow) {
  for (std::size_t blanks = 0; blanks <= 66; ++blanks) {
    for (std::size_t letters = 1; letters <= 194; ++letters) {
      const std::string text = std::string(blanks, ' ') + std::string(letters, 'x');
      ASSERT_EQ(AllWords(text), PlainWords(text));
      const std::string followed = text + " y";
      ASSERT_EQ(AllWords(followed), PlainWords(followed));
    }
  }
}

TEST(Words, MatchAPlainSplitOfRandomText) {
  test::Random random;
  for (const std::size_t longest : {1, 8, 70, 500}) {
    std::string text;
    while (text.size() < 50'000) {
      text += random.TextUpTo(longest);
      text += random.TextUpTo(3, kBlanks);
    }
    ASSERT_EQ(AllWords(text), PlainWords(text));
  }
}

TEST(Words, NeverTouchThePageAfterTheText) {
  test::Random random;
  test::GuardedPage page;
  for (const std::string_view alphabet : {"a", "abc "}) {
    for (std::size_t size = 0; size <= 200; ++size) {
      const std::string_view text = page.PlaceAtEnd(random.Text(size, alphabet));
      ASSERT_EQ(AllWords(text), PlainWords(text));
    }
  }
}

}  // namespace
}  // namespace spillway
