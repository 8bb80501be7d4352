#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace spillway::jobs::streaming {

// What PATH or PATH#NAME stands for. Failures throw Error(kUsage).
struct ShippedFile {
  using Sources = std::map<std::string, std::filesystem::path>;  // By name.

  explicit ShippedFile(const std::string& given);
  static std::filesystem::path SourceOf(const std::filesystem::path& path);

  // Returns false if it is there already. No other may have its name.
  bool AddTo(Sources& sources) const;

  std::filesystem::path path;    // As given.
  std::filesystem::path source;  // Absolute.
  std::string name;
};

}  // namespace spillway::jobs::streaming
