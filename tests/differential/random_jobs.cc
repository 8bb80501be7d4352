#include "random_jobs.h"

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/run.h>

#include "cases.h"
#include "job_types.h"
#include "naive_job.h"

namespace spillway::test {
namespace {

// A job's keys, in order.
template <class Keys>
struct KeyList {
  explicit KeyList(Random& random) {
    const std::size_t count = 1 + RandomRecordCount(random) / random.Pick({3, 3, 30});
    const Keys kind(random, count);
    while (keys.size() < count) keys.push_back(kind.Draw(random));
    std::sort(keys.begin(), keys.end());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  }

  std::vector<std::size_t> Families() const {
    std::vector<std::size_t> family = {0};
    for (std::size_t i = 1; i < keys.size(); ++i) {
      family.push_back(family.back() + (Keys::Family(keys[i - 1]) != Keys::Family(keys[i])));
    }
    return family;
  }

  std::size_t NumberOf(const typename Keys::Type& key) const {
    const auto found = std::lower_bound(keys.begin(), keys.end(), key);
    return found != keys.end() && *found == key ? found - keys.begin() : SIZE_MAX;
  }

  std::vector<typename Keys::Owned> keys;
};

// Builds the real job that a NaiveJob describes.
template <class Keys, class Kind, unsigned kSteps>
struct TypedJob {
  using K = typename Keys::Type;
  using V = typename Kind::Type;

  auto Build() const {
    const auto map = [this](std::string_view line, Emitter<K, V>& emit) {
      const Numbered record = Numbered::Parse(line);
      emit(list.keys[record.key], Kind::Encode(record.value));
      naive.MayFail(record.value, emit.context().attempt(), true);
    };
    return Reducing(Combining(Partitioning(Grouping(SortingValues(SortingKeys(Map<K, V>(map)))))));
  }

  auto SortingKeys(auto job) const {
    if constexpr (Has(kSortKeys)) {
      return job.SortKeysBy([this](const K& a, const K& b) {
        return naive.ties_families() ? Keys::Family(b) < Keys::Family(a) : b < a;
      });
    } else {
      return job;
    }
  }

  static auto SortingValues(auto job) {
    if constexpr (Has(kSortValues)) {
      return job.SortValuesBy([](const V& v) { return NaiveJob::ValueOrder(Kind::Decode(v)); });
    } else {
      return job;
    }
  }

  static auto Grouping(auto job) {
    if constexpr (Has(kGroup)) {
      return job.GroupBy([](const K& key) { return Keys::Family(key); });
    } else {
      return job;
    }
  }

  auto Partitioning(auto job) const {
    if constexpr (Has(kPartitionByKey)) {
      return job.PartitionBy(
          [this](const K& key, int parts) { return naive.PartOf({list.NumberOf(key)}, parts); });
    } else if constexpr (Has(kPartitionByValue)) {
      return job.PartitionBy([this](const K&, const V& value, int parts) {
        return naive.PartOf({0, Kind::Decode(value)}, parts);
      });
    } else {
      return job;
    }
  }

  static auto Combining(auto job) {
    if constexpr (Has(kCombineAsReducer)) {
      return job.Combine([](const K& key, Values<K, V>& values, Emitter<K, V>& emit) {
        std::int64_t sum = 0;
        for (const V& value : values) sum += Kind::Decode(value);
        emit(key, Kind::Encode(sum));
      });
    } else if constexpr (!Has(kCombine)) {
      return job;
    } else if constexpr (requires { requires Kind::kFixedBytes != 0; }) {
      constexpr std::size_t kBytes = Kind::kFixedBytes;
      return job.CombineBytes(kBytes, [](char* into, const char* more) {
        Add({into, kBytes}, {more, kBytes}).copy(into, kBytes);
      });
    } else {
      return job.Combine([](const V& a, const V& b) { return Add(a, b); });
    }
  }

  auto Reducing(auto job) const {
    using Emit = Emitter<K, std::int64_t>;
    if constexpr (Has(kMapOnly)) {
      return job.MapOnly();
    } else if constexpr (Has(kReduce)) {
      return job.template Reduce<K, std::int64_t>(
          [this](const K& key, Values<K, V>& values, Emit& emit) { Digest(0, key, values, emit); });
    } else if constexpr (Has(kReduceWithState)) {
      return job.template Reduce<K, std::int64_t>(
          [this, calls = 0](const K& key, Values<K, V>& values, Emit& emit) mutable {
            Digest(calls++, key, values, emit);
          });
    } else {
      return job;
    }
  }

  static constexpr bool Has(unsigned steps) { return (kSteps & steps) != 0; }
  static auto Add(const V& a, const V& b) {
    return Kind::Encode(Kind::Decode(a) + Kind::Decode(b));
  }

  void Digest(std::int64_t digest, const K& key, Values<K, V>& values,
              Emitter<K, std::int64_t>& emit) const {
    std::size_t read = 0;
    for (const V& value : values) {
      if (read++ == naive.values_read()) break;
      digest = naive.Digest(digest, {list.NumberOf(values.key()), Kind::Decode(value)});
    }
    emit(key, digest);
    naive.MayFail(digest, emit.context().attempt(), false);
  }

  const KeyList<Keys>& list;
  const NaiveJob& naive;
};

template <class Keys, class Kind>
struct NumberedFormat {
  void operator()(const typename Keys::Type& key, const typename Kind::Type& value,
                  ByteBuffer& out) const {
    out.Append(Numbered{list->NumberOf(key), Kind::Decode(value)}.Line() + '\n');
  }

  const KeyList<Keys>* list;
};

template <class Keys, class Kind, unsigned kSteps>
void CheckJobOf(Random& random) {
  SCOPED_TRACE(__PRETTY_FUNCTION__);
  const KeyList<Keys> list(random);
  NaiveJob naive(random, kSteps, list.Families(), !std::same_as<Kind, NoValues>);
  const TypedJob<Keys, Kind, kSteps> typed{list, naive};
  using Written = std::conditional_t<typed.Has(kReduce | kReduceWithState), NumberValues, Kind>;
  naive.Compare([&](const NaiveJob::Input& input, const SinkPtr& sink, const Options& options) {
    const auto job = typed.Build();
    const auto output = Formatted(sink, NumberedFormat<Keys, Written>{&list});
    if (input.files != nullptr) return Run(job, Read(*input.files), output, options);
    if (input.batches.size() == 1) return Run(job, input.batches[0], output, options);
    Aggregator aggregator(job, options);
    for (const auto& batch : input.batches) aggregator.Add(batch);
    return aggregator.Finish(output);
  });
}

using Longs = IntegerKeys<std::int64_t>;
using Shorts = IntegerKeys<std::uint16_t>;

}  // namespace

// Each job takes a second to compile, so these are those that take different ways in the engine.
void CheckRandomJob(Random& random) {
  random.Pick<void (*)(Random&)>({
      CheckJobOf<TextKeys, NoValues, kNoSteps>,
      CheckJobOf<TextKeys, TextValues<>, kNoSteps>,
      CheckJobOf<TextKeys, TextValues<>, kMapOnly>,
      CheckJobOf<TextKeys, TextValues<>, kCombine>,
      CheckJobOf<TextKeys, NumberValues, kCombine>,
      CheckJobOf<TextKeys, TextValues<19>, kCombine | kPartitionByValue>,
      CheckJobOf<TextKeys, NumberValues, kSortValues | kReduce>,
      CheckJobOf<TextKeys, NoValues, kSortKeys>,
      CheckJobOf<Longs, NumberValues, kCombine>,
      CheckJobOf<Longs, NumberValues, kReduce>,
      CheckJobOf<Longs, NumberValues, kSortKeys | kCombine | kReduce>,
      CheckJobOf<Longs, NumberValues, kSortKeys | kCombineAsReducer>,
      CheckJobOf<Shorts, WideValues, kCombine | kPartitionByKey | kReduceWithState>,
      CheckJobOf<RealKeys, NumberValues, kSortKeys | kSortValues>,
      CheckJobOf<PairKeys, NumberValues, kCombine | kGroup | kReduce>,
      CheckJobOf<PairKeys, TextValues<>, kCombineAsReducer | kReduce>,
      CheckJobOf<PairKeys, NumberValues, kSortKeys | kGroup | kSortValues | kReduceWithState>,
      CheckJobOf<NestedKeys, NumberValues, kGroup | kReduce>,
  })(random);
}

}  // namespace spillway::test
