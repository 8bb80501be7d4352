// A value of one of Hadoop's common Writable classes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spillway {

enum class WritableType : std::uint8_t {
  kNull,
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kVInt,
  kVLong,
  kFloat,
  kDouble,
  kText,
  kBytes,
};

// By the name of its class, such as org.apache.hadoop.io.Text.
std::optional<WritableType> FindWritableType(std::string_view class_name);
std::string_view ClassName(WritableType type);

constexpr bool IsWhole(WritableType type) {
  return type >= WritableType::kBoolean && type <= WritableType::kVLong;
}
constexpr bool IsReal(WritableType type) {
  return type == WritableType::kFloat || type == WritableType::kDouble;
}
constexpr bool HasBytes(WritableType type) { return type >= WritableType::kText; }

// The type says which of the other members counts.
struct Writable {
  WritableType type = WritableType::kNull;
  std::int64_t whole = 0;
  double real = 0;
  std::string_view bytes = {};
};

}  // namespace spillway
