#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "file.h"

namespace spillway::detail {

// A name in `directory` that nothing else will choose, and that input listings skip. The file or
// directory that has it is removed with this object, or by RemoveAllBeforeExit. Any thread may use
// it.
class HiddenPath {
 public:
  explicit HiddenPath(const std::filesystem::path& directory);
  HiddenPath(const HiddenPath&) = delete;
  HiddenPath& operator=(const HiddenPath&) = delete;
  ~HiddenPath();

  // Whatever creates, adds to or renames the path goes through this, so that it cannot publish a
  // directory that is half removed, or make something that is then left behind.
  void Change(const std::function<void(const std::filesystem::path&)>& change) const;
  // Makes it a new file, which messages call `name`.
  File Create(int flags, mode_t mode, const std::string& name) const;

  // For a process that will end without unwinding. Every later use of this class waits for that.
  static void RemoveAllBeforeExit();

 private:
  std::filesystem::path path_;
};

}  // namespace spillway::detail
