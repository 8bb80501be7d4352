// Where records begin and end in a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace spillway {

class Framing;
using FramingPtr = std::shared_ptr<const Framing>;

// Whole records from one file. The views last until the next block is asked for.
struct Block {
  std::string_view bytes;
  std::string_view file;
  std::uint64_t offset = 0;  // Of the first byte in the file.
  // An in-memory input has no bytes, but this many elements from index `offset` on.
  std::uint64_t elements = 0;
  // The file's own framing if it has one, and otherwise the format's.
  const Framing* framing = nullptr;
  // The block is the start of a record whose quotes are still open at the record size limit.
  bool is_cut_short = false;
  // That limit, for a format that unpacks its records.
  std::size_t max_record_bytes = SIZE_MAX;
};

// How a file begins, once decompressed. NUL bytes at its very start are passed over.
struct FileStart {
  std::string name;
  std::uint64_t number = 0;           // Its place among the input's files.
  std::int64_t modified_seconds = 0;  // Since 1970. For a pipe, the present.
  std::uint64_t offset = 0;           // Of `bytes`.
  std::string bytes;
  bool is_whole = false;
};

// Lets the engine cut a file into splits and blocks without parsing its records. All threads share
// one framing.
class Framing {
 public:
  static constexpr std::size_t kMaxDelimiterBytes = 8192;

  virtual ~Framing() = default;

  // `bytes` begins with a record, and more input may follow it. Returns the length of some whole
  // records at its front, or 0 if there is none yet.
  virtual std::size_t WholeRecords(std::string_view bytes) const = 0;

  // Whether NextRecord works. If not, one thread at a time cuts the file, each WholeRecords
  // making one split, and all threads map.
  virtual bool IsSplittable() const { return false; }

  // `bytes` begins anywhere, at `offset` in its file. Returns the distance to the record that
  // follows the first delimiter to begin in `bytes`, or nothing if that takes more bytes to tell.
  // It must be able to tell from kMaxDelimiterBytes, counted from where the delimiter begins.
  virtual std::optional<std::size_t> NextRecord(std::string_view /*bytes*/,
                                                std::uint64_t /*offset*/) const {
    return std::nullopt;
  }

  // A format whose files each say how they are laid out, as in a header, gives each a framing of
  // its own. ForFile sees at least kStartBytes of any file with more than NULs in it, and returns
  // null to see twice as much. The result's records begin at its first_record_offset().
  static constexpr std::size_t kStartBytes = 64 << 10;
  virtual bool VariesByFile() const { return false; }
  virtual FramingPtr ForFile(const FileStart& /*start*/) const { return nullptr; }
  virtual std::uint64_t first_record_offset() const { return 0; }

  // With quotes, a place that NextRecord finds may lie inside a record. The engine then proves
  // which places do: it works out in parallel what each stretch between two of them does to the
  // state, and composes the results in order.
  virtual bool HasQuotes() const { return false; }
  virtual bool EndsInQuotes(std::string_view /*stretch*/, bool /*starts_in_quotes*/) const {
    return false;
  }
  // `bytes` begins at such a place, inside quotes. Returns the distance to the next record, or
  // nothing if that takes more bytes to tell.
  virtual std::optional<std::size_t> RecordAfterQuotes(std::string_view /*bytes*/) const {
    return std::nullopt;
  }

  // A binary record may begin with any bytes, a magic number included. So with such a framing, a
  // file is decompressed only if its name too says so, as with ".gz".
  virtual bool IsBinary() const { return false; }

  // Sees each block before it is mapped, and throws Error if the file is not of this kind.
  virtual void Inspect(const Block& /*block*/) const {}
};

// Lines that end with LF, CRLF or CR. With `lines_per_split`, each split holds that many.
FramingPtr LineFraming(std::size_t lines_per_split = 0);
FramingPtr DelimitedFraming(std::string delimiter);
FramingPtr FixedLengthFraming(std::size_t record_bytes);
// Each file that is not empty is one block.
FramingPtr WholeFileFraming();

}  // namespace spillway
