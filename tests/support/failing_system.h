#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <functional>
#include <utility>

#include "replaced_system.h"

namespace spillway::test {

enum class Call : char {
  kOpen = 'o',
  kRead = 'r',
  kWrite = 'w',
  kSync = 's',
  kMakeDirectory = 'd',
  kLink = 'l',
  kRename = 'n',
  kMap = 'm',
  kAllocate = 'a',
};

enum class FileSystem : bool {
  kLocal,
  kLikeNfs,  // Lacks unnamed files and the flags of rename.
};

// Asks before each call whether it is to fail, as if the disk were full. Nothing is really synced,
// as thousands of syncs would take too long.
class FailingSystem : public ReplacedSystem {
 public:
  explicit FailingSystem(std::function<bool(Call)> fails,
                         FileSystem file_system = FileSystem::kLocal)
      : fails_(std::move(fails)), is_like_nfs_(file_system == FileSystem::kLikeNfs) {}

 protected:
  int Open(const char* path, int flags, mode_t mode) override {
    if (is_like_nfs_ && (flags & O_TMPFILE) == O_TMPFILE) return Failure(EOPNOTSUPP);
    return fails_(Call::kOpen) ? Failure() : SystemCalls::Open(path, flags, mode);
  }
  ssize_t Read(int descriptor, char* to, std::size_t bytes, off_t offset) override {
    return fails_(Call::kRead) ? Failure(EIO) : SystemCalls::Read(descriptor, to, bytes, offset);
  }
  ssize_t Write(int descriptor, const char* from, std::size_t bytes, off_t offset) override {
    return fails_(Call::kWrite) ? Failure() : SystemCalls::Write(descriptor, from, bytes, offset);
  }
  int Sync(int) override { return fails_(Call::kSync) ? Failure() : 0; }
  int MakeDirectory(const char* path) override {
    return fails_(Call::kMakeDirectory) ? Failure() : SystemCalls::MakeDirectory(path);
  }
  int Link(const char* from, const char* to) override {
    return fails_(Call::kLink) ? Failure() : SystemCalls::Link(from, to);
  }
  int Rename(const char* from, const char* to, unsigned flags) override {
    if (is_like_nfs_ && flags != 0) return Failure(EINVAL);
    return fails_(Call::kRename) ? Failure() : SystemCalls::Rename(from, to, flags);
  }
  // Anonymous memory comes from /dev/zero, so that a leak has a name in /proc/self/maps.
  void* Map(std::size_t bytes, int protection, int flags, int descriptor) override {
    if (fails_(Call::kMap)) {
      errno = ENOMEM;
      return MAP_FAILED;
    }
    if (descriptor >= 0) return SystemCalls::Map(bytes, protection, flags, descriptor);
    const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    void* const mapped = SystemCalls::Map(bytes, protection, flags & ~MAP_ANONYMOUS, zeros);
    close(zeros);
    return mapped;
  }

 private:
  static int Failure(int errno_value = ENOSPC) {
    errno = errno_value;
    return -1;
  }

  std::function<bool(Call)> fails_;
  bool is_like_nfs_;
};

inline bool NeverFails(Call) { return false; }

}  // namespace spillway::test
