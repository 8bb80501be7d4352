#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>

#include <spillway/detail/encoding.h>
#include <spillway/detail/shapes.h>

namespace spillway::detail {

// hashCode() of the matching Writable. Hadoop has no tuples or containers as keys; they hash as a
// Java list of their parts does, which is also how Text treats its bytes.
template <class T>
std::uint32_t HadoopHash(const T& key) {
  if constexpr (std::same_as<T, Nothing>) {
    return 0;
  } else if constexpr (std::same_as<T, bool>) {
    return key ? 0 : 1;
  } else if constexpr (std::same_as<T, char>) {
    return static_cast<std::uint32_t>(static_cast<signed char>(key));
  } else if constexpr (std::floating_point<T>) {
    return static_cast<std::uint32_t>(std::bit_cast<BitsOf<T>>(key));
  } else if constexpr (Number<T>) {
    return static_cast<std::uint32_t>(key);
  } else if constexpr (kIsInstance<T, Descending>) {
    return HadoopHash(key.value);
  } else if constexpr (kIsInstance<T, std::optional>) {
    return key ? HadoopHash(*key) : 0;
  } else {
    std::uint32_t hash = 1;
    const auto add = [&](const auto& part, bool = false) { hash = 31 * hash + HadoopHash(part); };
    if constexpr (Product<T>) {
      ForEachField(key, add);
    } else {
      for (const auto& element : key) add(element);
    }
    return hash;
  }
}

}  // namespace spillway::detail
