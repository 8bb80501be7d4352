#include <algorithm>
#include <memory>

#include <spillway/byte_buffer.h>

namespace spillway {

void ByteBuffer::Grow(std::size_t more_bytes) {
  const std::size_t bytes =
      std::max({size() + more_bytes + 1, capacity() / 2 * 3, std::size_t{256}});
  auto storage = std::make_unique_for_overwrite<char[]>(bytes + detail::kPaddingBytes);
  end_ = detail::Copy(storage.get(), view());
  limit_ = storage.get() + bytes;
  storage_ = std::move(storage);
}

}  // namespace spillway
