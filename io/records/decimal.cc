#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>
#include <string>

#include <fmt/format.h>
#include <spillway/decimal.h>
#include <spillway/detail/digits.h>
#include <spillway/error.h>

#include "text_tools.h"

namespace spillway {
namespace {

__extension__ using Unsigned128 = unsigned __int128;

constexpr int kMaxDigits = 35;
constexpr int kMeanDigits = 15;
constexpr Unsigned128 kMaxUnits = (Unsigned128{1} << 119) - 1;

constexpr auto kPowers = [] {
  std::array<Unsigned128, kMaxDigits + 2> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// A key's first byte is this, plus or minus the length of the whole part.
constexpr int kKeyZero = 0x80;

// An ordinal is like a floating-point number of 17 + 19 digits. Its first word also counts the
// decades above the least exponent, with which the last digit is the 99th decimal place.
constexpr int kFirstWordDigits = 17;
constexpr int kSecondWordDigits = 19;
constexpr int kLeastExponent = kFirstWordDigits + kSecondWordDigits - Decimal::kMaxScale;
constexpr auto kLeastFirstWord = static_cast<std::uint64_t>(kPowers[kFirstWordDigits - 1]);
constexpr std::uint64_t kDecade = 9 * kLeastFirstWord;

int BitWidth(std::uint64_t number) {
  return std::numeric_limits<std::uint64_t>::digits - __builtin_clzll(number | 1);
}
int BitWidth(Unsigned128 number) {
  const auto high = static_cast<std::uint64_t>(number >> 64);
  return high != 0 ? 64 + BitWidth(high) : BitWidth(static_cast<std::uint64_t>(number));
}

template <class Unsigned>
Unsigned PowerOfTen(int exponent) {
  return static_cast<Unsigned>(kPowers[static_cast<std::size_t>(exponent)]);
}

template <class Unsigned>
int DigitCount(Unsigned number) {
  const int fewest = BitWidth(number) * 1233 >> 12;  // Times log 2.
  return fewest + (number >= PowerOfTen<Unsigned>(fewest) ? 1 : 0);
}

struct Spelling {
  bool is_negative = false;
  std::string_view whole, fraction;
  std::int64_t exponent = 0;
};

bool TakeSign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

std::optional<Spelling> Spell(std::string_view text) {
  text = records::Trimmed(text);
  Spelling number;
  number.is_negative = TakeSign(text);
  number.whole = records::TakeDigits(text);
  if (records::Consume(text, ".")) number.fraction = records::TakeDigits(text);
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (records::Consume(text, "e") || records::Consume(text, "E")) {
    const bool is_small = TakeSign(text);
    const std::string_view digits = records::TakeDigits(text);
    if (digits.empty()) return std::nullopt;
    number.exponent = records::WholeNumber<int>(digits).value_or(std::numeric_limits<int>::max());
    if (is_small) number.exponent = -number.exponent;
  }
  return text.empty() ? std::optional(number) : std::nullopt;
}

// Needs room for 40 digits.
char* WriteDigits(char* to, Unsigned128 number) {
  if (number >> 64 != 0) return fmt::format_to(to, "{}", number);
  return detail::WriteWholeNumber(to, static_cast<std::uint64_t>(number));
}

// Writes `scale` digits without those that are trailing zeros. Needs room for kMaxTextBytes.
char* WriteFraction(char* to, Unsigned128 fraction, int scale) {
  if (scale <= 8) {
    const std::uint64_t digits = detail::EightDigits(static_cast<std::uint64_t>(fraction) *
                                                     PowerOfTen<std::uint64_t>(8 - scale));
    detail::Store(to, digits | detail::kEachByte * '0');
    return to + (std::bit_width(digits) + 7) / 8;
  }
  if (fraction == 0) return to;
  to = WriteDigits(std::fill_n(to, scale - DigitCount(fraction), '0'), fraction);
  while (to[-1] == '0') --to;
  return to;
}

struct Parts {
  Unsigned128 whole, fraction;
};

Parts SplitAtPoint(Unsigned128 magnitude, int scale) {
  if (scale == 0) return {magnitude, 0};
  if (magnitude >> 64 == 0 && scale <= std::numeric_limits<std::uint64_t>::digits10) {
    const auto number = static_cast<std::uint64_t>(magnitude);
    return {number / PowerOfTen<std::uint64_t>(scale), number % PowerOfTen<std::uint64_t>(scale)};
  }
  const auto unit = PowerOfTen<Unsigned128>(std::min(scale, kMaxDigits + 1));
  return {magnitude / unit, magnitude % unit};
}

[[gnu::noinline]] char* WriteNumber(char* to, bool is_negative, Unsigned128 magnitude, int scale) {
  const auto [whole, fraction] = SplitAtPoint(magnitude, scale);
  *to = '-';
  char* const point = WriteDigits(to + (is_negative ? 1 : 0), whole);
  *point = '.';
  char* const end = WriteFraction(point + 1, fraction, scale);
  return fraction != 0 ? end : point;
}

}  // namespace

bool Decimal::LooksLikeOne(std::string_view text) { return Spell(text).has_value(); }

std::optional<Decimal> Decimal::Parse(std::string_view text) {
  std::optional<Spelling> number = Spell(text);
  if (!number) return std::nullopt;
  // Numbers of one column add fastest at one scale, so trailing zeros stay where there is room.
  std::string_view& fraction = number->fraction;
  while (number->whole.size() + fraction.size() > 18 && fraction.ends_with('0')) {
    fraction.remove_suffix(1);
  }
  Magnitude units = 0;
  for (const std::string_view digits : {number->whole, fraction}) {
    for (const char digit : digits) {
      units = units * 10 + static_cast<unsigned>(digit - '0');
      if (units >= kPowers[kMaxDigits]) return std::nullopt;
    }
  }
  std::int64_t scale = std::ssize(fraction) - number->exponent;
  if (units == 0) scale = std::clamp<std::int64_t>(scale, 0, kMaxDigits);
  for (; scale < 0; ++scale) {
    if ((units *= 10) >= kPowers[kMaxDigits]) return std::nullopt;
  }
  if (scale > kMaxScale) return std::nullopt;
  const auto wide = static_cast<Wide>(units);
  return Decimal(Packed(number->is_negative ? -wide : wide, static_cast<int>(scale)));
}

Decimal Decimal::Trimmed() const {
  Wide trimmed = units();
  int places = scale();
  for (; places > 0 && trimmed % 10 == 0; --places) trimmed /= 10;
  return Decimal(Packed(trimmed, places));
}

inline std::optional<Decimal::Wide> Decimal::UnitsAt(int larger_scale) const {
  const auto steps = static_cast<std::size_t>(larger_scale - scale());
  if (steps == 0 || units() == 0) return units();
  if (steps <= 16 && units() == static_cast<std::int64_t>(units())) {
    return Wide{static_cast<std::int64_t>(units())} * static_cast<std::int64_t>(kPowers[steps]);
  }
  Magnitude product = 0;
  if (steps >= kPowers.size() || __builtin_mul_overflow(magnitude(), kPowers[steps], &product) ||
      product > kMaxUnits) {
    return std::nullopt;
  }
  return units() * static_cast<Wide>(kPowers[steps]);
}

std::optional<std::int64_t> Decimal::Scaled(int wanted_scale) const {
  if (is_null()) return std::nullopt;
  const Decimal number = scale() > wanted_scale ? Trimmed() : *this;
  if (number.scale() > wanted_scale) return std::nullopt;
  const std::optional<Wide> scaled = number.UnitsAt(wanted_scale);
  if (!scaled || *scaled != static_cast<std::int64_t>(*scaled)) return std::nullopt;
  return static_cast<std::int64_t>(*scaled);
}

Decimal Decimal::AddAligned(Decimal a, Decimal b) {
  for (int attempt = 0; attempt < 2; ++attempt, a = a.Trimmed(), b = b.Trimmed()) {
    const int scale = std::max(a.scale(), b.scale());
    const std::optional<Wide> left = a.UnitsAt(scale);
    const std::optional<Wide> right = b.UnitsAt(scale);
    if (!left || !right) continue;
    const Wide sum = *left + *right;
    if (static_cast<Magnitude>(sum < 0 ? -sum : sum) <= kMaxUnits) {
      return Decimal(Packed(sum, scale));
    }
  }
  throw Error(ErrorCode::kLimit,
              fmt::format("a total overflows: it needs more than {} digits", kMaxDigits));
}

std::weak_ordering Decimal::CompareAligned(Decimal a, Decimal b) {
  if (a.is_null() || b.is_null()) return b.is_null() <=> a.is_null();
  const int scale = std::max(a.scale(), b.scale());
  const std::optional<Wide> left = a.UnitsAt(scale);
  const std::optional<Wide> right = b.UnitsAt(scale);
  // One that cannot be aligned is the further from zero.
  if (!left) return a.units() <=> 0;
  if (!right) return 0 <=> b.units();
  return *left <=> *right;
}

Decimal Decimal::DividedBy(std::uint64_t divisor) const {
  if (is_null() || divisor == 0) return {};
  const Decimal dividend = Trimmed();
  Magnitude quotient = dividend.magnitude() / divisor;
  Magnitude remainder = dividend.magnitude() % divisor;
  int places = dividend.scale();
  for (; remainder != 0 && quotient < kPowers[kMeanDigits - 1] && places < kMaxScale; ++places) {
    quotient = quotient * 10 + remainder * 10 / divisor;
    remainder = remainder * 10 % divisor;
  }
  const auto rounded = static_cast<Wide>(quotient + (2 * remainder >= divisor ? 1 : 0));
  return Decimal(Packed(is_negative() ? -rounded : rounded, places));
}

void Decimal::AppendText(ByteBuffer& out) const {
  if (is_null()) return;
  char* const to = out.Reserve(kMaxTextBytes);
  const bool is_count = scale() == 0 && is_small() && low_ >= 0;
  out.SetEnd(is_count ? detail::WriteWholeNumber(to, static_cast<std::uint64_t>(low_ >> 8))
                      : WriteNumber(to, is_negative(), magnitude(), scale()));
}

// The length of the whole part, its bytes, the digits after the point, and a zero.
void Decimal::AppendKey(ByteBuffer& out, bool descending) const {
  if (is_null()) return out.Append(descending ? '\xFF' : '\0');
  char* const begin = out.Reserve(kMaxTextBytes);
  const auto [whole, fraction] = SplitAtPoint(magnitude(), scale());
  const int bytes = whole == 0 ? 0 : (BitWidth(whole) + 7) / 8;
  *begin = static_cast<char>(kKeyZero + bytes);
  detail::Store(begin + 1, detail::BigEndian(whole << (128 - 8 * bytes) % 128));
  char* const point = begin + 1 + bytes;
  char* const end =
      detail::Store(scale() == 0 ? point : WriteFraction(point, fraction, scale()), '\0');
  if (is_negative() != descending) {
    for (char* at = begin; at < end; at += 8) detail::Store(at, ~detail::Load<std::uint64_t>(at));
  }
  out.SetEnd(end);
}

Decimal::Ordinal Decimal::ordinal() const {
  const auto decades = [](int exponent) {
    return kDecade * static_cast<std::uint64_t>(exponent - kLeastExponent);
  };
  // Most numbers need only one word, and no branch on their sign or on being zero or null.
  if (is_small() && static_cast<std::int8_t>(scale()) < -kLeastExponent) [[likely]] {
    const std::int64_t sign = low_ >> 63;
    const auto digits = static_cast<std::uint64_t>((low_ >> 8 ^ sign) - sign);
    const int count = DigitCount(digits);
    const std::uint64_t first =
        decades(count - scale()) + digits * PowerOfTen<std::uint64_t>(kFirstWordDigits - count);
    return {(static_cast<std::int64_t>(first & -std::uint64_t{digits != 0}) ^ sign) - sign, 0};
  }
  if (units() == 0) return {0, 0};
  const int exponent = std::max(DigitCount(magnitude()) - scale(), kLeastExponent);
  const Magnitude digits =
      magnitude() *
      PowerOfTen<Magnitude>(kFirstWordDigits + kSecondWordDigits - exponent - scale());
  const Magnitude first = digits / kPowers[kSecondWordDigits];
  const Magnitude words =
      (decades(exponent) + first) << 64 | (digits - first * kPowers[kSecondWordDigits]);
  const Magnitude bits = is_negative() ? -words : words;
  return {static_cast<std::int64_t>(bits >> 64), static_cast<std::uint64_t>(bits)};
}

Decimal Decimal::FromOrdinal(Ordinal ordinal) {
  const Magnitude bits = static_cast<Magnitude>(ordinal.first) << 64 | ordinal.second;
  const Magnitude words = ordinal.first < 0 ? -bits : bits;
  auto first = static_cast<std::uint64_t>(words >> 64);
  const std::uint64_t decades = (std::max(first, kLeastFirstWord) - kLeastFirstWord) / kDecade;
  first -= decades * kDecade;
  const auto make = [&](auto digits, int scale) {
    for (; scale > 0 && digits % 10 == 0; --scale) digits /= 10;
    const auto units = static_cast<Wide>(digits * PowerOfTen<Magnitude>(std::max(-scale, 0)));
    return Decimal(Packed(ordinal.first < 0 ? -units : units, std::max(scale, 0)));
  };
  const int scale = kFirstWordDigits - kLeastExponent - static_cast<int>(decades);
  if (ordinal.second == 0) return make(first, scale);
  return make(first * kPowers[kSecondWordDigits] + static_cast<std::uint64_t>(words),
              scale + kSecondWordDigits);
}

Decimal Decimal::TakeKey(std::string_view& key) {
  const unsigned flip = static_cast<unsigned char>(key[0]) < kKeyZero ? 0xFF : 0;
  const auto take = [&] {
    const unsigned byte = static_cast<unsigned char>(key[0]) ^ flip;
    key.remove_prefix(1);
    return byte;
  };
  const unsigned head = take();
  if (head == 0xFF) return {};
  Wide units = 0;
  for (unsigned left = head - kKeyZero; left != 0; --left) units = units << 8 | take();
  int scale = 0;
  for (unsigned digit = take(); digit != 0; digit = take(), ++scale) {
    units = units * 10 + (digit - '0');
  }
  return Decimal(Packed(flip != 0 ? -units : units, scale));
}

}  // namespace spillway
