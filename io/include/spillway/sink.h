// Where a job's formatted output goes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

namespace spillway {

// One ordered sequence of output: what a partition's reducer wrote, or what the mappers did.
struct Part {
  bool from_map = false;
  std::uint32_t partition = 0;
};

// Receives output in order, in pieces that hold whole records. Failures are reported by
// exception. One job at a time may use a sink.
class Sink {
 public:
  virtual ~Sink() = default;

  // If so, different parts may be written from different threads at once, and named outputs are
  // allowed. If not, calls come one at a time, part after part.
  virtual bool KeepsPartsApart() const { return false; }

  // Called before any input is read. The main output has parts 0 to `parts` - 1.
  virtual void Open(bool /*from_map*/, std::uint32_t /*parts*/) {}
  // `name` is empty for the main output.
  virtual void Write(Part part, std::string_view name, std::string_view bytes) = 0;
  virtual void Close(Part /*part*/) {}
  // The job has succeeded.
  virtual void Commit() {}
  // The job has failed, perhaps in Open or Commit; leave nothing behind.
  virtual void Abort() noexcept {}
};

using SinkPtr = std::shared_ptr<Sink>;

// Writes to file descriptor 1, past any buffers of stdio and iostreams.
SinkPtr StandardOutput();

// Replaces the file atomically, keeping its permissions; it may be one of the inputs. Symbolic
// links are followed. Devices and FIFOs are written directly.
SinkPtr OutputFile(std::filesystem::path path);

// Creates a directory with part-r-00000, part-r-00001, ... and _SUCCESS. It appears whole or not
// at all, and must not exist yet.
SinkPtr OutputDirectory(std::filesystem::path path);

}  // namespace spillway
