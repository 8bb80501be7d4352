// Hadoop's SequenceFiles, as an input format and an output format.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/detail/encoding.h>
#include <spillway/detail/sequence_bytes.h>
#include <spillway/error.h>
#include <spillway/text.h>
#include <spillway/writable.h>

namespace spillway {

// As Java's toString() gives it, so bytes are in hexadecimal. A null is empty.
void AppendWritableText(ByteBuffer& out, const Writable& value);

namespace detail {

template <class T>
constexpr WritableType UsualWritableType() {
  using enum WritableType;
  if constexpr (Text<T>) {
    return kText;
  } else if constexpr (std::same_as<T, bool>) {
    return kBoolean;
  } else if constexpr (std::integral<T>) {
    constexpr int kDigits = std::numeric_limits<T>::digits;
    return kDigits < 8 ? kByte : kDigits < 16 ? kShort : kDigits < 32 ? kInt : kLong;
  } else if constexpr (std::floating_point<T>) {
    return std::same_as<T, float> ? kFloat : kDouble;
  } else {
    static_assert(std::same_as<T, Nothing>,
                  "spillway: a SequenceFile holds text, numbers, booleans and Nothing");
    return kNull;
  }
}

// Whether the two are the same kind of value, perhaps of different widths.
template <class T>
constexpr bool IsLike(WritableType type) {
  constexpr WritableType kUsual = UsualWritableType<T>();
  return IsWhole(type) == IsWhole(kUsual) && IsReal(type) == IsReal(kUsual) &&
         HasBytes(type) == HasBytes(kUsual);
}

template <class T>
bool CanRead(WritableType type) {
  if constexpr (std::same_as<T, Writable> || std::same_as<T, Nothing>) {
    return true;
  } else {
    return IsLike<T>(type) && !(std::same_as<T, float> && type == WritableType::kDouble);
  }
}

template <class To, class From>
To Narrowed(From number) {
  const auto narrow = static_cast<To>(number);
  if (std::cmp_equal(+narrow, +number)) return narrow;
  throw Error(ErrorCode::kLimit,
              ToText(+number) + " does not fit its type, in or for a SequenceFile");
}

template <class T>
T FromWritable([[maybe_unused]] const Writable& value) {
  if constexpr (std::same_as<T, Writable>) return value;
  if constexpr (std::same_as<T, Nothing>) return {};
  if constexpr (Text<T>) return T(value.bytes);
  if constexpr (std::integral<T>) return Narrowed<T>(value.whole);
  if constexpr (std::floating_point<T>) return static_cast<T>(value.real);
}

template <class T>
Writable ToWritable(WritableType type, [[maybe_unused]] const T& value) {
  Writable writable{type};
  if constexpr (Text<T>) writable.bytes = value;
  if constexpr (std::integral<T>) writable.whole = Narrowed<std::int64_t>(value);
  if constexpr (std::floating_point<T>) writable.real = value;
  return writable;
}

}  // namespace detail

// K and V are text, for Text or BytesWritable; an integer or bool, for any whole number that fits;
// float or double; Nothing, to pass over any; or Writable, to take any.
template <class K, class V>
struct SequenceInputFormat {
  using Record = std::pair<K, V>;

  static FramingPtr framing() {
    return detail::SequenceFraming(detail::CanRead<K>, detail::CanRead<V>);
  }

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    detail::ReadSequenceBlock(block, [&](std::span<const detail::SequenceRecord> records) {
      for (const auto& [key, value, offset] : records) {
        map(Record(detail::FromWritable<K>(key), detail::FromWritable<V>(value)), offset);
      }
    });
  }
};

// For Formatted(sink, format). K and V are the types of the job's output.
template <class K, class V>
class SequenceOutputFormat {
 public:
  struct Layout {
    SequenceCompression compression = SequenceCompression::kNone;
    HadoopCodec codec = HadoopCodec::kDeflate;
    WritableType key_type = detail::UsualWritableType<K>();
    WritableType value_type = detail::UsualWritableType<V>();
  };

  SequenceOutputFormat() : SequenceOutputFormat(Layout()) {}
  // Throws Error(kUsage) for a Writable of another kind, such as a number for text.
  explicit SequenceOutputFormat(const Layout& layout)
      : writer_({layout.key_type, layout.value_type, layout.compression, layout.codec}) {
    if (detail::IsLike<K>(layout.key_type) && detail::IsLike<V>(layout.value_type)) return;
    throw Error(ErrorCode::kUsage,
                "a SequenceFile's Writables must be of the same kinds as the job's types");
  }

  std::string header() const { return writer_.header(); }

  void operator()(const K& key, const V& value, ByteBuffer& out) const {
    detail::SequenceWriter::Append(detail::ToWritable(writer_.layout().key_type, key),
                                   detail::ToWritable(writer_.layout().value_type, value), out);
  }

  void Pack(std::string_view records, ByteBuffer& out) const { writer_.Pack(records, out); }

 private:
  detail::SequenceWriter writer_;
};

}  // namespace spillway
