// What the command line and the statistics call each value of an option.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <spillway/options.h>
#include <spillway/profile.h>

namespace spillway::detail {

template <class Enum>
inline constexpr auto kNames = nullptr;
template <>
inline constexpr auto kNames<Partitioner> =
    std::to_array<std::string_view>({"hash", "range", "hadoop"});
template <>
inline constexpr auto kNames<Spill> = std::to_array<std::string_view>({"auto", "always"});
template <>
inline constexpr auto kNames<SpillCodec> = std::to_array<std::string_view>({"none", "lz4", "zstd"});
template <>
inline constexpr auto kNames<ReadMethod> = std::to_array<std::string_view>({"mmap", "pread"});
template <>
inline constexpr auto kNames<Phase> = std::to_array<std::string_view>({"map", "merge", "reduce"});
template <>
inline constexpr auto kNames<Activity> = std::to_array<std::string_view>(
    {"read", "map", "sort", "spill", "merge", "reduce", "write", "commit", "wait"});

template <class Enum>
std::string_view NameOf(Enum value) {
  return kNames<Enum>[static_cast<std::size_t>(value)];
}

}  // namespace spillway::detail
