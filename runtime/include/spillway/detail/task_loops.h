// The two loops that a mapper and a reducer are inlined into.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <spillway/detail/combining_emitter.h>
#include <spillway/detail/engine.h>
#include <spillway/emitter.h>
#include <spillway/job.h>
#include <spillway/text.h>
#include <spillway/values.h>

namespace spillway::detail {

template <class F, class Emit>
concept HasSetup = requires(F& f, Emit& emit) { f.Setup(emit); };
template <class F, class Emit>
concept HasCleanup = requires(F& f, Emit& emit) { f.Cleanup(emit); };

// A function with state is copied for each task; any other is shared by all threads.
template <class F, class Emit, class... Arguments>
concept HasState =
    HasSetup<F, Emit> || HasCleanup<F, Emit> || !std::is_invocable_v<const F&, Arguments..., Emit&>;

template <class F, class Emit, class... Arguments>
using TaskCopy = std::conditional_t<HasState<F, Emit, Arguments...>, F, const F&>;

template <class J>
inline constexpr bool kFoldsInMapper =
    IsNumberKey(FixedBytes<typename J::Key>()) &&
    FixedBytes<typename J::Value>() != kVariableBytes &&
    CombinerOf<typename J::template StepType<kCombiner>, typename J::Value>;

template <class J>
auto MapEmitter(const J& job, Task& task) {
  using K = typename J::Key;
  using V = typename J::Value;
  using Combiner = typename J::template StepType<kCombiner>;
  if constexpr (kFoldsInMapper<J>) {
    return CombiningEmitter<K, V, Combiner>(task, job.template step<kCombiner>());
  } else if constexpr (kIsInstance<Combiner, BytesCombiner>) {
    const Combiner& combiner = job.template step<kCombiner>();
    return Emitter<K, V>(task,
                         combiner.value_bytes + (combiner.gathering ? sizeof(GatheredNumber) : 0));
  } else {
    return Emitter<K, V>(task);
  }
}

template <class Record>
std::uint64_t InputRecordsIn([[maybe_unused]] const Record& record) {
  if constexpr (requires { record.input_records(); }) {
    return record.input_records();
  } else {
    return 1;
  }
}

struct TaskLoops {
  template <class J, class Input, class Mapper>
  static void MapSplit(const J& job, const Input& input, const Mapper& prototype, Task& task) {
    auto emit = MapEmitter(job, task);
    using Emit = decltype(emit);
    TaskCopy<Mapper, Emit, const typename Input::Record&> mapper = prototype;
    const bool may_skip = task.options().max_skipped_records != 0;
    std::uint64_t records = 0;

    if constexpr (HasSetup<Mapper, Emit>) mapper.Setup(emit);
    for (Block block; task.NextBlock(block);) {
      emit.SetBlock(block.bytes);
      input.Parse(block, [&](const typename Input::Record& record, std::uint64_t offset) {
        records += InputRecordsIn(record);
        task.set_offset(offset);
        if (may_skip) [[unlikely]] {
          emit.room_ = task.Checkpoint(emit.room_.cursor);
        }
        try {
          mapper(record, emit);
        } catch (...) {
          emit.room_ = task.SkipRecord();
        }
      });
      emit.SetBlock({});
    }
    if constexpr (HasCleanup<Mapper, Emit>) mapper.Cleanup(emit);
    emit.End(records);
    task.CountFolded(emit.folded_records_);
  }

  template <class K, class V, class OutK, class OutV, Form kForm, class Reducer>
  static void ReduceGroups(const Reducer& prototype, RecordStream& stream, Task& task) {
    using Emit = Emitter<OutK, OutV>;
    TaskCopy<Reducer, Emit, const K&, Values<K, V>&> reducer = prototype;
    Emit emit(task);
    ByteBuffer key_bytes;  // The key outlives its batch.

    if constexpr (HasSetup<Reducer, Emit>) reducer.Setup(emit);
    for (RecordCursor cursor(stream); !cursor.at_end();) {
      key_bytes.Truncate(0);
      key_bytes.SetEnd(
          CopyPadded(key_bytes.Reserve(cursor.record().key_bytes), cursor.record().key()));
      Decoded<K, kForm> key(key_bytes.view());
      Values<K, V> values(cursor, !kForm.last);
      try {
        reducer(std::as_const(*key), values, emit);
      } catch (...) {
        task.BlameKey(ToText(*key));
        throw;
      }
      for (auto unread = values.begin(); unread != values.end();) ++unread;
    }
    if constexpr (HasCleanup<Reducer, Emit>) reducer.Cleanup(emit);
    emit.End(0);
  }
};

}  // namespace spillway::detail
