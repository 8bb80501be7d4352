#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <spillway/byte_buffer.h>

#include "byte_stream.h"
#include "codecs/compression.h"
#include "split.h"

namespace spillway::detail {

// Decompresses all the members of a file, passing over NULs between and after them. Anything else
// there, a member cut short and a bad checksum throw DamagedFile, once all that precedes the fault
// has been read.
class DecompressingStream final : public ByteStream {
 public:
  // `head` has already been read from `raw`. The references must outlive the stream.
  DecompressingStream(std::string name, std::string_view head, ByteStream& raw,
                      const SplitSettings& settings);
  DecompressingStream(const DecompressingStream&) = delete;
  DecompressingStream& operator=(const DecompressingStream&) = delete;
  ~DecompressingStream() override;

  std::size_t Read(std::span<char> to) override;

  std::uint64_t compressed_bytes() const { return read_bytes_ - in_.size(); }

  // What decoding a file needs, as far as its first bytes tell.
  static std::uint64_t DecoderBytesFor(std::string_view head);

 private:
  // Adds to `in_`; false at the end of the file.
  bool Refill();
  // False at the end of the file.
  bool BeginMember();
  void CountDecoder();
  [[noreturn]] void ThrowDamaged(std::string_view fault) const;

  std::string name_;
  ByteStream& raw_;
  const SplitSettings& settings_;

  ByteBuffer buffer_;
  std::string_view in_;  // The part of `buffer_` that is not yet decoded.
  std::uint64_t read_bytes_;

  const Compression* compression_ = nullptr;
  std::unique_ptr<Decoder> decoder_;
  std::uint64_t decoder_bytes_ = 0;
  Decoder::Status status_ = Decoder::Status::kEnd;
  int fruitless_calls_ = 0;
};

}  // namespace spillway::detail
