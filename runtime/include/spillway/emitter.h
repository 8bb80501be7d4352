#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

#include <spillway/context.h>
#include <spillway/detail/encoding.h>
#include <spillway/detail/engine.h>
#include <spillway/detail/short_key.h>

namespace spillway {
namespace detail {

struct TaskLoops;

// Strings of either kind are taken as views, so emitting never allocates.
template <class T>
using Argument = std::conditional_t<Text<T>, std::string_view, T>;

}  // namespace detail

// The last argument of a mapper or reducer: `emit(key, value)` copies both.
template <class K, class V>
class Emitter {
 public:
  explicit Emitter(detail::Task& task, std::size_t value_bytes = detail::kVariableBytes)
      : task_(task), required_value_bytes_(value_bytes) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  [[gnu::always_inline]] void operator()(const detail::Argument<K>& key,
                                         const detail::Argument<V>& value) {
    if constexpr (detail::Text<K>) {
      // Reading past a key is safe while it lies well inside the input block.
      if (reinterpret_cast<std::uintptr_t>(key.data()) - block_begin_ < block_safe_bytes_) {
        const char* from = key.data();
        asm("" : "+r"(from));  // Or the compiler warns about keys that never get here.
        if (TryShort({from, key.size()}, value)) return;
        // One copy of a fixed size has no branch on the key's length to mispredict.
        if (key.size() <= kSafeKeyBytes) {
          char* const to = BeginRecord(key, value);
          std::memcpy(to, from, kSafeKeyBytes);
          room_.cursor = WriteValue(to + key.size(), value);
          return;
        }
      }
    }
    room_.cursor =
        WriteValue(detail::Encode<detail::kKeyForm>(BeginRecord(key, value), key), value);
  }

  // The same, and faster, for a key that is empty or has 64 readable bytes after its end.
  [[gnu::always_inline]] void Padded(std::string_view key, const detail::Argument<V>& value)
    requires detail::Text<K>
  {
    if (TryShort({detail::LoadableData(key), key.size()}, value)) return;
    char* const to = BeginRecord(key, value);
    room_.cursor = WriteValue(detail::CopyWhole(to, key), value);
  }

  void operator()(const detail::Argument<K>& key)
    requires std::same_as<V, Nothing>
  {
    (*this)(key, Nothing());
  }

  Context& context() const { return task_; }

 protected:
  std::uint64_t folded_records_ = 0;
  // A copy of the task's, which no store to a total can alter, so that it stays in registers.
  detail::TotalFinder finder_;

 private:
  friend detail::TaskLoops;

  static constexpr std::size_t kSafeKeyBytes = 32;
  static constexpr bool kMayBeShort =
      detail::Text<K> &&
      (std::same_as<V, std::string_view> || detail::FixedBytes<V>() != detail::kVariableBytes);
  static constexpr bool kMayFold = detail::IsNumberKey(detail::FixedBytes<K>());

  void SetBlock(std::string_view block) {
    block_begin_ = reinterpret_cast<std::uintptr_t>(block.data());
    block_safe_bytes_ = block.size() > kSafeKeyBytes ? block.size() - kSafeKeyBytes : 0;
  }

  void End(std::uint64_t input_records) {
    if (short_room_.cursor != nullptr) RenewShortRoom();
    task_.EndEmits(room_.cursor, input_records);
  }

  // Needs a padded key.
  [[gnu::always_inline]] bool TryShort(std::string_view key, const detail::Argument<V>& value) {
    if (!kMayBeShort || key.size() >= short_key_limit_) return false;
    CheckedBytes(value);
    char* const to =
        detail::Store(short_room_.cursor, detail::ShortKey::Of(key.data(), key.size()));
    char* const end = WriteFixedValue(to, value);
    short_room_.cursor = end;
    if (end == short_room_.limit) [[unlikely]] {
      RenewShortRoom();
    }
    return true;
  }

  // If the task throws, there is no room left to write in.
  [[gnu::always_inline]] void RenewShortRoom() {
    short_key_limit_ = 0;
    short_room_ = task_.MakeShortRoom(std::exchange(short_room_, {}).cursor);
    if (short_room_.cursor != nullptr) short_key_limit_ = detail::ShortKey::kMaxBytes + 1;
  }

  [[gnu::always_inline]] std::size_t CheckedBytes(const detail::Argument<V>& value) const {
    const std::size_t bytes = detail::EncodedBytes<detail::kValueForm>(value);
    if constexpr (std::same_as<V, std::string_view>) {
      if (bytes == required_value_bytes_) return bytes;
      asm("");  // Or g++ always makes both comparisons.
      if (required_value_bytes_ != detail::kVariableBytes) {
        detail::ThrowWrongValueSize(bytes, required_value_bytes_);
      }
    }
    return bytes;
  }

  // Returns where the key goes.
  [[gnu::always_inline]] char* BeginRecord(const detail::Argument<K>& key,
                                           const detail::Argument<V>& value) {
    const std::size_t key_bytes = detail::EncodedBytes<detail::kKeyForm>(key);
    const std::size_t value_bytes = CheckedBytes(value);
    const std::size_t most = detail::kLongHeaderBytes + key_bytes + value_bytes;
    if (static_cast<std::size_t>(room_.limit - room_.cursor) < most) [[unlikely]] {
      if constexpr (kMayFold) finder_ = {};  // In case the task throws.
      room_ = task_.MakeRoom(room_.cursor, most);
      if constexpr (kMayFold) finder_ = task_.total_finder();
      if (kMayBeShort && short_key_limit_ == 0) RenewShortRoom();
    }
    return detail::WriteHeader(room_.cursor, key_bytes, value_bytes);
  }

  [[gnu::always_inline]] static char* WriteFixedValue(char* to, const detail::Argument<V>& value) {
    if constexpr (std::same_as<V, std::string_view>) return detail::CopySteady(to, value);
    return detail::Encode<detail::kValueForm>(to, value);
  }

  [[gnu::always_inline]] char* WriteValue(char* to, const detail::Argument<V>& value) const {
    if constexpr (std::same_as<V, std::string_view>) {
      if (required_value_bytes_ != detail::kVariableBytes) return WriteFixedValue(to, value);
    }
    return detail::Encode<detail::kValueForm>(to, value);
  }

  detail::Task& task_;
  std::size_t required_value_bytes_;
  detail::Room room_;
  detail::Room short_room_;
  std::size_t short_key_limit_ = 0;  // Keys of fewer bytes go there.
  std::uintptr_t block_begin_ = 0;
  std::size_t block_safe_bytes_ = 0;
};

}  // namespace spillway
