#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/scan.h>

#include "guarded_page.h"
#include "scan_targets.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

std::uint64_t PlainBlankMask(std::string_view text) {
  std::uint64_t mask = 0;
  for (std::size_t i = 0; i < 64; ++i) {
    if (i >= text.size() || std::string_view(" \t\r\n\f").contains(text[i])) {
      mask |= std::uint64_t{1} << i;
    }
  }
  return mask;
}

std::vector<std::size_t> PlainMatches(std::string_view text, char a, char b) {
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == a || text[i] == b) matches.push_back(i);
  }
  return matches;
}

class Scan : public testing::TestWithParam<ScanTarget> {
 protected:
  static void ExpectPlainResults(std::string_view text, char a = '\n', char b = '\r') {
    SCOPED_TRACE(testing::Message() << text.size() << " bytes");
    EXPECT_EQ(GetParam().blank_mask(text), PlainBlankMask(text));
    Positions positions;
    const std::size_t count = GetParam().find_either(text, a, b, positions);
    EXPECT_EQ(std::vector<std::size_t>(positions.data(), positions.data() + count),
              PlainMatches(text.substr(0, kScanBytes), a, b));
  }

  test::Random random_;
};

TEST_P(Scan, FindsNothingInEmptyText) { ExpectPlainResults({}); }

TEST_P(Scan, ClassifiesEveryByteValue) {
  const std::string text = random_.Bytes(1000);
  for (int value = 0; value < 256; ++value) {
    const char byte = static_cast<char>(value);
    ExpectPlainResults(std::string(70, byte));
    ExpectPlainResults(text, byte, byte);
  }
}

TEST_P(Scan, IgnoresBytesAroundTheTextAtEverySizeAndAlignment) {
  const std::string text = random_.Text(300, "ab \t\r\n\f\v");
  for (std::size_t begin = 0; begin < 64; ++begin) {
    for (std::size_t size = 0; size <= 130; ++size) {
      ExpectPlainResults(std::string_view(text).substr(begin, size));
    }
  }
}

TEST_P(Scan, StopsAfterOneBlockHoweverDenseTheMatches) {
  for (const std::string_view alphabet : {"a", "abcdefg\n", "\n\r"}) {
    for (const std::size_t size : {kScanBytes - 1, kScanBytes, kScanBytes + 1, 3 * kScanBytes}) {
      ExpectPlainResults(random_.Text(size, alphabet));
    }
  }
}

TEST_P(Scan, FindsNoZeroBytesPastTheEnd) {
  test::GuardedPage page;
  ExpectPlainResults(page.PlaceAtEnd("abc"), '\0', '\0');
}

TEST_P(Scan, NeverTouchesThePageAfterTheText) {
  test::GuardedPage page;
  for (std::size_t size = 0; size <= 200; ++size) {
    ExpectPlainResults(page.PlaceAtEnd(random_.Text(size, "ab \r\n")));
  }
  ExpectPlainResults(page.PlaceAtEnd(random_.Text(kScanBytes, "ab \r\n")));
}

INSTANTIATE_TEST_SUITE_P(Target, Scan, testing::ValuesIn(SupportedScanTargets()),
                         [](const auto& target) { return std::string(target.param.name); });

TEST(ForEachEnd, CarriesOnAcrossBlocks) {
  test::Random random;
  const std::string text = random.Text(5 * kScanBytes + 17, "abc,;");
  std::vector<std::size_t> matches;
  ForEachEnd(text, ',', ';', [&](std::size_t at) { matches.push_back(at); });
  EXPECT_EQ(matches, PlainMatches(text + ',', ',', ';'));
}

}  // namespace
}  // namespace spillway::detail
