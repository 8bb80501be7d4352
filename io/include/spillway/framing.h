// Where records begin and end in a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace spillway {

// Whole records from one file. The views last until the next block is asked for.
struct Block {
  std::string_view bytes;
  std::string_view file;
  std::uint64_t offset = 0;  // Of the first byte in the file.
  // An in-memory input has no bytes, but this many elements from index `offset` on.
  std::uint64_t elements = 0;
};

// Lets the engine cut a file into splits and blocks without parsing its records. All threads share
// one framing.
class Framing {
 public:
  static constexpr std::size_t kMaxDelimiterBytes = 1024;

  virtual ~Framing() = default;

  // `bytes` begins with a record, and more input may follow it. Returns the length of some whole
  // records at its front, or 0 if there is none yet.
  virtual std::size_t WholeRecords(std::string_view bytes) const = 0;

  // Whether NextRecord works. If not, one thread at a time cuts the file, each WholeRecords
  // making one split, and all threads map.
  virtual bool IsSplittable() const { return false; }

  // `bytes` begins anywhere, at `offset` in its file. Returns the distance to the record that
  // follows the first delimiter to begin in `bytes`, or nothing if that takes more bytes to tell.
  virtual std::optional<std::size_t> NextRecord(std::string_view /*bytes*/,
                                                std::uint64_t /*offset*/) const {
    return std::nullopt;
  }

  // Sees each block before it is mapped, and throws Error if the file is not of this kind.
  virtual void Inspect(const Block& /*block*/) const {}
};

using FramingPtr = std::shared_ptr<const Framing>;

// Lines that end with LF, CRLF or CR. With `lines_per_split`, each split holds that many.
FramingPtr LineFraming(std::size_t lines_per_split = 0);
FramingPtr DelimitedFraming(std::string delimiter);
FramingPtr FixedLengthFraming(std::size_t record_bytes);
// Each file that is not empty is one block.
FramingPtr WholeFileFraming();

}  // namespace spillway
