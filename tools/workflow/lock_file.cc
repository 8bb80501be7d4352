#include "lock_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include <spillway/error.h>

namespace spillway::workflow {

void LockOrRefuse(const detail::File& file, const std::string& refusal) {
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error(ErrorCode::kIo, refusal);
}

LockFile::LockFile(std::filesystem::path path, const std::string& refusal)
    : path_(std::move(path)) {
  // Its last holder may remove it between the opening and the locking.
  do {
    try {
      file_ = detail::File::Open(path_, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
    } catch (const Error&) {
      file_.reset();
      return;
    }
    LockOrRefuse(*file_, refusal);
  } while (file_->Status().st_nlink == 0);
}

LockFile::~LockFile() {
  if (file_) unlink(path_.c_str());
}

}  // namespace spillway::workflow
