#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <spillway/byte_buffer.h>
#include <spillway/types.h>

namespace spillway {

// An exact decimal number of up to 35 digits, or null. It can be a job's value; for a key, use
// AppendKey. Arithmetic skips nulls, and throws Error(kLimit) rather than round.
class Decimal {
 public:
  static constexpr int kMaxScale = 99;  // Digits after the point.
  static constexpr std::size_t kMaxTextBytes = 160;

  Decimal() = default;  // Null.
  // `units` divided by 10 to the power of `scale`.
  explicit Decimal(std::int64_t units, int scale = 0) : Decimal(Packed(units, scale)) {}

  // Like 12, -0.5, +.5 or 1.5e3, with any spaces around it. Nothing if it is not, or is too long.
  static std::optional<Decimal> Parse(std::string_view text);
  // Whether Parse fails at most because the number is too long.
  static bool LooksLikeOne(std::string_view text);

  bool is_null() const { return scale() == kNullScale; }
  // This times 10 to the power of `scale`, if that is a whole number that fits.
  std::optional<std::int64_t> Scaled(int scale) const;

  Decimal& operator+=(Decimal other) {
    // A total soon has as many places as any term. Two nulls add up to null.
    const auto fewer_places = static_cast<std::size_t>(scale() - other.scale());
    if (std::int64_t sum = 0;
        is_small() && other.is_small() && fewer_places < kSmallPowers.size() &&
        !__builtin_mul_overflow(other.low_ - other.scale(), kSmallPowers[fewer_places], &sum) &&
        !__builtin_add_overflow(low_, sum, &sum)) [[likely]] {
      low_ = sum;
      return *this;
    }
    if (other.is_null()) return *this;
    return *this = is_null() ? other : AddAligned(*this, other);
  }
  // Adds, and alters only the first word, if both are short and have one scale or `other` is null.
  bool AddIfAlike(Decimal other) {
    const int unlike = (scale() ^ other.scale()) & -int{!other.is_null()};
    std::int64_t sum = 0;
    if ((high_ | other.high_ | unlike) != 0 ||
        __builtin_add_overflow(low_, other.low_ & ~0xFF, &sum)) {
      return false;
    }
    low_ = sum;
    return true;
  }
  friend Decimal operator+(Decimal a, Decimal b) { return a += b; }

  // Rounded half away from zero, to 15 digits or to the dividend's last place if that is further.
  Decimal DividedBy(std::uint64_t divisor) const;

  // Null is less than any number.
  friend std::weak_ordering operator<=>(Decimal a, Decimal b) {
    const bool are_alike = a.scale() == b.scale() && a.is_small() && b.is_small();
    return are_alike ? a.low_ <=> b.low_ : CompareAligned(a, b);
  }
  friend bool operator==(Decimal a, Decimal b) { return std::is_eq(a <=> b); }

  // Without an exponent or trailing zeros. Null is empty.
  void AppendText(ByteBuffer& out) const;
  // Bytes that sort as the numbers do, or in reverse, and that anything may follow.
  void AppendKey(ByteBuffer& out, bool descending = false) const;
  // Takes an ascending key from the front of `key`.
  static Decimal TakeKey(std::string_view& key);

  // Two words that order as the numbers do. The second is zero for up to 17 significant digits, and
  // null counts as zero.
  using Ordinal = std::pair<std::int64_t, std::uint64_t>;
  Ordinal ordinal() const;
  static Decimal FromOrdinal(Ordinal ordinal);

  // For storing it. With up to 16 digits, the words are the units times 256 plus the scale, and
  // zero. For null they are 255 and zero.
  std::array<std::int64_t, 2> words() const { return {low_, high_}; }
  static Decimal FromWords(std::int64_t first, std::int64_t second) {
    Decimal number;
    number.low_ = first;
    number.high_ = second;
    return number;
  }

  SPILLWAY_FIELDS(low_, high_)

 private:
  __extension__ using Wide = __int128;
  __extension__ using Magnitude = unsigned __int128;
  struct Bits {
    Wide value;  // The units times 256, plus the scale.
  };
  static constexpr int kNullScale = 255;
  static constexpr std::array<std::int64_t, 10> kSmallPowers = {
      1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

  explicit Decimal(Bits bits)
      : low_(static_cast<std::int64_t>(bits.value)),
        high_(static_cast<std::int64_t>(bits.value >> 64) ^ low_ >> 63) {}
  static Bits Packed(Wide units, int scale) { return {units * 256 + scale}; }

  bool is_small() const { return high_ == 0; }
  Wide units() const { return (Wide{low_} ^ Wide{high_} << 64) >> 8; }
  bool is_negative() const { return (low_ ^ high_) < 0; }
  Magnitude magnitude() const { return static_cast<Magnitude>(is_negative() ? -units() : units()); }
  int scale() const { return static_cast<int>(low_ & 0xFF); }

  Decimal Trimmed() const;
  std::optional<Wide> UnitsAt(int scale) const;
  [[gnu::cold]] static Decimal AddAligned(Decimal a, Decimal b);
  static std::weak_ordering CompareAligned(Decimal a, Decimal b);

  std::int64_t low_ = kNullScale;
  std::int64_t high_ = 0;  // How the bits' upper half differs from the sign of the lower.
};

}  // namespace spillway
