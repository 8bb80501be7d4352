// Which files a job reads, and how it reads and spills.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace spillway {

// Files, directories (recursive, by name, without entries that start with "." or "_"), globs, and
// "-" for standard input. A file reached twice through directories or globs is read once.
struct Files {
  std::vector<std::string> paths;
  // Globs that choose among the files. One with a "/" is matched against the whole path, any other
  // against the file's name.
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  Files() = default;
  Files(std::initializer_list<std::string> list) : paths(list) {}
  Files(std::vector<std::string> list) : paths(std::move(list)) {}
  template <std::same_as<std::filesystem::path> Path>
  Files(const std::vector<Path>& list) : paths(list.begin(), list.end()) {}
  template <std::convertible_to<std::filesystem::path> Path>
  Files(const Path& path) : paths{std::filesystem::path(path).string()} {}
};

enum class ReadMethod : std::uint8_t {
  kMmap,   // Installs a SIGBUS handler, to survive files that shrink.
  kPread,  // Maps nothing and installs nothing.
};

enum class SpillCodec : std::uint8_t { kNone, kLz4, kZstd };

}  // namespace spillway
