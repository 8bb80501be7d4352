// The kinds of compressed file, and how each is recognised.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "codecs/decoder.h"
#include "codecs/encoder.h"

namespace spillway::detail {

struct Compression {
  // Enough to recognise any of them.
  static constexpr std::size_t kHeadBytes = 10;

  std::string_view name;
  std::string_view extension;
  std::unique_ptr<Decoder> (*make_decoder)() = nullptr;  // Null for a kind that is only refused.
  std::unique_ptr<Encoder> (*make_encoder)() = nullptr;
  // If not, the file's name tells the kind, which is that of all its members.
  bool has_magic = true;
};

// The kind of member that begins with `head`, or null. A head shorter than kHeadBytes is all that
// there is, and may be a member cut off within its magic number.
const Compression* CompressionOf(std::string_view head, std::string_view path = {});

// The kind that a file's name claims, or null.
const Compression* CompressionNamed(std::string_view path);

}  // namespace spillway::detail
