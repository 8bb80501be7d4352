// Turns keys and values into bytes and back. A key's bytes sort as the key does, so one compiled
// sort and one merge serve every job.
//
//                      in a key                                   in a value
//   integer            big-endian, sign bit flipped               as in memory
//   float              big-endian, ordered: -0 < 0, NaN last      as in memory
//   string             00 becomes 00 FF; ends with 00 00          u32 length, bytes
//   last string        its bytes                                  its bytes
//   container          01 before each element; ends with 00       the same
//   optional           00, or 01 and the element                  the same
//   Descending         the encoding with every bit flipped        the element
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include <spillway/detail/bytes.h>
#include <spillway/detail/record.h>
#include <spillway/detail/shapes.h>

namespace spillway::detail {

struct Form {
  bool ordered = false;
  bool last = true;  // Nothing follows, so a string needs no end mark.
  bool flipped = false;

  constexpr Form Inner(bool is_last = false) const { return {ordered, last && is_last, flipped}; }
  constexpr Form Reversed() const { return ordered ? Form{true, false, !flipped} : *this; }
  constexpr char Flip(char byte) const { return flipped ? static_cast<char>(~byte) : byte; }
};
inline constexpr Form kKeyForm{.ordered = true};
inline constexpr Form kValueForm{.ordered = false};

// The size of every T's encoding, or kVariableBytes.
template <class T>
constexpr std::size_t FixedBytes() {
  if constexpr (Number<T>) {
    return sizeof(T);
  } else if constexpr (kIsInstance<T, Descending>) {
    return FixedBytes<decltype(T::value)>();
  } else if constexpr (Product<T>) {
    return []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      const bool varies = ((FixedBytes<FieldType<T, kIndex>>() == kVariableBytes) || ...);
      return varies ? kVariableBytes : (FixedBytes<FieldType<T, kIndex>>() + ... + 0);
    }(std::make_index_sequence<kFieldCount<T>>());
  } else {
    return kVariableBytes;
  }
}

template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
inline constexpr auto kSignBit = static_cast<BitsOf<T>>(BitsOf<T>{1} << (sizeof(T) * 8 - 1));

template <Number T>
BitsOf<T> ToOrderedBits(T number) {
  if constexpr (std::is_enum_v<T>) {
    return ToOrderedBits(static_cast<std::underlying_type_t<T>>(number));
  } else if constexpr (std::is_floating_point_v<T>) {
    if (__builtin_isnan(number)) number = std::numeric_limits<T>::quiet_NaN();
    const auto bits = std::bit_cast<BitsOf<T>>(number);
    return (bits & kSignBit<T>) != 0 ? ~bits : bits | kSignBit<T>;
  } else {
    return std::bit_cast<BitsOf<T>>(number) ^ (std::is_signed_v<T> ? kSignBit<T> : BitsOf<T>{0});
  }
}

template <Number T>
T FromOrderedBits(BitsOf<T> bits) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(FromOrderedBits<std::underlying_type_t<T>>(bits));
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>((bits & kSignBit<T>) != 0 ? bits ^ kSignBit<T> : ~bits);
  } else {
    return static_cast<T>(std::is_signed_v<T> ? bits ^ kSignBit<T> : bits);
  }
}

// Owns the strings that decoding had to unescape, for as long as views of them are in use.
using DecodedStrings = std::forward_list<std::string>;

// Follows an escaped string, in which each zero byte has another byte after it.
inline constexpr std::uint16_t kTextEnd = 0;

std::size_t EscapedBytes(std::string_view text);
char* WriteEscaped(char* to, std::string_view text, bool flipped);
// Takes one escaped string from the front of `from`.
std::string_view ReadEscaped(std::string_view& from, bool flipped, DecodedStrings& strings);

template <Form kForm, class T>
std::size_t EncodedBytes(const T& value) {
  if constexpr (FixedBytes<T>() != kVariableBytes) {
    return FixedBytes<T>();
  } else if constexpr (Text<T>) {
    if constexpr (kForm.last) return value.size();
    return kForm.ordered ? EscapedBytes(value) : sizeof(std::uint32_t) + value.size();
  } else if constexpr (kIsInstance<T, Descending>) {
    return EncodedBytes<kForm.Reversed()>(value.value);
  } else if constexpr (kIsInstance<T, std::optional>) {
    return 1 + (value ? EncodedBytes<kForm>(*value) : 0);
  } else if constexpr (Product<T>) {
    std::size_t bytes = 0;
    ForEachField(value, [&]<bool kLast>(const auto& field, std::bool_constant<kLast>) {
      bytes += EncodedBytes<kForm.Inner(kLast)>(field);
    });
    return bytes;
  } else {
    std::size_t bytes = 1;
    for (const auto& element : value) bytes += 1 + EncodedBytes<kForm.Inner()>(element);
    return bytes;
  }
}

// Writes EncodedBytes(value) bytes and returns their end.
template <Form kForm, class T>
char* Encode(char* to, const T& value) {
  if constexpr (Number<T>) {
    if constexpr (!kForm.ordered) return Store(to, value);
    const auto bits = BigEndian(ToOrderedBits(value));
    return Store(to, kForm.flipped ? static_cast<BitsOf<T>>(~bits) : bits);
  } else if constexpr (Text<T>) {
    if constexpr (kForm.last) return Copy(to, value);
    if constexpr (kForm.ordered) return WriteEscaped(to, value, kForm.flipped);
    return Copy(Store(to, static_cast<std::uint32_t>(value.size())), value);
  } else if constexpr (kIsInstance<T, Descending>) {
    return Encode<kForm.Reversed()>(to, value.value);
  } else if constexpr (kIsInstance<T, std::optional>) {
    to = Store(to, kForm.Flip(value ? 1 : 0));
    return value ? Encode<kForm>(to, *value) : to;
  } else if constexpr (Product<T>) {
    ForEachField(value, [&]<bool kLast>(const auto& field, std::bool_constant<kLast>) {
      to = Encode<kForm.Inner(kLast)>(to, field);
    });
    return to;
  } else {
    for (const auto& element : value) to = Encode<kForm.Inner()>(Store(to, kForm.Flip(1)), element);
    return Store(to, kForm.Flip(0));
  }
}

template <class T>
T Take(std::string_view& from) {
  const T value = Load<T>(from.data());
  from.remove_prefix(sizeof value);
  return value;
}

// Takes one encoding from the front of `from` and stores it in a default-constructed `value`.
// Views in `value` point into `from` or `strings`.
template <Form kForm, class T>
void DecodeInto(T& value, std::string_view& from, DecodedStrings& strings) {
  if constexpr (Number<T> && !kForm.ordered) {
    value = Take<T>(from);
  } else if constexpr (Number<T>) {
    const auto bits = BigEndian(Take<BitsOf<T>>(from));
    value = FromOrderedBits<T>(kForm.flipped ? static_cast<BitsOf<T>>(~bits) : bits);
  } else if constexpr (Text<T> && kForm.ordered && !kForm.last) {
    value = ReadEscaped(from, kForm.flipped, strings);
  } else if constexpr (Text<T>) {
    const std::size_t bytes = kForm.last ? from.size() : Take<std::uint32_t>(from);
    value = std::string_view(from.data(), bytes);
    from.remove_prefix(bytes);
  } else if constexpr (kIsInstance<T, Descending>) {
    DecodeInto<kForm.Reversed()>(value.value, from, strings);
  } else if constexpr (kIsInstance<T, std::optional>) {
    if (Take<char>(from) != kForm.Flip(1)) return value.reset();
    DecodeInto<kForm>(value.emplace(), from, strings);
  } else if constexpr (Product<T>) {
    ForEachField(value, [&]<bool kLast>(auto& field, std::bool_constant<kLast>) {
      DecodeInto<kForm.Inner(kLast)>(field, from, strings);
    });
  } else {
    value.clear();
    while (Take<char>(from) == kForm.Flip(1)) {
      typename ElementOf<T>::Type element{};
      DecodeInto<kForm.Inner()>(element, from, strings);
      value.insert(value.end(), std::move(element));
    }
  }
}

// A decoded key or value, together with any strings that its views need.
template <class T, Form kForm>
class Decoded {
 public:
  explicit Decoded(std::string_view bytes) {
    DecodeInto<kForm>(value_, bytes, strings_);
    rest_ = bytes;
  }

  T& operator*() { return value_; }
  // The bytes after the encoding.
  std::string_view rest() const { return rest_; }

 private:
  T value_{};
  DecodedStrings strings_;
  std::string_view rest_;
};

template <class T>
using DecodedKey = Decoded<T, kKeyForm>;
template <class T>
using DecodedValue = Decoded<T, kValueForm>;

}  // namespace spillway::detail
