#pragma once

#include <string>
#include <string_view>

#include <spillway/detail/bytes.h>

namespace spillway::detail {

// A padded copy of some bytes, for keys and values that must outlive their batch.
class PaddedString {
 public:
  // `bytes` must not be a view of this string.
  std::string_view Assign(std::string_view bytes) {
    if (storage_.size() < bytes.size() + kPaddingBytes) {
      storage_.resize(bytes.size() + kPaddingBytes);
    }
    Copy(storage_.data(), bytes);
    return {storage_.data(), bytes.size()};
  }

 private:
  std::string storage_;
};

}  // namespace spillway::detail
