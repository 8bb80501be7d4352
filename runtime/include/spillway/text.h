// Keys and values as text, laid out as Hadoop's TextOutputFormat does it.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <spillway/byte_buffer.h>
#include <spillway/detail/digits.h>
#include <spillway/detail/shapes.h>

namespace spillway {
namespace detail {

void AppendFloat(ByteBuffer& out, float number);
void AppendFloat(ByteBuffer& out, double number);

}  // namespace detail

// Strings are written unescaped, fields with `separator` between them, and the elements of a
// container with commas ("key=value" for a map). A type with a member
// `void AppendText(spillway::ByteBuffer&) const` prints itself.
template <class T>
void AppendText(ByteBuffer& out, const T& value, std::string_view separator = "\t") {
  if constexpr (requires { value.AppendText(out); }) {
    value.AppendText(out);
  } else if constexpr (std::convertible_to<const T&, std::string_view> || std::same_as<T, char>) {
    out.Append(value);
  } else if constexpr (std::same_as<T, bool>) {
    out.Append(value ? "true" : "false");
  } else if constexpr (std::is_enum_v<T>) {
    AppendText(out, +static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::integral<T>) {
    constexpr int kMaxBytes = 21;
    const bool is_negative = std::cmp_less(+value, 0);
    const auto bits = static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
    char* const to = out.Reserve(kMaxBytes);
    *to = '-';
    out.SetEnd(detail::WriteWholeNumber(to + int{is_negative}, is_negative ? -bits : bits));
  } else if constexpr (std::floating_point<T>) {
    detail::AppendFloat(out, value);
  } else if constexpr (detail::kIsInstance<T, Descending>) {
    AppendText(out, value.value, separator);
  } else if constexpr (detail::kIsInstance<T, std::optional>) {
    if (value) AppendText(out, *value, separator);
  } else if constexpr (detail::Product<T>) {
    detail::ForEachField(value, [&](const auto& field, bool is_last) {
      AppendText(out, field, separator);
      if (!is_last) out.Append(separator);
    });
  } else {
    std::string_view comma;
    for (const auto& element : value) {
      out.Append(std::exchange(comma, ","));
      AppendText(out, element, requires { typename T::mapped_type; } ? "=" : ":");
    }
  }
}

template <class T>
std::string ToText(const T& value) {
  ByteBuffer out;
  AppendText(out, value);
  return std::string(out.view());
}

// The default output format: key, separator, value, terminator. A side that is Nothing is left out
// with the separator.
struct TextFormat {
  std::string separator = "\t";
  char terminator = '\n';

  template <class K, class V>
  void operator()(const K& key, const V& value, ByteBuffer& out) const {
    constexpr bool kHasKey = !std::same_as<K, Nothing>;
    constexpr bool kHasValue = !std::same_as<V, Nothing>;
    AppendText(out, key);
    if constexpr (kHasKey && kHasValue) {
      separator.size() == 1 ? out.Append(separator[0]) : out.Append(separator);
    }
    AppendText(out, value);
    if constexpr (kHasKey || kHasValue) out.Append(terminator);
  }
};

}  // namespace spillway
