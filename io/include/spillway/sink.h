// Where a job's formatted output goes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway {

// One ordered sequence of output: what a partition's reducer wrote, or what the mappers did.
struct Part {
  bool from_map = false;
  std::uint32_t partition = 0;
};

// Lets a job's tasks compress their own output, side by side, for a sink that would otherwise do
// so in Write.
class SinkCompressor {
 public:
  // Appends `bytes` to `out` in a form that stands alone. Any threads may call this at once.
  virtual void Compress(std::string_view bytes, ByteBuffer& out) = 0;
  // Takes the place of a call of the sink's Write.
  virtual void WriteCompressed(std::string_view compressed) = 0;

 protected:
  ~SinkCompressor() = default;
};

// Receives output in order, in pieces that hold whole records. Failures are reported by
// exception. One job at a time may use a sink.
class Sink {
 public:
  virtual ~Sink() = default;

  // If so, different parts may be written from different threads at once, and named outputs are
  // allowed. If not, calls come one at a time, part after part.
  virtual bool KeepsPartsApart() const { return false; }

  // Null unless the sink compresses. A sink that wraps another, and need not see the bytes, passes
  // this on to keep compression parallel.
  virtual SinkCompressor* compressor() { return nullptr; }

  // Called before any input is read. The main output has parts 0 to `parts` - 1.
  virtual void Open(bool /*from_map*/, std::uint32_t /*parts*/) {}
  // `name` is empty for the main output.
  virtual void Write(Part part, std::string_view name, std::string_view bytes) = 0;
  virtual void Close(Part /*part*/) {}
  // The job has succeeded.
  virtual void Commit() {}
  // In place of Commit, for a result that lacks some of its input.
  virtual void CommitIncomplete() { Commit(); }
  // The job has failed, perhaps in Open or Commit; leave nothing behind.
  virtual void Abort() noexcept {}
};

using SinkPtr = std::shared_ptr<Sink>;

// Writes to file descriptor 1, past any buffers of stdio and iostreams.
SinkPtr StandardOutput();

// Replaces the file atomically, keeping its permissions; it may be one of the inputs. Symbolic
// links are followed. Devices and FIFOs are written directly. A name that ends with .gz or .zst
// gets that compression; one with .bz2, .xz or .lz4 throws Error(kUsage).
SinkPtr OutputFile(std::filesystem::path path);

struct PartNames {
  // If false, part-r-00000 and part-m-00000 are both part-00000, as in Hadoop's old API.
  bool tell_side = true;
  std::string extension = {};
};

// Creates a directory with part-r-00000, part-r-00001, ... and _SUCCESS. It appears whole or not
// at all, and must not exist yet. An incomplete result has no _SUCCESS.
SinkPtr OutputDirectory(std::filesystem::path path, PartNames names = {});

}  // namespace spillway
