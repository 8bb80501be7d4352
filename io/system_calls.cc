#include "system_calls.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace spillway::detail {
namespace {

constinit SystemCalls real_calls;
constinit SystemCalls* current_calls = &real_calls;

}  // namespace

int SystemCalls::Open(const char* path, int flags, mode_t mode) { return open(path, flags, mode); }

ssize_t SystemCalls::Read(int descriptor, char* to, std::size_t bytes, off_t offset) {
  return offset < 0 ? read(descriptor, to, bytes) : pread(descriptor, to, bytes, offset);
}

ssize_t SystemCalls::Write(int descriptor, const char* from, std::size_t bytes, off_t offset) {
  return offset < 0 ? write(descriptor, from, bytes) : pwrite(descriptor, from, bytes, offset);
}

int SystemCalls::Sync(int descriptor) { return fsync(descriptor); }

int SystemCalls::MakeDirectory(const char* path) { return mkdir(path, 0777); }

int SystemCalls::Link(const char* from, const char* to) {
  return linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

int SystemCalls::Rename(const char* from, const char* to, unsigned flags) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, flags);
}

void* SystemCalls::Map(std::size_t bytes, int protection, int flags, int descriptor) {
  return mmap(nullptr, bytes, protection, flags, descriptor, 0);
}

SystemCalls& System() { return *current_calls; }

void ReplaceSystemCalls(SystemCalls* replacement) {
  current_calls = replacement != nullptr ? replacement : &real_calls;
}

}  // namespace spillway::detail
