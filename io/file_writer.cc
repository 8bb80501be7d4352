#include "file_writer.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <utility>

namespace spillway::detail {
namespace {

constexpr std::size_t kLargePieceBytes = 128 << 10;

}  // namespace

// Ext4 takes a fifth less time over a large write whose blocks it has allocated in one go. Other
// file systems may not gain, and btrfs would stop compressing.
FileWriter::FileWriter(File file) : file_(std::move(file)) {
  struct statfs system{};
  allocates_ahead_ = S_ISREG(file_.Status().st_mode) && fstatfs(file_.descriptor(), &system) == 0 &&
                     system.f_type == EXT4_SUPER_MAGIC;
}

void FileWriter::Write(std::string_view bytes) {
  // Any error shows again in the write.
  if (allocates_ahead_ && bytes.size() >= kLargePieceBytes) {
    fallocate(file_.descriptor(), FALLOC_FL_KEEP_SIZE, lseek(file_.descriptor(), 0, SEEK_CUR),
              std::ssize(bytes));
  }
  file_.Write(bytes);
}

}  // namespace spillway::detail
