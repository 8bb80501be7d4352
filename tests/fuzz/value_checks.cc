// Decimals and times.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <string>

#include "decimal_mark.h"
#include "long_number.h"
#include "number_scan.h"
#include "targets.h"
#include "text_tools.h"
#include "time_buckets.h"
#include "time_parser.h"
#include "zone_rules.h"

namespace spillway::fuzz {
namespace {

std::string TextOf(Decimal number) {
  ByteBuffer text;
  number.AppendText(text);
  return std::string(text.view());
}

std::string KeyOf(Decimal number, bool descending = false) {
  ByteBuffer key;
  number.AppendKey(key, descending);
  return std::string(key.view());
}

std::string SignificantDigits(const std::string& text) {
  std::string digits = text.substr(0, text.find_first_of("eE"));
  std::erase_if(digits, [](char byte) { return !records::IsDigit(byte); });
  return digits.erase(digits.find_last_not_of('0') + 1).erase(0, digits.find_first_not_of('0'));
}

std::optional<Decimal> CheckedDecimal(const std::string& text) {
  const std::optional<Decimal> number = Decimal::Parse(text);
  const std::string padded = text + std::string(detail::kPaddingBytes, '7');
  const std::string_view view(padded.data(), text.size());
  Decimal quick;
  Require(!records::ParseLongNumber(view, quick) || quick == number, "the quick parser agrees");
  for (const auto kind : {detail::NumberKind::kShortWhole, detail::NumberKind::kPlain}) {
    const std::uint16_t row = 0;
    detail::NumberWords words;
    Require(!detail::ScanNumbers(kind, &view, {&row, 1}, words) ||
                Decimal::FromWords(words[0], 0) == number.value_or(Decimal()),
            "the scanner agrees");
  }
  Require(records::IsGroupedNumber(text) || !number ||
              text.find_first_not_of("0123456789.") != text.npos,
          "a plain number is one under --decimal too");
  if (!number) return number;

  const std::string printed = TextOf(*number);
  Require(std::strtold(printed.c_str(), nullptr) ==
                  std::strtold(std::string(records::Trimmed(text)).c_str(), nullptr) &&
              SignificantDigits(printed) == SignificantDigits(text),
          "a number prints with the size and the digits that it was given");
  Require(Decimal::Parse(printed) == number, "a number reads back");
  const std::string key = KeyOf(*number);
  std::string_view rest = key;
  Require(Decimal::TakeKey(rest) == number && rest.empty(), "a key reads back");
  Require(Decimal::FromOrdinal(number->ordinal()) == number, "an ordinal reads back");
  Require(number->DividedBy(1) == number, "the mean of one number is that number");
  return number;
}

// The input is two lines.
void CheckDecimals(std::string_view input) {
  const std::optional<Decimal> a = CheckedDecimal(TakeLine(input));
  const std::optional<Decimal> b = CheckedDecimal(TakeLine(input));
  if (!a || !b) return;
  const std::string b_text = TextOf(*b);
  const auto order = CompareNumerals(TextOf(*a), b_text) <=> 0;
  Require((*a <=> *b) == order && (KeyOf(*a) <=> KeyOf(*b)) == order &&
              (KeyOf(*b, true) <=> KeyOf(*a, true)) == order &&
              (a->ordinal() <=> b->ordinal()) == order,
          "numbers, their keys and their ordinals order as their digits do");
  const Decimal minus_b =
      *Decimal::Parse(b_text.starts_with('-') ? b_text.substr(1) : '-' + b_text);
  Refusal([&] { Require(*a + *b + minus_b == *a, "a sum is exact"); });
}

cctz::time_point<std::chrono::nanoseconds> PointOf(Instant time) {
  return cctz::time_point<std::chrono::nanoseconds>(std::chrono::nanoseconds(time));
}

// The input is a byte for the zone, and lines with a time, a pattern and a bucket's width.
void CheckTimes(std::string_view input) {
  static const std::array kZones = {TimeZone(), TimeZone("America/Sao_Paulo"), TimeZone("-09:30"),
                                    TimeZone("Australia/Lord_Howe")};
  const TimeZone& zone = kZones[TakeByte(input) % kZones.size()];
  const std::string text = TakeLine(input), pattern = TakeLine(input), width = TakeLine(input);
  Refusal([&] { Require(ParseDuration(width) >= 0, "no length of time is negative"); });
  std::optional<records::TimeParser> parser;
  if (!Refusal([&] { parser.emplace(zone, pattern); }).empty()) return;
  const Instant time = parser->Parse(text, 1'800'000'000);
  if (time == kNoTime) return Require(!parser->Complaint(text).empty(), "a refusal has a reason");

  const std::string iso = "%Y-%m-%dT%H:%M:%E*S%Ez";
  const auto by_cctz = [&](const std::string& spelled) {
    cctz::time_point<std::chrono::nanoseconds> point;
    return cctz::parse(iso, spelled, cctz::utc_time_zone(), &point) ? std::optional(point)
                                                                    : std::nullopt;
  };
  // It drops the fraction of a leap second.
  if (pattern.empty() && !text.contains(":60")) {
    Require(by_cctz(text).value_or(PointOf(time)) == PointOf(time), "cctz reads ISO 8601 alike");
  }
  ByteBuffer buffer;
  zone.AppendText(buffer, time);
  const std::string printed(buffer.view());
  Require(by_cctz(printed) == PointOf(time), "cctz reads a printed time back");
  Require(records::TimeParser(zone, "").Parse(printed, 0) == time || printed < "1678" ||
              printed > "2262",
          "a printed time reads back");

  if (!records::TimeBuckets::IsWidth(width)) return;
  Refusal([&] {
    const Instant start = records::TimeBuckets(zone, width).Start(time);
    Require(start <= time && start != kNoTime, "a bucket starts no later than its times");
    zone.AppendText(buffer, start);
  });
}

}  // namespace

Checks ValueChecks() {
  return {
      {CheckDecimals,
       {"12.50\n-0.5", "1.5e3\n+.5E-97",
        "-12345678901234567.8\n 99999999999999999999999999999999999 ",
        "1,250.5\n1'000\xC2\xA0"
        "000,25",
        "9223372036854775807\n0.00000000000000000001000"}},
      {CheckTimes,
       {"02026-09-01T15:04:05.25+02:00\n\n15m", "1[01/Sep/2026:15:04:05 -0300]\n\n1d",
        "2Tue, 1st September 2026 at 3:04 PM GMT+2 (CEST)\n\n1w", "3Feb 29 02:15:00\n\n3mo",
        "01788275045.25\n\n500ms", "120181104000000\n\n1y", "001/09/26 3:04 pm\n\n1.5h",
        "11678-01-01 00:00 CST\n\n1s", "32261-12-31T23:59:59Z\n\n90min",
        "101.09.2026 15:04:05,5 +0200\n%d.%m.%Y %H:%M:%S,%f %z\n1h", "0Sep 1 10\n%b %e %H\n1h"}},
  };
}

}  // namespace spillway::fuzz
