#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/framing.h>

#include "file_content.h"
#include "input_file.h"
#include "listing.h"
#include "read_context.h"

namespace spillway::detail {

// Cuts an input that must be read front to back into blocks. Use from one thread at a time.
class StreamCutter {
 public:
  // A block that stays in the L2 cache between being read and being mapped.
  static constexpr std::size_t kMaxBlockBytes = 1 << 20;

  // What a block is, apart from its bytes.
  struct Cut {
    FramingPtr framing;
    std::uint64_t offset = 0;
    std::uint64_t stored_bytes = 0;  // How much of the file itself it took.
    bool is_cut_short = false;

    // Throws Error if the framing objects to the block.
    Block Inspected(std::string_view bytes, std::string_view file) const;
  };

  // `file` is the regular file, if that is already open. The references must outlive the cutter.
  StreamCutter(const ListedFile& listed, const ReadContext& context,
               std::shared_ptr<const InputFile> file = nullptr);

  // Puts the next whole records in `to`, or returns nothing at the end.
  std::optional<Cut> Next(ByteBuffer& to);

 private:
  // Appends to `to` until it holds `bytes` or the stream ends.
  void Fill(ByteBuffer& to, std::size_t bytes);
  Cut CutOff(std::size_t bytes, bool is_cut_short = false);

  const ReadContext& context_;
  FileContent content_;
  FramingPtr framing_;  // Null until the file's start is read.
  bool has_ended_ = false;
  std::uint64_t offset_ = 0;
  std::uint64_t stored_bytes_ = 0;
  std::string carried_;  // Read but not yet handed out, from `rest_` on.
  std::string_view rest_;
};

}  // namespace spillway::detail
