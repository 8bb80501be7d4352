#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/framing.h>

#include "file.h"
#include "input_file.h"
#include "listing.h"
#include "split.h"

namespace spillway::detail {

// Cuts an input that must be read front to back into blocks. Use from one thread at a time.
class StreamCutter {
 public:
  StreamCutter(const ListedFile& listed, const Framing& framing, const SplitSettings& settings);

  // Puts the next whole records in `to` and returns their offset, or nothing at the end.
  std::optional<std::uint64_t> Next(ByteBuffer& to);

 private:
  // Appends to `to` until it holds `bytes` or the stream ends.
  void Fill(ByteBuffer& to, std::size_t bytes);

  File file_;
  const Framing& framing_;
  const SplitSettings& settings_;
  std::optional<ChangeDetector> changes_;  // For a regular file.
  std::uint64_t unread_bytes_;
  std::uint64_t offset_ = 0;
  std::string carried_;  // Read but not yet handed out, from `rest_` on.
  std::string_view rest_;
};

}  // namespace spillway::detail
