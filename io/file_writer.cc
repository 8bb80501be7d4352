#include "file_writer.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <utility>

#include "pages.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kLargePieceBytes = 2 * kWriteAlignmentBytes;

}  // namespace

FileWriter::FileWriter(File file) : file_(std::move(file)) {
  // Others may append to the same file, and whole pieces keep their records apart.
  aligns_ = S_ISREG(file_.Status().st_mode) && (fcntl(file_.descriptor(), F_GETFL) & O_APPEND) == 0;
  if (!aligns_) return;
  // Ext4 takes a fifth less time over a large write whose blocks it has allocated in one go. Other
  // file systems may not gain, and btrfs would stop compressing.
  struct statfs system{};
  allocates_ahead_ = fstatfs(file_.descriptor(), &system) == 0 && system.f_type == EXT4_SUPER_MAGIC;
}

void FileWriter::Write(std::string_view bytes) {
  const bool is_large = aligns_ && bytes.size() >= kLargePieceBytes;
  const off_t position = is_large ? lseek(file_.descriptor(), 0, SEEK_CUR) : -1;
  if (position < 0) {
    Flush();
    return file_.Write(bytes);
  }
  const std::size_t begin = static_cast<std::size_t>(position) + waiting_.size();
  const std::size_t middle = RoundUp(begin, kWriteAlignmentBytes);
  const std::size_t end = RoundDown(begin + bytes.size(), kWriteAlignmentBytes);
  // Any error shows again in the write.
  if (allocates_ahead_) {
    fallocate(file_.descriptor(), FALLOC_FL_KEEP_SIZE, position,
              static_cast<off_t>(end) - position);
  }
  waiting_.Append(bytes.substr(0, middle - begin));
  Flush();
  file_.Write(bytes.substr(middle - begin, end - middle));
  waiting_.Append(bytes.substr(end - begin));
}

void FileWriter::Flush() {
  // Emptied first, as a write that fails half way must not be repeated.
  const std::string_view bytes = waiting_.view();
  waiting_.Truncate(0);
  file_.Write(bytes);
}

}  // namespace spillway::detail
