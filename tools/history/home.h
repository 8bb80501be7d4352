#pragma once

#include <cstdint>
#include <filesystem>

#include "entry.h"

namespace spillway::history {

inline constexpr const char* kHomeVariable = "SPILLWAY_HOME";

enum class Log : std::uint8_t { kOut, kErr, kReport };

// Where the history, the logs and the server's socket are.
class Home {
 public:
  // $SPILLWAY_HOME, or else spillway in the XDG state directory.
  static Home FromEnvironment();
  explicit Home(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {}

  // Makes what is missing. Throws Error if the home is another user's.
  void Prepare() const;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path database() const { return path_ / "history.db"; }
  std::filesystem::path settings_file() const { return path_ / "spillway.ini"; }
  std::filesystem::path running() const { return path_ / "running"; }
  std::filesystem::path JobFolder(Id id, int attempt) const;
  std::filesystem::path LogFile(Id id, int attempt, Log log) const;

 private:
  std::filesystem::path path_;
};

// Leaves one that exists as it is.
void MakeDirectory(const std::filesystem::path& path, mode_t mode);

}  // namespace spillway::history

// The endings of the files' names.
template <>
inline constexpr auto spillway::detail::kNames<spillway::history::Log> =
    std::to_array<std::string_view>({"out", "err", "html"});
