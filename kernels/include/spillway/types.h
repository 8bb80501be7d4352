// The types that keys and values are made of, besides those of the standard library.
#pragma once

#include <compare>
#include <concepts>
#include <tuple>
#include <type_traits>
#include <utility>

namespace spillway {

// A key or value that holds nothing, like Hadoop's NullWritable. It takes no space and is left out
// of text output together with its separator.
struct Nothing {
  friend auto operator<=>(Nothing, Nothing) = default;
};

// A key, or a field of one, that sorts in descending order.
template <class T>
struct Descending {
  T value{};

  Descending() = default;
  template <std::convertible_to<T> From>
  Descending(From from) : value(static_cast<T>(std::move(from))) {}
  operator const T&() const { return value; }

  friend bool operator==(const Descending&, const Descending&) = default;
  friend auto operator<=>(const Descending& a, const Descending& b) { return b.value <=> a.value; }
};

// Makes a struct a key or a value. Keys sort by the fields in the order listed.
//
//   struct Visit { std::string page; int hour; SPILLWAY_FIELDS(page, hour) };
#define SPILLWAY_FIELDS(...)                              \
  auto SpillwayFields() { return std::tie(__VA_ARGS__); } \
  auto SpillwayFields() const { return std::tie(__VA_ARGS__); }

// The same for a struct that you cannot edit:
//
//   template <> inline constexpr auto spillway::kFields<Point> = std::tuple{&Point::x, &Point::y};
template <class T>
inline constexpr auto kFields = Nothing{};

}  // namespace spillway
