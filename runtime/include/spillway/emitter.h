#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <spillway/context.h>
#include <spillway/detail/encoding.h>
#include <spillway/detail/engine.h>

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
    char* const to = BeginRecord(key, value);
    room_.cursor = WriteValue(WriteKey(to, key), value);
  }

  // The same, and faster, for a key that is empty or has 64 readable bytes after its end.
  [[gnu::always_inline]] void Padded(std::string_view key, const detail::Argument<V>& value)
    requires detail::Text<K>
  {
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

 private:
  friend detail::TaskLoops;

  static constexpr std::size_t kShortKeyBytes = 32;

  // Reading past a key is safe while it lies well inside the input block.
  void SetBlock(std::string_view block) {
    block_begin_ = reinterpret_cast<std::uintptr_t>(block.data());
    block_safe_bytes_ = block.size() > kShortKeyBytes ? block.size() - kShortKeyBytes : 0;
  }

  // Returns where the key goes.
  [[gnu::always_inline]] char* BeginRecord(const detail::Argument<K>& key,
                                           const detail::Argument<V>& value) {
    const std::size_t key_bytes = detail::EncodedBytes<detail::kKeyForm>(key);
    const std::size_t value_bytes = detail::EncodedBytes<detail::kValueForm>(value);
    if constexpr (std::same_as<V, std::string_view>) {
      if (value_bytes != required_value_bytes_ && required_value_bytes_ != detail::kVariableBytes) {
        detail::ThrowWrongValueSize(value_bytes, required_value_bytes_);
      }
    }
    const std::size_t most = detail::kLongHeaderBytes + key_bytes + value_bytes;
    if (static_cast<std::size_t>(room_.limit - room_.cursor) < most) [[unlikely]] {
      room_ = task_.MakeRoom(room_.cursor, most);
    }
    return detail::WriteHeader(room_.cursor, key_bytes, value_bytes);
  }

  [[gnu::always_inline]] char* WriteKey(char* to, const detail::Argument<K>& key) const {
    if constexpr (detail::Text<K>) {
      // One copy of a fixed size has no branch on the key's length to mispredict.
      const auto in_block = reinterpret_cast<std::uintptr_t>(key.data()) - block_begin_;
      if (key.size() <= kShortKeyBytes && in_block < block_safe_bytes_) {
        const char* from = key.data();
        // Hides the pointer's origin, or the compiler warns about keys that never get here.
        asm("" : "+r"(from));
        std::memcpy(to, from, kShortKeyBytes);
        return to + key.size();
      }
    }
    return detail::Encode<detail::kKeyForm>(to, key);
  }

  [[gnu::always_inline]] char* WriteValue(char* to, const detail::Argument<V>& value) const {
    if constexpr (std::same_as<V, std::string_view>) {
      if (required_value_bytes_ != detail::kVariableBytes) return detail::CopySteady(to, value);
    }
    return detail::Encode<detail::kValueForm>(to, value);
  }

  detail::Task& task_;
  std::size_t required_value_bytes_;
  detail::Room room_;
  std::uintptr_t block_begin_ = 0;
  std::size_t block_safe_bytes_ = 0;
};

}  // namespace spillway
