#include "run_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/core.h>
#include <spillway/error.h>

namespace spillway::workflow {

RunLock::RunLock(const std::filesystem::path& source)
    : definition_(detail::File::Open(source, O_RDONLY)),
      companion_path_(source.parent_path() / fmt::format(".{}.lock", source.filename().string())) {
  const auto lock = [&](const detail::File& file) {
    // Some file systems have no locks, or none for a file that is only read.
    if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    throw Error(ErrorCode::kIo, source.string() + " is running already; see 'spillway jobs'");
  };
  lock(definition_);
  try {
    companion_ = detail::File::Open(companion_path_, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
  } catch (const Error&) {
    return;
  }
  lock(*companion_);
}

RunLock::~RunLock() {
  if (companion_) unlink(companion_path_.c_str());
}

}  // namespace spillway::workflow
