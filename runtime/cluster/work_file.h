// A file that one step leaves for another:
//
//   pieces | a message that says what they are | the FilePiece of that message
//
// Offsets count from the file's start, and it is read from its end, so files can be concatenated.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/types.h>

#include "file.h"
#include "message.h"
#include "spill_files.h"

namespace spillway::detail {

struct FilePiece {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  SPILLWAY_FIELDS(offset, bytes, checksum)
};

class WorkFileWriter {
 public:
  explicit WorkFileWriter(const std::filesystem::path& path);

  // Any threads may call this at once.
  FilePiece Add(std::string_view bytes);
  // For a run, whose blocks have checksums of their own.
  SpillFiles& files() { return files_; }

  template <class Contents>
  void Close(const Contents& contents) {
    CloseWith(EncodeMessage(contents));
  }

 private:
  void CloseWith(std::string_view message);

  SpillFiles files_;
};

// Throws Error if the file is unreadable or damaged.
class WorkFileReader {
 public:
  explicit WorkFileReader(const std::filesystem::path& path);

  // Moves to the last of the concatenated files that has not been taken, and returns its message.
  template <class Contents>
  Contents TakeContents() {
    ByteBuffer message;
    return DecodeMessage<Contents>(Read(TakeLast(), message));
  }
  // Where that file starts.
  std::uint64_t start() const { return start_; }

  // Replaces what `to` holds.
  std::string_view Read(const FilePiece& piece, ByteBuffer& to) const;
  const File& file() const { return file_; }
  // For a file that is no concatenation, and whose message is known.
  static void ReadPiece(const std::filesystem::path& path, const FilePiece& piece, ByteBuffer& to);

 private:
  FilePiece TakeLast();

  File file_;
  std::uint64_t start_;
};

}  // namespace spillway::detail
