#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/detail/record.h>

namespace spillway::test {

// Records in the engine's layout. The padding is not zero, which exposes code that trusts it.
class PackedRecords {
 public:
  // Invalidates earlier views. Returns the record's offset.
  std::size_t Add(std::string_view key, std::string_view value = {}) {
    const std::size_t offset = size_;
    size_ += detail::HeaderBytes(key.size(), value.size()) + key.size() + value.size();
    buffer_.resize(size_ + detail::kPaddingBytes, '\xA5');
    char* const to = detail::WriteHeader(buffer_.data() + offset, key.size(), value.size());
    detail::Copy(detail::Copy(to, key), value);
    return offset;
  }

  std::string_view bytes() const { return {buffer_.data(), size_}; }

  detail::Record At(std::size_t offset) const {
    detail::Record record;
    detail::ReadRecord(buffer_.data() + offset, record);
    return record;
  }

 private:
  std::vector<char> buffer_;
  std::size_t size_ = 0;
};

inline std::vector<detail::Record> Unpack(std::string_view packed) {
  std::vector<detail::Record> records;
  for (const char* at = packed.data(); at != packed.data() + packed.size();) {
    at = detail::ReadRecord(at, records.emplace_back());
  }
  return records;
}

}  // namespace spillway::test
