#include "page_cache.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <spillway/error.h>

#include "file.h"

namespace spillway::tune {

bool EvictFromCache(const std::string& path) try {
  const detail::File file = detail::File::Open(path, O_RDONLY);
  struct statfs system{};
  if (fstatfs(file.descriptor(), &system) != 0) return false;
  // Dirty pages would stay. This costs next to nothing if there are none.
  (void)fdatasync(file.descriptor());
  return system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC &&
         posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED) == 0;
} catch (const Error&) {
  // Whether an unreadable input matters is for the job to say.
  return false;
}

}  // namespace spillway::tune
