#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <spillway/framing.h>

#include "byte_stream.h"
#include "decompressing_stream.h"
#include "input_file.h"
#include "listing.h"
#include "pipe_stream.h"
#include "read_context.h"

namespace spillway::detail {

// Whether a file that begins with `head` is read through a decoder.
bool IsCompressed(const ListedFile& listed, std::string_view head, const Framing& framing);

// What any input holds, front to back and decompressed. It is opened by the first read, and a
// damaged one that is passed over just ends early. The references must outlive it.
class FileContent final : public ByteStream {
 public:
  // `file` is the regular file, if that is already open.
  FileContent(const ListedFile& listed, const ReadContext& context,
              std::shared_ptr<const InputFile> file = nullptr,
              PipeStream::Mode pipe_mode = PipeStream::Mode::kConsume);

  std::size_t Read(std::span<char> to) override;
  // Makes `bytes` the next to be read.
  void PutBack(std::string_view bytes);

  const ListedFile& listed() const { return listed_; }
  bool is_damaged() const { return is_damaged_; }
  // How far the file itself has been read.
  std::uint64_t stored_bytes() const;

 private:
  void Open();
  std::size_t ReadUnguarded(std::span<char> to);

  const ListedFile& listed_;
  const ReadContext& context_;
  std::shared_ptr<const InputFile> file_;
  PipeStream::Mode pipe_mode_;

  std::unique_ptr<ByteStream> raw_;
  std::optional<DecompressingStream> decompressed_;
  std::string held_;
  std::string_view unread_;  // Of `held_`.
  std::uint64_t delivered_bytes_ = 0;
  bool is_damaged_ = false;
};

}  // namespace spillway::detail
