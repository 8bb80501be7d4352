#pragma once

#include <sys/types.h>

#include <cstddef>

namespace spillway::detail {

// The calls that can fail for reasons outside the program, behind an interface that tests replace.
// Each behaves as the system call of that name.
class SystemCalls {
 public:
  virtual ~SystemCalls() = default;

  virtual int Open(const char* path, int flags, mode_t mode);
  // A negative offset means the file's own position.
  virtual ssize_t Read(int descriptor, char* to, std::size_t bytes, off_t offset);
  virtual ssize_t Write(int descriptor, const char* from, std::size_t bytes, off_t offset);
  virtual int Sync(int descriptor);
  virtual int MakeDirectory(const char* path);
  virtual int Link(const char* from, const char* to);
  virtual int Rename(const char* from, const char* to, unsigned flags);
  virtual void* Map(std::size_t bytes, int protection, int flags, int descriptor);
};

SystemCalls& System();

// Null restores the real calls. No job may be running.
void ReplaceSystemCalls(SystemCalls* replacement);

}  // namespace spillway::detail
