#include "sequence/serialized.h"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>
#include <spillway/error.h>

namespace spillway {
namespace {

struct WritableKind {
  std::string_view class_name;
  int bytes = 0;  // Of the number. A VInt or VLong takes fewer if it can.
};

// In the order of the enumeration.
constexpr auto kWritableKinds = std::to_array<WritableKind>({
    {"org.apache.hadoop.io.NullWritable"},
    {"org.apache.hadoop.io.BooleanWritable", 1},
    {"org.apache.hadoop.io.ByteWritable", 1},
    {"org.apache.hadoop.io.ShortWritable", 2},
    {"org.apache.hadoop.io.IntWritable", 4},
    {"org.apache.hadoop.io.LongWritable", 8},
    {"org.apache.hadoop.io.VIntWritable", 4},
    {"org.apache.hadoop.io.VLongWritable", 8},
    {"org.apache.hadoop.io.FloatWritable", 4},
    {"org.apache.hadoop.io.DoubleWritable", 8},
    {"org.apache.hadoop.io.Text"},
    {"org.apache.hadoop.io.BytesWritable"},
});

// A VLong from here to 127 is one byte. Each of the 16 bytes below says how many follow: the first
// eight for a positive number, and the rest for the complement of a negative one.
constexpr int kLeastOneByteVLong = -112;

int WidthOf(WritableType type) { return kWritableKinds.at(static_cast<std::size_t>(type)).bytes; }

bool IsVariable(WritableType type) {
  return type == WritableType::kVInt || type == WritableType::kVLong;
}

std::int64_t SignExtended(std::uint64_t bits, int bytes) {
  const int unused_bits = 64 - 8 * bytes;
  return static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
}

std::uint64_t FromBigEndian(std::string_view bytes) {
  std::uint64_t bits = 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<std::uint8_t>(byte);
  return bits;
}

}  // namespace

std::optional<WritableType> FindWritableType(std::string_view class_name) {
  const auto* const found =
      std::ranges::find(kWritableKinds, class_name, &WritableKind::class_name);
  if (found == kWritableKinds.end()) return std::nullopt;
  return static_cast<WritableType>(found - kWritableKinds.begin());
}

std::string_view ClassName(WritableType type) {
  return kWritableKinds.at(static_cast<std::size_t>(type)).class_name;
}

namespace detail {

void Deserializer::MarkMalformed() {
  if (state_ == State::kSound) state_ = State::kMalformed;
}

std::string_view Deserializer::Bytes(std::int64_t count) {
  if (count < 0) MarkMalformed();
  if (state_ == State::kSound && count > std::ssize(rest_)) state_ = State::kCutShort;
  if (state_ != State::kSound) return {};
  const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count));
  rest_.remove_prefix(taken.size());
  return taken;
}

std::int64_t Deserializer::Fixed(int bytes) {
  return SignExtended(FromBigEndian(Bytes(bytes)), bytes);
}

std::int64_t Deserializer::VLong() {
  const std::int64_t first = Fixed(1);
  if (first >= kLeastOneByteVLong) return first;
  const std::int64_t code = kLeastOneByteVLong - 1 - first;
  const std::uint64_t bits = FromBigEndian(Bytes(code % 8 + 1));
  return state_ == State::kSound ? static_cast<std::int64_t>(code < 8 ? bits : ~bits) : 0;
}

std::optional<Writable> Deserialized(WritableType type, std::string_view bytes) {
  Deserializer from(bytes);
  Writable value{type};
  if (HasBytes(type)) {
    value.bytes = type == WritableType::kText ? from.Text() : from.Bytes(from.Fixed(4));
  } else if (IsWhole(type)) {
    value.whole = IsVariable(type) ? from.VLong() : from.Fixed(WidthOf(type));
  } else if (type == WritableType::kFloat) {
    value.real = std::bit_cast<float>(static_cast<std::int32_t>(from.Fixed(4)));
  } else if (type == WritableType::kDouble) {
    value.real = std::bit_cast<double>(from.Fixed(8));
  }
  if (from.state() != Deserializer::State::kSound || !from.rest().empty()) return std::nullopt;
  return value;
}

void AppendFixed(ByteBuffer& out, std::int64_t number, int bytes) {
  char* const to = out.Reserve(sizeof number);
  Store(to, BigEndian(static_cast<std::uint64_t>(number) << (64 - 8 * bytes)));
  out.SetEnd(to + bytes);
}

void AppendVLong(ByteBuffer& out, std::int64_t number) {
  if (number >= kLeastOneByteVLong && number <= 127) return AppendFixed(out, number, 1);
  const std::int64_t digits = number < 0 ? ~number : number;
  const int bytes = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(digits)) + 7) / 8;
  AppendFixed(out, kLeastOneByteVLong - bytes - (number < 0 ? 8 : 0), 1);
  AppendFixed(out, digits, bytes);
}

void AppendWithLength(ByteBuffer& out, std::string_view text) {
  AppendVLong(out, std::ssize(text));
  out.Append(text);
}

void AppendSerialized(ByteBuffer& out, const Writable& value) {
  const WritableType type = value.type;
  if (type == WritableType::kText) {
    AppendWithLength(out, value.bytes);
  } else if (type == WritableType::kBytes) {
    AppendFixed(out, std::ssize(value.bytes), 4);
    out.Append(value.bytes);
  } else if (type == WritableType::kFloat) {
    AppendFixed(out, std::bit_cast<std::int32_t>(static_cast<float>(value.real)), 4);
  } else if (type == WritableType::kDouble) {
    AppendFixed(out, std::bit_cast<std::int64_t>(value.real), 8);
  } else if (IsWhole(type)) {
    if (SignExtended(static_cast<std::uint64_t>(value.whole), WidthOf(type)) != value.whole) {
      throw Error(ErrorCode::kLimit,
                  fmt::format("{} does not fit {}", value.whole, ClassName(type)));
    }
    IsVariable(type) ? AppendVLong(out, value.whole) : AppendFixed(out, value.whole, WidthOf(type));
  }
}

}  // namespace detail
}  // namespace spillway
