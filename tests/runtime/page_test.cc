// The kit from which pages are made.
#include "program/page/page.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "program/page/figures.h"
#include "program/page/plot.h"

namespace spillway::detail::page {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> Labels(const Axis& axis) {
  std::vector<std::string> labels(axis.ticks.size());
  std::ranges::transform(axis.ticks, labels.begin(), &Axis::Tick::label);
  return labels;
}

TEST(PageTest, TextIsEscapedInContentAndAttributes) {
  EXPECT_EQ(
      Element("p", {{"title", "\"><b>"}, {"x", 1.0 / 3}}, "a<b & " + Code("</code>")).html(),
      R"(<p title="&quot;&gt;&lt;b&gt;" x="0.33">a&lt;b &amp; <code>&lt;/code&gt;</code></p>)");
}

TEST(PageTest, BytesThatAreNotPlainTextStayVisible) {
  for (const auto& [text, shown] : std::vector<std::array<std::string, 2>>{
           {"aé€😀", "aé€😀"},
           {std::string("\0\t\n\x7f", 4), R"(\x00\x09\x0a\x7f)"},
           {"\xc2\x85", R"(\xc2\x85)"},                  // A control character.
           {"\xe2\x80\xae", R"(\xe2\x80\xae)"},          // Turns what follows around.
           {"\xff\x80", R"(\xff\x80)"},                  // No character starts so.
           {"\xe2\x82<", R"(\xe2\x82&lt;)"},             // Cut short,
           {"\xf0\x9f\x98", R"(\xf0\x9f\x98)"},          // also at the end.
           {"\xc0\xbc", R"(\xc0\xbc)"},                  // A "<" in too many bytes.
           {"\xed\xa0\x80", R"(\xed\xa0\x80)"},          // A surrogate.
           {"\xf4\x90\x80\x80", R"(\xf4\x90\x80\x80)"},  // Past the last character.
       }) {
    EXPECT_EQ(Markup(text).html(), shown);
  }
}

TEST(PageTest, FiguresKeepAboutThreeDigits) {
  EXPECT_EQ(Count(std::uint64_t{999}), "999");
  EXPECT_EQ(Count(std::int64_t{-123'456}), "-123,456");
  EXPECT_EQ(Count(std::numeric_limits<std::uint64_t>::max()), "18,446,744,073,709,551,615");
  EXPECT_EQ(CountOf(1, "pass", "passes"), "1 pass");
  EXPECT_EQ(CountOf(0, "pass", "passes"), "0 passes");
  EXPECT_EQ(CountOf(1000, "run"), "1,000 runs");
  EXPECT_THAT((std::array{Duration(0), Duration(35e-6), Duration(0.00099999), Duration(0.24),
                          Duration(0.9999), Duration(42), Duration(119.9), Duration(7500)}),
              ElementsAre("0 s", "35 µs", "1.0 ms", "240 ms", "1.00 s", "42.0 s", "2 min 00 s",
                          "2 h 05 min"));
  EXPECT_THAT((std::array{Percent(0), Percent(1e-5), Percent(0.042), Percent(0.0999), Percent(1)}),
              ElementsAre("0%", "<0.1%", "4.2%", "10%", "100%"));
}

TEST(PageTest, TicksAreRound) {
  EXPECT_THAT(Labels(CountAxis(0)), ElementsAre("0", "1"));
  EXPECT_THAT(Labels(CountAxis(3)), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(Labels(CountAxis(99'999)), ElementsAre("0", "20k", "40k", "60k", "80k"));
  EXPECT_THAT(Labels(DurationAxis(0.35)), ElementsAre("0", "100 ms", "200 ms", "300 ms"));
  EXPECT_THAT(Labels(DurationAxis(2.1)), ElementsAre("0", "0.5 s", "1 s", "1.5 s", "2 s"));
  EXPECT_THAT(Labels(SizeAxis(130 << 20)),
              ElementsAre("0", "32 MiB", "64 MiB", "96 MiB", "128 MiB"));
  const std::vector<std::string> names = {"a", "b", "c", "d", "e"};
  EXPECT_THAT(Labels(CategoryAxis(names, 3)), ElementsAre("a", "c", "e"));
}

TEST(PageTest, MarksLieWhereTheAxesPutThem) {
  Plot plot({.high = 10}, {.high = 4}, 100);
  plot.Box({5, 0}, {2, 1}, kBlue, "tip");
  plot.Stripes(std::to_array<Interval>({{1, 2}, {3, 3}, {4, 4.5}}), {2, 4}, kBlue, "");
  plot.Line(std::to_array<Point>({{0, 0}, {10, 2}}), kBlue);
  const std::string html = plot.Draw("").html();
  EXPECT_THAT(html, HasSubstr(R"(<rect x="20.00%" y="75" width="30.00%" height="25")"));
  EXPECT_THAT(html, HasSubstr(R"(d="M10 25H20M40 25H45" stroke="#0072b2" stroke-width="50")"));
  EXPECT_THAT(html, HasSubstr(R"(d="M0.00 100.0L100.00 50.0")"));
}

}  // namespace
}  // namespace spillway::detail::page
