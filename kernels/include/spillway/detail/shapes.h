// Sorts key and value types into the few shapes that encoding, hashing and printing know.
#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/types.h>

namespace spillway::detail {

template <class T, template <class...> class Template>
inline constexpr bool kIsInstance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsInstance<Template<Arguments...>, Template> = true;

template <class T>
concept Number = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

template <class T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;

template <class T>
concept ListsOwnFields = requires(T& value) { value.SpillwayFields(); };

template <class T>
concept HasFieldList = !std::same_as<std::remove_const_t<decltype(kFields<T>)>, Nothing>;

// Nothing, pairs, tuples, arrays and the user's structs.
template <class T>
concept Product = std::same_as<T, Nothing> || ListsOwnFields<T> || HasFieldList<T> ||
                  requires { std::tuple_size<T>::value; };

// Vectors, maps, sets and the like.
template <class T>
concept Container = !Text<T> && !Product<T> && std::ranges::forward_range<T> &&
                    requires(T& all, typename T::value_type one) { all.insert(all.end(), one); };

// A tuple of references to the fields of a Product.
template <class T>
auto FieldsOf(T& value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::same_as<Plain, Nothing>) {
    return std::tuple<>();
  } else if constexpr (ListsOwnFields<Plain>) {
    return value.SpillwayFields();
  } else if constexpr (HasFieldList<Plain>) {
    return std::apply([&](auto... member) { return std::tie(value.*member...); }, kFields<Plain>);
  } else {
    return std::apply([](auto&... field) { return std::tie(field...); }, value);
  }
}

template <class T>
inline constexpr std::size_t kFieldCount =
    std::tuple_size_v<decltype(FieldsOf(std::declval<T&>()))>;

template <class T, std::size_t kIndex>
using FieldType =
    std::remove_cvref_t<std::tuple_element_t<kIndex, decltype(FieldsOf(std::declval<T&>()))>>;

// Calls visit(field, is_last), where is_last is a std::bool_constant.
template <class T, class Visit>
void ForEachField(T& value, Visit&& visit) {
  [[maybe_unused]] const auto fields = FieldsOf(value);
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    (visit(std::get<kIndex>(fields), std::bool_constant<kIndex + 1 == sizeof...(kIndex)>()), ...);
  }(std::make_index_sequence<kFieldCount<T>>());
}

// What a container's elements are built as; a map's own value type has a const key.
template <class T>
struct ElementOf {
  using Type = typename T::value_type;
};
template <class T>
  requires requires { typename T::mapped_type; }
struct ElementOf<T> {
  using Type = std::pair<typename T::key_type, typename T::mapped_type>;
};

// Whether test(std::type_identity<Part>()) holds for T or for any type that T is made of.
template <class T, class Test>
constexpr bool AnyPart(Test test) {
  if (test(std::type_identity<T>())) return true;
  if constexpr (kIsInstance<T, Descending>) {
    return AnyPart<decltype(T::value)>(test);
  } else if constexpr (kIsInstance<T, std::optional>) {
    return AnyPart<typename T::value_type>(test);
  } else if constexpr (Product<T>) {
    return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return (AnyPart<FieldType<T, kIndex>>(test) || ...);
    }(std::make_index_sequence<kFieldCount<T>>());
  } else if constexpr (Container<T>) {
    return AnyPart<typename ElementOf<T>::Type>(test);
  }
  return false;
}

template <class T>
concept Encodable =
    std::default_initializable<T> && !AnyPart<T>([]<class P>(std::type_identity<P>) {
      return !(Number<P> || Text<P> || Product<P> || Container<P> || kIsInstance<P, Descending> ||
               kIsInstance<P, std::optional>);
    });

// Equal hash containers may iterate in different orders, so they cannot be keys.
template <class T>
concept EncodableKey =
    Encodable<T> &&
    !AnyPart<T>([]<class P>(std::type_identity<P>) { return requires { typename P::hasher; }; });

template <class T>
concept HoldsViews =
    AnyPart<T>([]<class P>(std::type_identity<P>) { return std::same_as<P, std::string_view>; });

// T with std::string in place of std::string_view. Both have the same encoding.
template <class T>
struct OwnedOf {
  using Type = T;
};
template <class T>
using Owned = typename OwnedOf<T>::Type;

template <>
struct OwnedOf<std::string_view> {
  using Type = std::string;
};
template <class T>
struct OwnedOf<Descending<T>> {
  using Type = Descending<Owned<T>>;
};
template <class T>
struct OwnedOf<std::optional<T>> {
  using Type = std::optional<Owned<T>>;
};
template <class T>
struct OwnedOf<std::vector<T>> {
  using Type = std::vector<Owned<T>>;
};
template <class T>
struct OwnedOf<std::set<T>> {
  using Type = std::set<Owned<T>>;
};
template <class K, class V>
struct OwnedOf<std::map<K, V>> {
  using Type = std::map<Owned<K>, Owned<V>>;
};
template <class A, class B>
struct OwnedOf<std::pair<A, B>> {
  using Type = std::pair<Owned<A>, Owned<B>>;
};
template <class... T>
struct OwnedOf<std::tuple<T...>> {
  using Type = std::tuple<Owned<T>...>;
};

}  // namespace spillway::detail
