#include "number_scan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "scan_targets.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

std::int64_t PlainNumberWord(NumberKind kind, std::string text) {
  static const std::regex short_whole(R"(\d{0,8})");
  static const std::regex plain(R"((?=.{0,16}$)-?(\d+\.?\d*|\.\d+|))");
  if (!std::regex_match(text, kind == NumberKind::kPlain ? plain : short_whole)) return kUnreadWord;
  if (text.empty() || text == "-") return kNullWord;
  const std::size_t places = text.contains('.') ? text.size() - text.find('.') - 1 : 0;
  std::erase(text, '.');
  return std::stoll(text) * 256 + static_cast<std::int64_t>(places);
}

TEST(ScanNumbers, EveryTargetReadsWhatTheGrammarAllows) {
  test::Random random;
  for (int round = 0; round < 120; ++round) {
    // Digits also follow each text, where they must not be read.
    std::vector<std::string> padded(1 + random.Below(kMaxScannedNumbers));
    std::vector<std::string_view> texts;
    std::vector<std::uint16_t> rows;
    for (std::string& bytes : padded) {
      bytes = random.Text(90, "0123456789");
      const std::size_t size = random.Below(round % 3 == 0 ? 9 : 19);
      for (const char other : random.TextUpTo(round % 4, "....--+e /:\xB0\xAE")) {
        bytes[random.Below(2) * random.Below(size + 1)] = other;
      }
      if (random.Below(8) != 0) rows.push_back(static_cast<std::uint16_t>(texts.size()));
      texts.emplace_back(size != 0 ? bytes.data() : nullptr, size);
    }
    for (const NumberKind kind : {NumberKind::kShortWhole, NumberKind::kPlain}) {
      std::vector<std::int64_t> expected(rows.size());
      std::ranges::transform(rows, expected.begin(), [&](std::size_t row) {
        return PlainNumberWord(kind, std::string(texts[row]));
      });
      for (const ScanTarget& target : SupportedScanTargets()) {
        NumberWords words;
        ASSERT_EQ(target.scan_numbers(kind, texts.data(), rows, words),
                  !std::ranges::contains(expected, kUnreadWord));
        for (std::size_t index = 0; index < rows.size(); ++index) {
          ASSERT_EQ(words[index], expected[index]) << target.name << ": " << texts[rows[index]];
        }
      }
    }
  }
}

}  // namespace
}  // namespace spillway::detail
