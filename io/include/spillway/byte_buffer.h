#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include <spillway/detail/bytes.h>

namespace spillway {

// Growable, padded bytes that can be written in place. Output formats append to one.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&& other) noexcept { *this = std::move(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    storage_ = std::move(other.storage_);
    end_ = std::exchange(other.end_, nullptr);
    limit_ = std::exchange(other.limit_, nullptr);
    return *this;
  }

  void Append(std::string_view bytes) { end_ = detail::Copy(Reserve(bytes.size()), bytes); }
  void Append(char byte) { end_ = detail::Store(Reserve(1), byte); }

  // Returns the end, with room for `bytes` more after it. Write there, then call SetEnd.
  char* Reserve(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) <= bytes) [[unlikely]] {
      Grow(bytes);
    }
    return end_;
  }
  void SetEnd(char* end) { end_ = end; }
  void Truncate(std::size_t bytes) { end_ = data() + bytes; }

  char* data() const { return storage_.get(); }
  std::string_view view() const { return {data(), size()}; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - data()); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - data()); }

 private:
  void Grow(std::size_t more_bytes);

  std::unique_ptr<char[]> storage_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace spillway
