// Exact numbers against digit-by-digit arithmetic, and times against cctz.
#include <cctz/time_zone.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <spillway/decimal.h>
#include <spillway/instant.h>

#include "long_number.h"
#include "number_scan.h"
#include "support/assertions.h"
#include "support/random.h"
#include "time_buckets.h"
#include "time_parser.h"
#include "time_sequence.h"

namespace spillway::test {
namespace {

__extension__ using Wide = __int128;

std::string TextOf(Decimal number) {
  ByteBuffer text;
  number.AppendText(text);
  return std::string(text.view());
}

std::string KeyOf(Decimal number, bool descending) {
  ByteBuffer key;
  number.AppendKey(key, descending);
  return std::string(key.view());
}

Decimal Number(std::string_view text) { return Decimal::Parse(text).value(); }

// The reference: a whole number of units of 10 to the power of -kPlaces.
constexpr std::size_t kPlaces = 17;

std::string PlainText(Wide units) {
  std::string text = fmt::format("{:0>{}}", units < 0 ? -units : units, kPlaces + 1);
  text.insert(text.end() - kPlaces, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return units < 0 ? '-' + text : text;
}

struct Sample {
  std::string text;
  Wide units = 0;
};

Sample RandomNumber(Random& random) {
  const std::string_view alphabet = random.Below(2) == 0 ? "0123456789" : "0009";
  const std::size_t most = random.Below(2) == 0 ? 2 : kPlaces;
  const std::string whole = random.Text(1 + random.Below(most), alphabet);
  const std::string fraction = random.TextUpTo(most, alphabet);
  Sample sample;
  for (const char digit : fmt::format("{}{:0<{}}", whole, fraction, kPlaces)) {
    sample.units = sample.units * 10 + (digit - '0');
  }
  sample.text = random.Below(4) == 0 ? fmt::format("{}{}e-{}", whole, fraction, fraction.size())
                : fraction.empty()   ? whole
                                     : whole + '.' + fraction;
  if (random.Below(2) == 0) sample = {'-' + sample.text, -sample.units};
  return sample;
}

TEST(Decimal, PrintsAddsAndComparesAsWholeNumbersDo) {
  Random random;
  for (int round = 0; round < 20'000; ++round) {
    const Sample a = RandomNumber(random);
    const Sample b = RandomNumber(random);
    SCOPED_TRACE(a.text + " and " + b.text);
    const Decimal x = Number(a.text);
    const Decimal y = Number(b.text);
    ASSERT_EQ(TextOf(x), PlainText(a.units));
    ASSERT_EQ(TextOf(x + y), PlainText(a.units + b.units));
    ASSERT_TRUE((x <=> y) == (a.units <=> b.units));
    ASSERT_TRUE((KeyOf(x, false) <=> KeyOf(y, false)) == (a.units <=> b.units));
    ASSERT_TRUE((KeyOf(x, true) <=> KeyOf(y, true)) == (b.units <=> a.units));
    ASSERT_TRUE((x.ordinal() <=> y.ordinal()) == (a.units <=> b.units));
    ASSERT_EQ(TextOf(Decimal::FromOrdinal(x.ordinal())), TextOf(x));

    const std::string keys = KeyOf(x, false) + KeyOf(y, false);
    std::string_view rest = keys;
    ASSERT_EQ(TextOf(Decimal::TakeKey(rest)), TextOf(x));
    ASSERT_EQ(TextOf(Decimal::TakeKey(rest)), TextOf(y));
    ASSERT_EQ(rest, "");
  }
}

TEST(Decimal, OrdersNullAndTheExtremes) {
  const std::string nines(35, '9');
  const std::vector<Decimal> rising = {Decimal(),           Number('-' + nines), Number("-1"),
                                       Number("-1e-99"),    Number("-0"),        Number("1e-99"),
                                       Number('.' + nines), Number("256"),       Number(nines)};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) {
      EXPECT_TRUE((rising[i] <=> rising[j]) == (i <=> j)) << i << ' ' << j;
      EXPECT_TRUE((KeyOf(rising[i], false) <=> KeyOf(rising[j], false)) == (i <=> j));
      EXPECT_TRUE((KeyOf(rising[i], true) <=> KeyOf(rising[j], true)) == (j <=> i));
    }
    const std::string key = KeyOf(rising[i], false);
    std::string_view rest = key;
    EXPECT_EQ(TextOf(Decimal::TakeKey(rest)), TextOf(rising[i]));
  }
}

TEST(Decimal, OrdinalsRiseThroughEveryDecade) {
  EXPECT_EQ(Decimal().ordinal(), Number("0e-70").ordinal());
  Decimal::Ordinal below = Number("0").ordinal();
  for (int exponent = -Decimal::kMaxScale; exponent < 35; ++exponent) {
    for (const std::size_t nines : {0, 16, 17, 34}) {
      const std::string text = fmt::format("1.{}e{}", std::string(nines, '9'), exponent);
      const std::optional<Decimal> number = Decimal::Parse(text);
      if (!number) continue;
      ASSERT_LT(std::exchange(below, number->ordinal()), number->ordinal()) << text;
      ASSERT_TRUE(exponent < -64 || (below.second == 0) == (nines < 17)) << text;
      ASSERT_EQ(Decimal::FromOrdinal(below), *number) << text;
      ASSERT_EQ(Decimal::FromOrdinal(Number('-' + text).ordinal()), Number('-' + text)) << text;
    }
  }
}

TEST(Decimal, TheShortCutForLongerNumbersAgrees) {
  const std::regex grammar(R"(-?(\d+\.?\d*|\.\d+))");
  Random random;
  for (int round = 0; round < 10'000; ++round) {
    std::string padded = random.Text(40, round % 2 == 0 ? "0123456789" : "0000000009");
    const std::size_t size = 2 + random.Below(24);
    if (random.Below(2) == 0) padded[0] = '-';
    for (std::size_t left = random.Below(3); left != 0; --left) {
      padded[random.Below(size)] = random.Text(1, "......-e/:\xB0")[0];
    }
    const std::string text = padded.substr(0, size);
    Decimal number;
    const bool is_read = records::ParseLongNumber({padded.data(), size}, number);
    const bool is_plain = std::regex_match(text, grammar);
    ASSERT_TRUE(is_read ? is_plain && number == Number(text) : !is_plain || size > 18) << text;
  }
}

TEST(Decimal, AcceptsOnlyDecimalSpellings) {
  const std::regex grammar(R"( *[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)? *)");
  Random random;
  for (int round = 0; round < 20'000; ++round) {
    std::string padded = random.Text(40, "0123456789");
    for (const char other : random.TextUpTo(3, "...--+e /:\xB0\xAE")) {
      padded[random.Below(2) * random.Below(18)] = other;
    }
    const std::string text = padded.substr(0, random.Below(20));
    ASSERT_EQ(Decimal::LooksLikeOne(text), std::regex_match(text, grammar)) << text;
  }
}

TEST(Decimal, TheScannersWordsAreItsOwn) {
  EXPECT_EQ(TextOf(Decimal::FromWords(-1205 * 256 + 3, 0)), "-1.205");
  EXPECT_TRUE(Decimal::FromWords(detail::kNullWord, 0).is_null());
}

TEST(Decimal, AddsQuicklyOnlyWhatNeedsNoAligning) {
  Decimal total(125, 2);
  EXPECT_TRUE(total.AddIfAlike(Decimal(-200, 2)));
  EXPECT_TRUE(total.AddIfAlike(Decimal()));
  EXPECT_FALSE(total.AddIfAlike(Decimal(1)));
  EXPECT_FALSE(total.AddIfAlike(Number("100000000000000000000.01")));
  EXPECT_EQ(TextOf(total), "-0.75");
  EXPECT_FALSE(Decimal().AddIfAlike(total));
  Decimal large(30'000'000'000'000'000);
  EXPECT_FALSE(large.AddIfAlike(large));
  EXPECT_EQ(TextOf(large), "30000000000000000");
}

TEST(Decimal, RefusesWhatItCannotHoldExactly) {
  for (const char* text : {"1e35", "1e-100", "1e99999999999", "0x10", "nan", "inf", "1,5", ""}) {
    EXPECT_FALSE(Decimal::Parse(text)) << text;
  }
  EXPECT_EQ(TextOf(Number("1." + std::string(200, '0'))), "1");
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "overflows", [] { Number("1e30") + Number("1e-30"); }));
  for (const char* step : {"9e34", "-9e34"}) {
    EXPECT_TRUE(Fails(ErrorCode::kLimit, "overflows", [&] {
      Decimal total;
      for (int count = 0; count < 10; ++count) total += Number(step);
    }));
  }
  EXPECT_EQ(Number("9223372036854775807").Scaled(0), INT64_MAX);
  EXPECT_EQ(Number("9223372036854775808").Scaled(0), std::nullopt);
  EXPECT_EQ(Number("1.50").Scaled(1), 15);
  EXPECT_EQ(Number("1.55").Scaled(1), std::nullopt);
}

TEST(Decimal, ArithmeticSkipsNulls) {
  EXPECT_TRUE((Decimal() + Decimal()).is_null());
  EXPECT_EQ(TextOf(Decimal() + Number("-1.5") + Decimal()), "-1.5");
  EXPECT_TRUE(Decimal().DividedBy(3).is_null());
}

TEST(Decimal, AMeanIsRoundedToFifteenDigits) {
  EXPECT_EQ(TextOf(Number("2").DividedBy(3)), "0.666666666666667");
  EXPECT_EQ(TextOf(Number("-200").DividedBy(3)), "-66.6666666666667");
  EXPECT_EQ(TextOf(Number("1").DividedBy(8)), "0.125");
  EXPECT_EQ(TextOf(Number("1e20").DividedBy(3)), "33333333333333333333");
  Random random;
  for (int round = 0; round < 2000; ++round) {
    const std::string total = RandomNumber(random).text;
    const std::uint64_t count = 1 + (random() >> (1 + random.Below(63)));
    const long double exact = std::stold(total) / count;
    const long double mean = std::stold(TextOf(Number(total).DividedBy(count)));
    ASSERT_LE(std::abs(mean - exact), std::abs(exact) * 5.01e-15L) << total << " / " << count;
  }
}

using Seconds = cctz::time_point<cctz::seconds>;

Instant InstantOf(Seconds time) { return time.time_since_epoch().count() * kNanosPerSecond; }

std::string TextOf(Instant time, const std::string& zone = "UTC") {
  ByteBuffer text;
  TimeZone(zone).AppendText(text, time);
  return std::string(text.view());
}

// Their clocks change by an hour, by half of one, at midnight, or never. Apia skipped a whole day.
class Zone : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ASSERT_TRUE(cctz::load_time_zone(GetParam(), &zone_)); }

  // Most are within hours of a change of the clocks.
  Seconds RandomTime() {
    const Seconds time(cctz::seconds(1'000'000'000 + random_.Below(600'000'000)));
    cctz::time_zone::civil_transition change;
    if (random_.Below(4) == 0 || !zone_.next_transition(time, &change)) return time;
    return zone_.lookup(change.to).trans +
           cctz::seconds(static_cast<int>(random_.Below(20'000)) - 10'000);
  }

  cctz::time_zone zone_;
  Random random_;
};

TEST_P(Zone, TimesAreWrittenAndReadAsCctzDoes) {
  const records::TimeParser parser(TimeZone(GetParam()), "");
  for (int round = 0; round < 500; ++round) {
    const Seconds time = RandomTime();
    const std::chrono::nanoseconds fraction(random_.Below(2) * random_.Below(kNanosPerSecond));
    const std::string text = cctz::format("%Y-%m-%dT%H:%M:%E*S%Ez", time + fraction, zone_);
    ASSERT_EQ(TextOf(InstantOf(time) + fraction.count(), GetParam()), text);
    ASSERT_EQ(parser.Parse(text, 0), InstantOf(time) + fraction.count()) << text;
    for (const char* spelling : {"%d/%b/%Y:%H:%M:%S %z", "%a, %d %b %Y %H:%M:%S %z", "%s"}) {
      ASSERT_EQ(parser.Parse(cctz::format(spelling, time, zone_), 0), InstantOf(time)) << text;
    }
    // A time that the clock shows twice is the earlier.
    for (const char* spelling : {"%Y-%m-%d %H:%M:%S", "%b %e, %Y %I:%M:%S %p", "%Y%m%dT%H%M%S"}) {
      ASSERT_EQ(parser.Parse(cctz::format(spelling, time, zone_), 0),
                InstantOf(cctz::convert(cctz::convert(time, zone_), zone_)))
          << text;
    }
  }
}

TEST_P(Zone, BucketsFollowTheClockAndTheCalendar) {
  const auto bucket = [&](std::string_view width) {
    return records::TimeBuckets(TimeZone(GetParam()), width);
  };
  auto quarters = bucket("15m"), days = bucket("1d"), weeks = bucket("1w"), months = bucket("1mo"),
       years = bucket("1y"), tenths = bucket("100ms");
  for (int round = 0; round < 500; ++round) {
    const Seconds time = RandomTime();
    const Instant instant = InstantOf(time);
    SCOPED_TRACE(TextOf(instant, GetParam()));
    const cctz::civil_day day(cctz::convert(time, zone_));
    const auto start_of = [&](cctz::civil_second civil) {
      return InstantOf(cctz::convert(civil, zone_));
    };
    ASSERT_EQ(tenths.Start(instant + 299'999'999), instant + 200'000'000);
    ASSERT_EQ(quarters.Start(instant), instant - instant % (900 * kNanosPerSecond));
    ASSERT_EQ(days.Start(instant), start_of(day));
    ASSERT_EQ(weeks.Start(instant), start_of(cctz::prev_weekday(day + 1, cctz::weekday::monday)));
    ASSERT_EQ(months.Start(instant), start_of(cctz::civil_month(day)));
    ASSERT_EQ(years.Start(instant), start_of(cctz::civil_year(day)));
    ASSERT_EQ(days.Start(kNoTime), kNoTime);
  }
}

INSTANTIATE_TEST_SUITE_P(Named, Zone,
                         testing::Values("America/New_York", "Australia/Lord_Howe",
                                         "America/Sao_Paulo", "America/Havana", "Asia/Kathmandu",
                                         "Pacific/Apia"),
                         [](const auto& zone) {
                           return zone.param.substr(zone.param.find('/') + 1);
                         });

std::string Read(std::string_view text, const std::string& pattern = "") {
  constexpr std::int64_t kSecondOfJanuary2026 = 1'767'312'000;
  return TextOf(records::TimeParser(TimeZone(), pattern).Parse(text, kSecondOfJanuary2026));
}

TEST(Times, ASequenceReadsEachAsItWouldAlone) {
  // Among them are minutes that the zones skip or repeat, and one in which an odd offset ends.
  const std::vector<std::pair<std::string, std::string>> around_seconds = {
      {"2026-03-08T02:30:", ""},
      {"2026-11-01 01:59:", ""},
      {"2026-09-01T10:00:", "+02:00"},
      {"1972-01-07T00:44:", ""},
      {"1883-11-18T12:00:", ""},
      {"01/Sep/2026:23:59:", " -0700"},
      {"Sep  2 00:00:", ""},
      {"Sep 1, 2026 9:30:", " PM"},
      {"17882208", ""},
      {"2026-02-30T10:00:", "Z"},
      {"Tue Sep 01 2026 10:00:", " GMT+0200 (Central European Time)"}};
  constexpr std::int64_t kWrittenSeconds = 1'788'220'830;  // 2026-09-01T00:00:30Z
  Random random;
  for (const char* const zone : {"UTC", "America/New_York", "Africa/Monrovia"}) {
    const records::TimeParser parser{TimeZone(zone), ""};
    for (const auto& [before, after] : around_seconds) {
      for (const std::size_t places : {0, 1, 3, 8, 9, 10}) {
        records::TimeSequence sequence(parser, kWrittenSeconds);
        std::vector<std::string> texts(100);
        for (std::string& padded : texts) {
          std::string text =
              fmt::format("{}{:02}{}{}{}", before, random.Below(3) * random.Below(32),
                          places != 0 ? "." : "", random.Text(places, "059"), after);
          if (random.Below(5) == 0) text[random.Below(text.size())] = random.Text(1, "17:,x")[0];
          padded = text + random.Text(detail::kPaddingBytes, "0123456789");
          ASSERT_EQ(sequence.Read({padded.data(), text.size()}),
                    parser.Parse(text, kWrittenSeconds))
              << text << " in " << zone;
        }
      }
    }
  }
}

TEST(Times, ACountsLengthGivesItsUnit) {
  for (const char* text :
       {"1788256800.25", "1788256800250", "1788256800250000", "1788256800250000000"}) {
    EXPECT_EQ(Read(text), "2026-09-01T10:00:00.25Z") << text;
  }
}

TEST(Times, ThoseBefore1970KeepTheirFraction) {
  EXPECT_EQ(Read("1969-12-31T23:59:59.5Z"), "1969-12-31T23:59:59.5Z");
  EXPECT_EQ(Read("1678-01-01"), "1678-01-01T00:00:00Z");
}

TEST(Times, ImpossibleAndAmbiguousOnesAreNotRead) {
  for (const char* text : {"2026-02-29", "2026-13-01", "2026-09-01T25:00:00", "01/09/2026", "12",
                           "9999-01-01", "2026-09-01 10:00 EST", "2026-09-01x",
                           "2026-09-01T10:00:6xZ", "2026-02-30T10:00:00Z", "[]", "-"}) {
    EXPECT_EQ(Read(text), "") << text;
  }
}

TEST(Times, AMissingYearIsTheLatestThatIsNotInTheFuture) {
  EXPECT_EQ(Read("Jan  1 10:00:00"), "2026-01-01T10:00:00Z");
  EXPECT_EQ(Read("Dec 31 10:00:00"), "2025-12-31T10:00:00Z");
  EXPECT_EQ(Read("Feb 29 10:00:00"), "2024-02-29T10:00:00Z");
  EXPECT_EQ(Read("31.12. 10:00", "%d.%m. %H:%M"), "2025-12-31T10:00:00Z");
}

TEST(Times, PatternsAreThoseOfStrptime) {
  EXPECT_EQ(Read("01/09/2026", "%d/%m/%Y"), "2026-09-01T00:00:00Z");
  EXPECT_EQ(Read("9/1/26 1:05 PM", "%m/%d/%y %I:%M %p"), "2026-09-01T13:05:00Z");
  EXPECT_EQ(Read("20260901100005", "%Y%m%d%H%M%S"), "2026-09-01T10:00:05Z");
  EXPECT_EQ(Read("260901 100005", "%y%m%d %H%M%S"), "2026-09-01T10:00:05Z");
  EXPECT_EQ(Read("2026-09-01 10:00:05,25", "%Y-%m-%d %H:%M:%S,%f"), "2026-09-01T10:00:05.25Z");
  EXPECT_EQ(Read("2026-09-01 10:00:05.25+0200", "%F %H:%M:%S.%f%z"), "2026-09-01T08:00:05.25Z");
  EXPECT_EQ(Read("2026-09-01 10:00:05", "%F %T"), "2026-09-01T10:00:05Z");
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "%j", [] { Read("2026-244", "%Y-%j"); }));
  EXPECT_EQ(Read("86400", "%s"), "1970-01-02T00:00:00Z");
  EXPECT_EQ(Read("31/09/2026", "%d/%m/%Y"), "");
}

TEST(Times, DurationsNeedAUnit) {
  EXPECT_EQ(ParseDuration("1.5h"), 5400 * kNanosPerSecond);
  EXPECT_EQ(ParseDuration("500ms"), kNanosPerSecond / 2);
  for (const char* text : {"30", "-1s", "h", "1x", "99999999w"}) {
    EXPECT_TRUE(Fails(ErrorCode::kUsage, "length of time", [&] { ParseDuration(text); })) << text;
  }
}

}  // namespace
}  // namespace spillway::test
