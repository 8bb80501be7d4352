// Wraps a job's typed steps as the engine's functions over encoded records.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <spillway/detail/append_encoded.h>
#include <spillway/detail/combining_emitter.h>
#include <spillway/detail/encoding.h>
#include <spillway/detail/engine.h>
#include <spillway/detail/hadoop_hash.h>
#include <spillway/detail/task_loops.h>
#include <spillway/job.h>

namespace spillway::detail {

template <class J>
class JobAdapter {
 public:
  // `job` must outlive the result.
  static JobOps Erase(const J& job) {
    JobOps ops{.job = &job, .map_only = kMapOnly, .order = {.job = &job}};
    if constexpr (!kMapOnly) {
      ops.key_bytes = kExtended ? kVariableBytes : FixedBytes<K>();
      ops.value_bytes = FixedBytes<V>();
      ops.key_text = [](std::string_view key) { return ToText(*DecodedKey<K>(key)); };
      ops.folds_in_mapper = kFoldsInMapper<J>;
      ops.partition = Partition;
      ops.has_own_partitioner = kHas<kPartitioner>;
      ops.partition_needs_value = kPartitionNeedsValue;
      if constexpr (kHas<kLess>) ops.order.compare = Compare;
      if constexpr (kHas<kGroup> || kExtended) ops.order.same_group = SameGroup;
      if constexpr (kExtended) ops.extend_keys = ExtendKeys;
      ops.combines_pairs = kCombinesPairs || kCombinesBytes;
      if constexpr (kCombinesPairs && FixedBytes<V>() == kVariableBytes) ops.combine = Combine;
      if constexpr (kCombinesPairs && FixedBytes<V>() != kVariableBytes) ops.fold = FoldAll;
      if constexpr (kCombinesBytes) {
        ops.value_bytes = Get<kCombiner>(&job).value_bytes;
        ops.fold = FoldAll;
        ops.allows_any_order = Get<kCombiner>(&job).allows_any_order;
        if (Get<kCombiner>(&job).gathering) ops.gathering = &Get<kCombiner>(&job).gathering;
      }
      if constexpr (kCombinesGroups) ops.combine_groups = Reduce<kCombiner, K, V>;

      if constexpr (kHas<kReducer>) {
        SetReducer<kReducer, typename J::OutputKey, typename J::OutputValue>(ops);
      } else if constexpr (kCombinesGroups) {
        SetReducer<kCombiner, K, V>(ops);
      } else if constexpr (kExtended) {
        ops.reduce = DropSortKeys;
      }
    }
    return ops;
  }

 private:
  using K = typename J::Key;
  using V = typename J::Value;
  template <Step kStep>
  using StepType = typename J::template StepType<kStep>;
  template <Step kStep>
  static constexpr bool kHas = Present<StepType<kStep>>;

  static constexpr bool kMapOnly = std::same_as<StepType<kReducer>, NoShuffle>;
  static constexpr bool kCombinesPairs = CombinerOf<StepType<kCombiner>, V>;
  static constexpr bool kCombinesBytes = kIsInstance<StepType<kCombiner>, BytesCombiner>;
  static constexpr bool kCombinesGroups = kHas<kCombiner> && !kCombinesPairs && !kCombinesBytes;
  static constexpr bool kPartitionNeedsValue =
      kHas<kPartitioner> && !std::is_invocable_v<const StepType<kPartitioner>&, const K&, int>;
  // Under SortValuesBy the engine's key is the job's key followed by the value's sort key.
  static constexpr bool kExtended = kHas<kValueOrder>;
  static constexpr Form kForm = kExtended ? kKeyForm.Inner() : kKeyForm;
  using Key = Decoded<K, kForm>;

  static_assert(!kMapOnly || !(kHas<kCombiner> || kHas<kPartitioner> || kHas<kLess> ||
                               kHas<kGroup> || kExtended),
                "spillway: a map-only job does not combine, partition, sort or group");
  static_assert(!(kExtended && kHas<kCombiner>), "spillway: combined values have no order to sort");

  template <Step kStep>
  static const StepType<kStep>& Get(const void* job) {
    return static_cast<const J*>(job)->template step<kStep>();
  }

  static int Compare(const void* job, std::string_view a_bytes, std::string_view b_bytes) {
    Key a(a_bytes);
    Key b(b_bytes);
    if (std::invoke(Get<kLess>(job), *a, *b)) return -1;
    if (std::invoke(Get<kLess>(job), *b, *a)) return 1;
    return kExtended ? a.rest().compare(b.rest()) : 0;
  }

  static bool SameGroup(const void* job, std::string_view a_bytes, std::string_view b_bytes) {
    Key a(a_bytes);
    if constexpr (kHas<kGroup>) {
      return std::invoke(Get<kGroup>(job), *a) == std::invoke(Get<kGroup>(job), *Key(b_bytes));
    } else if constexpr (kHas<kLess>) {
      Key b(b_bytes);
      return !std::invoke(Get<kLess>(job), *a, *b) && !std::invoke(Get<kLess>(job), *b, *a);
    } else {
      // No encoding of an inner field is a prefix of another.
      return b_bytes.starts_with(a_bytes.substr(0, a_bytes.size() - a.rest().size()));
    }
  }

  static void ExtendKeys(const void* job, std::span<const Record> records, ByteBuffer& out) {
    for (const Record& record : records) {
      DecodedKey<K> key(record.key());
      DecodedValue<V> value(record.value());
      const auto& sort_key = std::invoke(Get<kValueOrder>(job), *value);
      static_assert(EncodableKey<std::remove_cvref_t<decltype(sort_key)>>,
                    "spillway: SortValuesBy's function must return a key type");
      const std::size_t key_bytes = EncodedBytes<kForm>(*key) + EncodedBytes<kKeyForm>(sort_key);
      char* to = out.Reserve(kLongHeaderBytes + key_bytes + record.value_bytes);
      to = Encode<kForm>(WriteHeader(to, key_bytes, record.value_bytes), *key);
      out.SetEnd(CopyPadded(Encode<kKeyForm>(to, sort_key), record.value()));
    }
  }

  static void Partition(const void* job, std::span<const Record> records,
                        [[maybe_unused]] Partitioner kind, std::uint32_t count,
                        std::uint32_t* out) {
    [[maybe_unused]] ByteBuffer scratch;
    for (const Record& record : records) {
      if constexpr (kHas<kPartitioner>) {
        *out++ = OwnPartition(job, record, count);
      } else if constexpr (kHas<kGroup>) {
        *out++ =
            HashPartition(std::invoke(Get<kGroup>(job), *Key(record.key())), kind, count, scratch);
      } else if (kExtended || kind == Partitioner::kHadoop) {
        *out++ = HashPartition(*Key(record.key()), kind, count, scratch);
      } else {
        *out++ = static_cast<std::uint32_t>(PartitionHash(record.key()) % count);
      }
    }
  }

  template <class T>
  static std::uint32_t HashPartition(const T& key, Partitioner kind, std::uint32_t count,
                                     ByteBuffer& scratch) {
    if (kind == Partitioner::kHadoop) return (HadoopHash(key) & 0x7FFFFFFF) % count;
    scratch.Truncate(0);
    AppendEncoded<kKeyForm>(scratch, key);
    return static_cast<std::uint32_t>(PartitionHash(scratch.view()) % count);
  }

  static std::uint32_t OwnPartition(const void* job, const Record& record, std::uint32_t count) {
    Key key(record.key());
    std::int64_t partition = 0;
    if constexpr (kPartitionNeedsValue) {
      partition =
          Get<kPartitioner>(job)(*key, *DecodedValue<V>(record.value()), static_cast<int>(count));
    } else {
      partition = Get<kPartitioner>(job)(*key, static_cast<int>(count));
    }
    if (partition < 0 || partition >= count) ThrowIllegalPartition(ToText(*key), partition, count);
    return static_cast<std::uint32_t>(partition);
  }

  // The total owns its strings, so that a combiner may return a new one.
  using Total = DecodedValue<Owned<V>>;

  static void FoldAll(const void* job, Folds folds) {
    if constexpr (requires { Get<kCombiner>(job).fold(folds); }) {
      Get<kCombiner>(job).fold(folds);
    } else if constexpr (kCombinesBytes) {
      // No store through a char* can alter a copy, so that stays in registers.
      using F = decltype(StepType<kCombiner>::fold);
      constexpr bool kCopies = std::is_trivially_copyable_v<F> && sizeof(F) <= 64;
      const std::conditional_t<kCopies, F, const F&> add = Get<kCombiner>(job).fold;
      for (const Fold fold : folds) add(fold.into, fold.from);
    } else {
      for (const Fold fold : folds) {
        AddToEncoded(fold.into, *Total({fold.from, FixedBytes<V>()}), Get<kCombiner>(job));
      }
    }
  }

  static std::size_t Combine(const void* job, std::span<Record> records, ByteBuffer& values) {
    std::size_t kept = 0;
    for (std::size_t next = 0; next < records.size();) {
      Record& first = records[kept++] = records[next++];
      if (next == records.size() || !records[next].repeats_key()) continue;
      // `values` may move as it grows, so the engine fills in the address afterwards.
      const std::size_t before = values.size();
      Total total(first.value());
      for (; next < records.size() && records[next].repeats_key(); ++next) {
        AddTo(*total, *Total(records[next].value()), Get<kCombiner>(job));
      }
      AppendEncoded<kValueForm>(values, *total);
      first.value_data = nullptr;
      first.value_bytes =
          static_cast<std::uint32_t>(std::min<std::size_t>(values.size() - before, UINT32_MAX));
    }
    return kept;
  }

  template <Step kStep, class OutK, class OutV>
  static void Reduce(const void* job, RecordStream& stream, Task& task) {
    TaskLoops::ReduceGroups<K, V, OutK, OutV, kForm>(Get<kStep>(job), stream, task);
  }

  template <Step kStep, class OutK, class OutV>
  static void SetReducer(JobOps& ops) {
    ops.reduce = Reduce<kStep, OutK, OutV>;
    ops.reducer_has_state = HasState<StepType<kStep>, Emitter<OutK, OutV>, const K&, Values<K, V>&>;
  }

  static void DropSortKeys(const void*, RecordStream& stream, Task& task) {
    const auto emit_all = [](const K&, Values<K, V>& values, Emitter<K, V>& emit) {
      for (const V& value : values) emit(values.key(), value);
    };
    TaskLoops::ReduceGroups<K, V, K, V, kForm>(emit_all, stream, task);
  }
};

}  // namespace spillway::detail
