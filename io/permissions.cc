#include "permissions.h"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace spillway::detail {
namespace {

constexpr const char* kAccessList = "system.posix_acl_access";

bool IsAbsence(int errno_value) { return errno_value == ENODATA || errno_value == ENOTSUP; }

bool CopyAccessList(const std::filesystem::path& from, int to) {
  const auto list = std::make_unique_for_overwrite<char[]>(XATTR_SIZE_MAX);
  const ssize_t bytes = getxattr(from.c_str(), kAccessList, list.get(), XATTR_SIZE_MAX);
  if (bytes >= 0) {
    return fsetxattr(to, kAccessList, list.get(), static_cast<std::size_t>(bytes), 0) == 0;
  }
  // The new file may have inherited a list from its directory.
  return IsAbsence(errno) && (fremovexattr(to, kAccessList) == 0 || IsAbsence(errno));
}

}  // namespace

void CopyPermissions(const std::filesystem::path& old_path, const struct stat& old,
                     const File& file) {
  const int descriptor = file.descriptor();
  const bool has_same_groups = fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0 &&
                               CopyAccessList(old_path, descriptor);
  // With a list, the group's bits are the most that any of its entries grants.
  fchmod(descriptor, old.st_mode & (has_same_groups ? 0777 : 0707));
  // Last, as the rest takes an owner. Only root may give a file away.
  [[maybe_unused]] const int ignored = fchown(descriptor, old.st_uid, static_cast<gid_t>(-1));
}

}  // namespace spillway::detail
