#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace spillway::detail {

// Throws Error(kIo) for errno, as "writing out.txt: No space left on device".
[[noreturn]] void ThrowSystemError(std::string_view activity, std::string_view name);

// Makes the directory's entries durable.
void SyncDirectory(const std::filesystem::path& directory);

// An open file. Every failure is an Error that names it.
class File {
 public:
  static constexpr off_t kAtPosition = -1;

  File() = default;
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Messages call it `name`, or else `path`.
  static File Open(const std::filesystem::path& path, int flags, mode_t mode = 0666,
                   std::string name = {});
  // A file in `directory` without a name, or nothing if the file system cannot make one.
  static std::optional<File> OpenUnnamed(const std::filesystem::path& directory, mode_t mode,
                                         std::string name);
  // The same, but nothing also if Link would not work.
  static std::optional<File> OpenLinkable(const std::filesystem::path& directory, mode_t mode,
                                          std::string name);
  static File Duplicate(int descriptor, std::string name);

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  struct stat Status() const;

  // One read; 0 at the end of the file.
  std::size_t ReadSome(std::span<char> to, off_t offset = kAtPosition) const;
  // Reads less than `to` only at the end of the file.
  std::size_t ReadAt(std::span<char> to, std::uint64_t offset) const;
  void Write(std::string_view bytes, off_t offset = kAtPosition) const;
  // Whether `events` of poll() came within the time.
  bool Await(short events, int milliseconds) const;
  void Sync() const;
  // Gives a name to a file from OpenLinkable. Sync it again afterwards: btrfs, for one, records
  // nothing of a file while it has no name.
  void Link(const std::filesystem::path& path) const;
  // A destructor cannot report a full disk.
  void Close();

 private:
  File(int descriptor, std::string name);

  int descriptor_ = -1;
  std::string name_;
};

}  // namespace spillway::detail
