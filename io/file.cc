#include "file.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "system_calls.h"

namespace spillway::detail {
namespace {

// Keeps our files off descriptors 0 to 2 when those are closed.
constexpr int kFirstOwnDescriptor = 3;
constexpr const char* kDescriptorLinks = "/proc/self/fd/";

int OpenRetrying(const std::filesystem::path& path, int flags, mode_t mode) {
  int descriptor = -1;
  do {
    descriptor = System().Open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode);
  } while (descriptor < 0 && errno == EINTR);
  return descriptor;
}

}  // namespace

void ThrowSystemError(std::string_view activity, std::string_view name) {
  const int errno_value = errno;
  throw Error(ErrorCode::kIo, fmt::format("{} {}", activity, name), errno_value);
}

void SyncDirectory(const std::filesystem::path& directory) {
  // A directory may be writable without being readable, and then it cannot be synced.
  if (eaccess(directory.c_str(), R_OK) != 0 && errno == EACCES) return;
  File::Open(directory, O_RDONLY | O_DIRECTORY).Sync();
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) ThrowSystemError("opening", name_);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::Open(const std::filesystem::path& path, int flags, mode_t mode, std::string name) {
  if (name.empty()) name = path.string();
  return {OpenRetrying(path, flags, mode), std::move(name)};
}

std::optional<File> File::OpenUnnamed(const std::filesystem::path& directory, mode_t mode,
                                      std::string name) {
  const int descriptor = OpenRetrying(directory, O_TMPFILE | O_RDWR, mode);
  if (descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) return std::nullopt;
  return File(descriptor, std::move(name));
}

std::optional<File> File::OpenLinkable(const std::filesystem::path& directory, mode_t mode,
                                       std::string name) {
  if (access(kDescriptorLinks, F_OK) != 0) return std::nullopt;
  return OpenUnnamed(directory, mode, std::move(name));
}

File File::Duplicate(int descriptor, std::string name) {
  return {fcntl(descriptor, F_DUPFD_CLOEXEC, kFirstOwnDescriptor), std::move(name)};
}

struct stat File::Status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) ThrowSystemError("examining", name_);
  return status;
}

std::size_t File::ReadSome(std::span<char> to, off_t offset) const {
  for (;;) {
    const ssize_t bytes = System().Read(descriptor_, to.data(), to.size(), offset);
    if (bytes >= 0) return static_cast<std::size_t>(bytes);
    if (errno == EAGAIN) {
      Await(POLLIN, -1);
    } else if (errno != EINTR) {
      ThrowSystemError("reading", name_);
    }
  }
}

std::size_t File::ReadAt(std::span<char> to, std::uint64_t offset) const {
  std::size_t done = 0;
  while (done < to.size()) {
    const std::size_t bytes = ReadSome(to.subspan(done), static_cast<off_t>(offset + done));
    if (bytes == 0) break;
    done += bytes;
  }
  return done;
}

void File::Write(std::string_view bytes, off_t offset) const {
  while (!bytes.empty()) {
    const ssize_t written = System().Write(descriptor_, bytes.data(), bytes.size(), offset);
    // Asking again would never end.
    if (written == 0) errno = ENOSPC;
    if (written > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
      if (offset != kAtPosition) offset += written;
    } else if (errno == EAGAIN) {
      Await(POLLOUT, -1);
    } else if (errno != EINTR) {
      ThrowSystemError("writing", name_);
    }
  }
}

bool File::Await(short events, int milliseconds) const {
  pollfd request{.fd = descriptor_, .events = events, .revents = 0};
  const int ready = poll(&request, 1, milliseconds);
  if (ready < 0 && errno != EINTR) ThrowSystemError("waiting for", name_);
  return ready > 0;
}

void File::Sync() const {
  // EINVAL: this kind of file has nothing to sync.
  while (System().Sync(descriptor_) != 0 && errno != EINVAL) {
    if (errno != EINTR) ThrowSystemError("syncing", name_);
  }
}

void File::Link(const std::filesystem::path& path) const {
  const std::string link = kDescriptorLinks + std::to_string(descriptor_);
  if (System().Link(link.c_str(), path.c_str()) != 0) ThrowSystemError("creating", name_);
}

void File::Close() {
  // Linux releases the descriptor even when interrupted.
  if (close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    ThrowSystemError("closing", name_);
  }
}

}  // namespace spillway::detail
