#include "listing.h"

#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <memory>
#include <span>
#include <unordered_set>
#include <utility>

#include <spillway/error.h>

#include "file.h"
#include "files_state.h"

namespace spillway::detail {
namespace {

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& path) {
  const char* const name = path.c_str() + (path.rfind('/') + 1);
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const bool has_directory = pattern.contains('/');
    return fnmatch(pattern.c_str(), has_directory ? path.c_str() : name, 0) == 0;
  });
}

std::vector<std::string> ExpandGlob(const std::string& pattern) {
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&matches, globfree);
  const auto stop_at = [](const char*, int error) {
    return error != ENOENT && error != ENOTDIR ? 1 : 0;
  };
  const int result = glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, stop_at, &matches);
  if (result == GLOB_NOMATCH) throw Error(ErrorCode::kIo, "no file matches " + pattern);
  if (result != 0) ThrowSystemError("expanding", pattern);
  return {matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
}

// Files in /proc and /sys occupy no blocks, and their sizes mean nothing. An empty file on a disk
// must not be taken for one and read to its end, as it may be where this job's output is going.
bool MayLieAboutSize(const std::string& path, const struct stat& status) {
  if (status.st_blocks != 0 || status.st_size > getpagesize()) return false;
  struct statfs system{};
  const int result = path == "-" ? fstatfs(STDIN_FILENO, &system) : statfs(path.c_str(), &system);
  return result != 0 || system.f_blocks == 0 || system.f_type == FUSE_SUPER_MAGIC;
}

// What stat() says of a path.
struct PathStatus {
  PathStatus() = default;
  explicit PathStatus(const std::string& path) {
    if (stat(path.c_str(), &status) != 0) errno_value = errno;
  }

  struct stat status{};
  int errno_value = 0;
};

using FileIdentity = std::pair<dev_t, ino_t>;
struct InodeAsHash {
  std::size_t operator()(FileIdentity identity) const noexcept { return identity.second; }
};

class Lister {
 public:
  Lister(const Files& files, std::size_t most, const ShareWork& share)
      : files_(files), most_(most), share_(share) {}

  std::vector<ListedFile> List() && {
    for (const std::string& path : files_.paths) {
      if (path == "-") {
        AddStandardInput();
      } else if (path.find_first_of("*?[{") == std::string::npos ||
                 access(path.c_str(), F_OK) == 0) {
        Add(path, PathStatus(path), Route::kNamed);
      } else {
        AddFound(ExpandGlob(path));
      }
    }
    if (listed_.empty() && passed_over_any_) {
      throw Error(ErrorCode::kUsage, "the include and exclude patterns leave no file to read");
    }
    return std::move(listed_);
  }

 private:
  // A file that is named twice is read twice, as by cat.
  enum class Route : bool { kNamed, kFound };

  bool IsChosen(const std::string& path) {
    const bool chosen = (files_.include.empty() || MatchesAny(files_.include, path)) &&
                        !MatchesAny(files_.exclude, path);
    passed_over_any_ |= !chosen;
    return chosen;
  }

  void Fail(const std::string& path, const Error& error) const {
    if (!FilesState::PassesOver(files_, path, error)) throw error;
  }

  void AddStandardInput() {
    struct stat status{};
    if (fstat(STDIN_FILENO, &status) != 0) ThrowSystemError("opening", "standard input");
    const bool is_first =
        std::ranges::none_of(listed_, [](auto& file) { return file.path == "-"; });
    if (!is_first) return;
    Append("-", status);
    ListedFile& listed = listed_.back();
    // Something has already read a part of it.
    listed.is_stream |= lseek(STDIN_FILENO, 0, SEEK_CUR) != 0;
    listed.is_pipe = listed.is_stream;
  }

  void Add(const std::string& path, const PathStatus& found, Route route) {
    if (listed_.size() >= most_) return;
    const auto& [status, errno_value] = found;
    if (errno_value != 0) {
      if (route == Route::kFound && !IsChosen(path)) return;
      return Fail(path, Error(ErrorCode::kIo, "opening " + path, errno_value));
    }
    const FileIdentity identity(status.st_dev, status.st_ino);
    if (S_ISDIR(status.st_mode)) {
      // This also ends loops of symbolic links.
      if (found_.insert(identity).second) AddDirectory(path);
    } else if (route == Route::kNamed) {
      if (found_.contains(identity) || !IsChosen(path)) return;
      named_.insert(identity);
      Append(path, status);
    } else if (S_ISREG(status.st_mode) && IsChosen(path)) {
      if (!named_.contains(identity) && found_.insert(identity).second) Append(path, status);
    }
  }

  // std::filesystem would take several times as long, in parsing each path.
  void AddDirectory(const std::string& path) {
    const std::string prefix = path.ends_with('/') ? path : path + '/';
    std::vector<std::string> entries;
    std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
    while (directory) {
      errno = 0;
      const dirent* const entry = readdir(directory.get());
      if (entry == nullptr) break;
      const char* const name = entry->d_name;
      if (*name != '.' && *name != '_') entries.push_back(prefix + name);
    }
    if (const int error = errno; error != 0)
      Fail(path, Error(ErrorCode::kIo, "listing " + path, error));
    directory.reset();
    AddFound(std::move(entries));
  }

  // In byte order, whatever the locale.
  void AddFound(std::vector<std::string> paths) {
    constexpr std::size_t kPathsPerTask = 256;
    constexpr std::size_t kPathsPerRound = 128 * kPathsPerTask;
    // A caller who wants only a few files pays for sorting only those, if they will do.
    const auto sorted_end =
        paths.begin() + static_cast<std::ptrdiff_t>(std::min(most_, paths.size()));
    std::ranges::nth_element(paths, sorted_end);
    std::sort(paths.begin(), sorted_end);
    for (std::span<std::string> rest = paths; !rest.empty() && listed_.size() < most_;) {
      if (rest.data() == std::to_address(sorted_end)) std::ranges::sort(rest);
      const bool is_shared = share_ && most_ == SIZE_MAX && rest.size() > kPathsPerTask;
      std::vector<PathStatus> statuses(is_shared ? std::min(rest.size(), kPathsPerRound) : 1);
      const auto look_up = [&](std::size_t task) {
        const std::size_t end = std::min((task + 1) * kPathsPerTask, statuses.size());
        for (std::size_t at = task * kPathsPerTask; at < end; ++at)
          statuses[at] = PathStatus(rest[at]);
      };
      is_shared ? share_((statuses.size() - 1) / kPathsPerTask + 1, look_up) : look_up(0);
      for (std::size_t at = 0; at < statuses.size(); ++at)
        Add(rest[at], statuses[at], Route::kFound);
      rest = rest.subspan(statuses.size());
    }
  }

  void Append(const std::string& path, const struct stat& status) {
    const bool is_stream = !S_ISREG(status.st_mode) || MayLieAboutSize(path, status);
    listed_.push_back(
        {.path = path,
         .is_stream = is_stream,
         .is_pipe = !S_ISREG(status.st_mode),
         .is_device = S_ISCHR(status.st_mode),
         .bytes = is_stream ? 0 : static_cast<std::uint64_t>(status.st_size),
         .number = listed_.size(),
         .modified_seconds = S_ISREG(status.st_mode) ? status.st_mtime : std::time(nullptr),
         .device = status.st_dev,
         .inode = status.st_ino});
  }

  const Files& files_;
  std::size_t most_;
  const ShareWork& share_;
  std::vector<ListedFile> listed_;
  std::unordered_set<FileIdentity, InodeAsHash> named_, found_;
  bool passed_over_any_ = false;
};

}  // namespace

std::vector<ListedFile> ListFiles(const Files& files, std::size_t most, const ShareWork& share) {
  return Lister(files, most, share).List();
}

}  // namespace spillway::detail
