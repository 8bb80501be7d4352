// Which files a job reads, and how it reads and spills.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <spillway/error.h>
#include <spillway/framing.h>

namespace spillway {
namespace detail {

class FilesState;

// It has no move, so that a Files which was moved from can be used again.
struct SharedFilesState {
  SharedFilesState();
  SharedFilesState(const SharedFilesState&) = default;
  SharedFilesState& operator=(const SharedFilesState&) = default;
  ~SharedFilesState() = default;

  std::shared_ptr<FilesState> state;
};

}  // namespace detail

// Files, directories (recursive, by name, without entries that start with "." or "_"), globs, and
// "-" for standard input. A file reached twice through directories or globs is read once.
// Those in gzip, zstd, bzip2, xz or LZ4 format are decompressed.
struct Files {
  std::vector<std::string> paths;
  // Globs that choose among the files. One with a "/" is matched against the whole path, any other
  // against the file's name.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  // If set, a file that is missing, unreadable, truncated or corrupt is passed over, though its
  // whole records before the damage count. This is called once for each such file, however many
  // jobs read these Files or copies of them. Calls come from any thread, one at a time.
  std::function<void(const Error&)> on_damaged;

  Files() = default;
  Files(std::initializer_list<std::string> list) : paths(list) {}
  Files(std::vector<std::string> list) : paths(std::move(list)) {}
  template <std::same_as<std::filesystem::path> Path>
  Files(const std::vector<Path>& list) : paths(list.begin(), list.end()) {}
  template <std::convertible_to<std::filesystem::path> Path>
  Files(const Path& path) : paths{std::filesystem::path(path).string()} {}

 private:
  friend detail::FilesState;
  detail::SharedFilesState shared_;
};

// The start of the first file that has more than NULs and blank lines in it: at least `bytes`,
// unless it is whole. Without such a file the start is empty. What this reads from a pipe is kept
// in `files` and all its copies, so that it can be called again, and the next job still sees every
// byte.
FileStart SampleStart(Files& files, std::size_t bytes);

struct FilesSummary {
  std::uint64_t bytes = 0;  // As stored, and without those of pipes.
  std::size_t count = 0;
  bool can_reread = true;  // Whether all are regular files, and none is standard input.
};

// Reads none of the files.
FilesSummary Summarize(const Files& files);

enum class ReadMethod : std::uint8_t {
  kMmap,   // Installs a SIGBUS handler, to survive files that shrink.
  kPread,  // Maps nothing and installs nothing.
};

enum class SpillCodec : std::uint8_t { kNone, kLz4, kZstd };

}  // namespace spillway
