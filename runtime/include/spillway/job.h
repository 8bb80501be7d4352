// Describes a job. Each step returns a new job, so steps chain:
//
//   Map<K, V>(mapper).Combine(std::plus{}).Reduce(reducer)
//
// All threads share the functions given here, and call them as const. The exception is a mapper
// or reducer with state (a Setup, a Cleanup or a non-const call operator): each task gets a copy.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <spillway/detail/shapes.h>
#include <spillway/emitter.h>
#include <spillway/gathering.h>
#include <spillway/values.h>

namespace spillway {
namespace detail {

struct Absent {};
template <class T>
concept Present = !std::same_as<T, Absent>;

// The steps of a job, by their place in its tuple.
enum Step : std::size_t { kMapper, kCombiner, kReducer, kPartitioner, kLess, kGroup, kValueOrder };

// In the reducer's place, for a job without a reduce side.
struct NoShuffle {};

// In the place of a step that failed its check. A job with one is compiled no further, so that the
// check's message is the only error.
struct Rejected {};

template <bool kFits, class F>
auto Checked([[maybe_unused]] F&& step) {
  if constexpr (kFits) {
    return std::forward<F>(step);
  } else {
    return Rejected();
  }
}

template <class F, class K, class V, class OutK, class OutV>
concept ReducerOf = std::is_invocable_v<F&, const K&, Values<K, V>&, Emitter<OutK, OutV>&>;

// One that returns nothing and accepts a temporary could only be adding to a copy.
template <class F, class V>
concept CombinerOf = requires(const F& f, Owned<V>& into, const Owned<V>& more) {
  static_cast<Owned<V>>(f(into, more));
} || requires(const F& f, Owned<V>& into, const Owned<V>& more) {
  { f(into, more) } -> std::same_as<void>;
  requires std::is_empty_v<V> || !std::is_invocable_v<const F&, Owned<V>, const Owned<V>&>;
};

template <class F>
struct BytesCombiner {
  std::size_t value_bytes;
  F fold;
  Gathering gathering;
  bool allows_any_order = false;
};

template <class F, class T>
using Projection = std::remove_cvref_t<std::invoke_result_t<const F&, const T&>>;

struct EmitPair {
  template <class Pair, class Emit>
    requires(std::tuple_size<Pair>::value == 2)
  void operator()(const Pair& pair, Emit& emit) const {
    emit(std::get<0>(pair), std::get<1>(pair));
  }
};

}  // namespace detail

// For CombineBytes. Each has a `char* into` and a `const char* from`.
using Folds = std::span<const detail::Fold>;

// Two jobs, of which the second maps the first one's output as std::pair<key, value>.
template <class First, class Second>
struct Chain {
  using OutputKey = typename Second::OutputKey;
  using OutputValue = typename Second::OutputValue;

  template <class Next>
  Chain<Chain, Next> Then(Next next) const {
    return {*this, std::move(next)};
  }

  First first;
  Second second;
};

template <class K, class V, class OutK, class OutV, class... Steps>
class Job {
 public:
  using Key = K;
  using Value = V;
  using OutputKey = OutK;
  using OutputValue = OutV;

  template <detail::Step kStep>
  using StepType = std::tuple_element_t<kStep, std::tuple<Steps...>>;

  static constexpr bool kIsRejected = (std::same_as<Steps, detail::Rejected> || ...);

  explicit Job(Steps... steps) : steps_(std::move(steps)...) {}

  template <detail::Step kStep>
  const StepType<kStep>& step() const {
    return std::get<kStep>(steps_);
  }

  // Merges values of one key as early as possible, so it must be associative and commutative.
  // `V(V, V)` or `void(V& into, const V&)`, after which a reducer sees one value per key; or,
  // more slowly, a reducer that emits the key it is given.
  template <class F>
  auto Combine(F combiner) const {
    constexpr bool kFits = requires {
      requires kIsRejected || detail::CombinerOf<F, V> || detail::ReducerOf<F, K, V, K, V>;
    };
    static_assert(kFits, "spillway: a combiner is V(V, V), void(V& into, const V&) or a reducer");
    return With<detail::kCombiner>(detail::Checked<kFits>(std::move(combiner)));
  }

  // The same, and as fast, for values whose one size is chosen at run time. V is std::string_view,
  // and `fold(char* into, const char* more)` adds one value to another. Neither is aligned. If
  // there is a `fold(Folds)` too, it is given many such pairs at once, to add in their order.
  // With `gathering`, the mapper puts a GatheredNumber after each value.
  template <class F>
  auto CombineBytes(std::size_t value_bytes, F fold, Gathering gathering = nullptr) const {
    constexpr bool kFits =
        std::same_as<V, std::string_view> && std::is_invocable_v<const F&, char*, const char*>;
    static_assert(kFits, "spillway: CombineBytes takes void(char*, const char*), for string views");
    return With<detail::kCombiner>(detail::Checked<kFits>(
        detail::BytesCombiner<F>{value_bytes, std::move(fold), std::move(gathering)}));
  }

  // After CombineBytes: lets the keys reach the reducer or the output in any order, which saves
  // sorting them. A reducer with state then gets a copy for each of many pieces of its part.
  Job InAnyOrder() const {
    static_assert(detail::kIsInstance<StepType<detail::kCombiner>, detail::BytesCombiner>,
                  "spillway: InAnyOrder follows CombineBytes");
    Job job = *this;
    std::get<detail::kCombiner>(job.steps_).allows_any_order = true;
    return job;
  }

  // `reducer(key, values, emit)` is called once per key, in key order, with the values in input
  // order. Without a reducer, every record is written.
  template <class NewKey = K, class NewValue = V, class F>
  auto Reduce(F reducer) const {
    constexpr bool kEncodes = detail::Encodable<NewKey> && detail::Encodable<NewValue>;
    static_assert(kIsRejected || kEncodes,
                  "spillway: unsupported output type; does a struct lack SPILLWAY_FIELDS?");
    constexpr bool kFits = requires {
      // GCC 16 cannot use kEncodes in here.
      requires kIsRejected || (!detail::Encodable<NewKey>) || (!detail::Encodable<NewValue>) ||
                   detail::ReducerOf<F, K, V, NewKey, NewValue>;
    };
    static_assert(
        kFits, "spillway: a reducer is called as reducer(const K& key, auto& values, auto& emit)");
    return With<detail::kReducer, NewKey, NewValue>(
        detail::Checked<(kEncodes && kFits)>(std::move(reducer)));
  }

  // Writes what the mapper emits, in input order.
  auto MapOnly() const { return With<detail::kReducer, K, V>(detail::NoShuffle()); }

  // `partitioner(key, count)` or `partitioner(key, value, count)` returns 0 to count - 1.
  template <class F>
  auto PartitionBy(F partitioner) const {
    constexpr bool kFits = std::is_invocable_r_v<int, const F&, const K&, int> ||
                           std::is_invocable_r_v<int, const F&, const K&, const V&, int>;
    static_assert(kFits,
                  "spillway: a partitioner is int(key, int count) or int(key, value, int count)");
    return With<detail::kPartitioner>(detail::Checked<kFits>(std::move(partitioner)));
  }

  // Orders keys by `less(a, b)`; keys of which neither is less are one key, though with several
  // reducers only PartitionBy, GroupBy or key ranges bring them together. A key whose own order is
  // the right one (see Descending) sorts several times faster.
  template <class F>
  auto SortKeysBy(F less) const {
    constexpr bool kFits = std::is_invocable_r_v<bool, const F&, const K&, const K&>;
    static_assert(kFits, "spillway: a comparator is bool(const K&, const K&)");
    return With<detail::kLess>(detail::Checked<kFits>(std::move(less)));
  }

  // Keys with equal `group(key)`, which must sort next to each other, share a partition and a
  // reduce call.
  template <class F>
  auto GroupBy(F group) const {
    constexpr bool kFits = std::is_invocable_v<const F&, const K&>;
    static_assert(kFits, "spillway: GroupBy takes a function from a key to its group");
    return With<detail::kGroup>(detail::Checked<kFits>(std::move(group)));
  }

  // Each key's values arrive in the order of `sort_key(value)`, which returns any key type.
  template <class F>
  auto SortValuesBy(F sort_key) const {
    constexpr bool kFits = std::is_invocable_v<const F&, const V&>;
    static_assert(kFits, "spillway: SortValuesBy takes a function from a value to its sort key");
    return With<detail::kValueOrder>(detail::Checked<kFits>(std::move(sort_key)));
  }

  // Feeds this job's output to `next`, with no text in between and under one budget.
  template <class Next>
  Chain<Job, Next> Then(Next next) const {
    return {*this, std::move(next)};
  }

 private:
  template <detail::Step kStep, class NewKey = OutK, class NewValue = OutV, class F>
  auto With(F replacement) const {
    static_assert(!detail::Present<StepType<kStep>>, "spillway: the job already has this step");
    return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return Job<K, V, NewKey, NewValue, std::conditional_t<kIndex == kStep, F, Steps>...>(
          std::get<kIndex == kStep>(std::tie(std::get<kIndex>(steps_), replacement))...);
    }(std::index_sequence_for<Steps...>());
  }

  std::tuple<Steps...> steps_;
};

// `mapper(record, emit)` is called for each input record, whose views last for that call. Without
// one, each record must be a pair, which is emitted as it is.
template <class K, class V = Nothing, class F = detail::EmitPair>
auto Map(F mapper = {}) {
  static_assert(detail::EncodableKey<K>,
                "spillway: unsupported key type; does a struct lack SPILLWAY_FIELDS?");
  static_assert(detail::Encodable<V>,
                "spillway: unsupported value type; does a struct lack SPILLWAY_FIELDS?");
  using detail::Absent;
  auto checked =
      detail::Checked<(detail::EncodableKey<K> && detail::Encodable<V>)>(std::move(mapper));
  return Job<K, V, K, V, decltype(checked), Absent, Absent, Absent, Absent, Absent, Absent>(
      std::move(checked), {}, {}, {}, {}, {}, {});
}

}  // namespace spillway
