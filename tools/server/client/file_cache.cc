#include "file_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>

#include "hash.h"
#include "history/home.h"
#include "pages.h"
#include "printable.h"

namespace spillway::server {
namespace {

namespace fs = std::filesystem;
using detail::File;

constexpr std::size_t kMaxShippedFiles = 100'000;

std::optional<File> LockDirectory(const fs::path& path, int how = LOCK_EX) {
  File directory = File::Open(path, O_RDONLY | O_DIRECTORY);
  return flock(directory.descriptor(), how) == 0 ? std::optional(std::move(directory))
                                                 : std::nullopt;
}

std::string ContentDigest(const File& file, const File* copy = nullptr) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::array<char, 64 * detail::kKiB> block{};
  for (std::uint64_t offset = 0; const std::size_t bytes = file.ReadAt(block, offset);
       offset += bytes) {
    XXH3_128bits_update(&state, block.data(), bytes);
    if (copy != nullptr) copy->Write({block.data(), bytes});
  }
  const XXH128_hash_t digest = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

struct Shipped {
  fs::path source, name;
  bool is_directory;
};

// All of it before anything is copied, each directory before its files.
std::vector<Shipped> ListShipped(const FileCache::Sources& sources, std::uint64_t max_bytes) {
  std::vector<Shipped> list;
  std::uint64_t bytes = 0;
  const auto add = [&](const fs::path& source, const fs::path& name) {
    struct stat status{};
    if (stat(source.c_str(), &status) != 0) detail::ThrowSystemError("shipping", source.string());
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
      throw Error(ErrorCode::kUsage, source.string() + " is neither a file nor a directory");
    }
    list.push_back({source, name, S_ISDIR(status.st_mode)});
    if (S_ISREG(status.st_mode)) bytes += static_cast<std::uint64_t>(status.st_size);
    if (bytes <= max_bytes && list.size() <= kMaxShippedFiles) return;
    throw Error(
        ErrorCode::kLimit,
        fmt::format("a job can ship at most {} files and {}, which is the server's file-cache",
                    kMaxShippedFiles, detail::PrintableSize(max_bytes)));
  };
  for (const auto& [name, source] : sources) add(source, name);
  for (std::size_t next = 0; next < list.size(); ++next) {
    if (!list[next].is_directory) continue;
    std::error_code error;
    for (const fs::path& inside : fs::directory_iterator(list[next].source, error))
      add(inside, list[next].name / inside.filename());
    if (error) throw Error(ErrorCode::kIo, "shipping " + list[next].source.string(), error.value());
  }
  return list;
}

}  // namespace

FileCache::FileCache(const fs::path& directory, std::uint64_t max_bytes)
    : objects_(directory / "objects"), folders_(directory / "jobs"), max_bytes_(max_bytes) {
  history::MakeDirectory(objects_, 0700);
  history::MakeDirectory(folders_, 0700);
}

fs::path FileCache::Snapshot(const std::string& token, const Sources& sources) {
  const std::vector<Shipped> list = ListShipped(sources, max_bytes_);
  fs::path folder = folders_ / token;
  {
    const auto no_eviction = LockDirectory(folders_);
    history::MakeDirectory(folder, 0700);
    claim_ = LockDirectory(folder).value();
  }
  for (const auto& [source, name, is_directory] : list) {
    is_directory ? history::MakeDirectory(folder / name, 0700)
                 : SnapshotFile(source, folder / name);
  }
  for (const Shipped& shipped : list) {
    if (shipped.is_directory) detail::SyncDirectory(folder / shipped.name);
  }
  claim_.Sync();
  detail::SyncDirectory(folders_);
  return folder;
}

void FileCache::SnapshotFile(const fs::path& source, const fs::path& target) const {
  const File file = File::Open(source, O_RDONLY);
  const struct stat status = file.Status();
  const bool is_program = (status.st_mode & S_IXUSR) != 0;
  const std::string digest = ContentDigest(file);
  const fs::path object = objects_ / (is_program ? digest + "x" : digest);
  // The time of access says which to evict.
  std::array<timespec, 2> times = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  // An earlier job may have written to it in spite of its mode.
  if (link(object.c_str(), target.c_str()) != 0 ||
      ContentDigest(File::Open(target, O_RDONLY)) != digest) {
    unlink(target.c_str());
    unlink(object.c_str());
    File copy = File::Open(target, O_WRONLY | O_CREAT | O_EXCL, is_program ? 0500 : 0400);
    if (ContentDigest(file, &copy) != digest)
      throw Error(ErrorCode::kIo, source.string() + " changed while it was being shipped");
    copy.Sync();
    copy.Close();
    times[1] = status.st_mtim;
    std::error_code another_was_first;
    fs::create_hard_link(target, object, another_was_first);
  }
  utimensat(AT_FDCWD, target.c_str(), times.data(), 0);
}

void FileCache::Evict(const Unfinished& unfinished) const {
  const auto no_new_folders = LockDirectory(folders_);
  history::Words tokens;
  for (const fs::path& folder : fs::directory_iterator(folders_)) {
    if (LockDirectory(folder, LOCK_EX | LOCK_NB)) tokens.push_back(folder.filename());
  }
  const history::Words in_use = unfinished(tokens);
  std::set<std::string> ended(tokens.begin(), tokens.end());
  for (const std::string& token : in_use) ended.erase(token);
  std::error_code left_for_later;
  for (const std::string& token : ended) fs::remove_all(folders_ / token, left_for_later);

  std::uint64_t total_bytes = 0;
  std::set<std::tuple<std::time_t, long, std::uint64_t, fs::path>> unused;
  for (const fs::path& object : fs::directory_iterator(objects_)) {
    struct stat status{};
    if (stat(object.c_str(), &status) != 0) continue;
    total_bytes += static_cast<std::uint64_t>(status.st_size);
    if (status.st_nlink == 1)
      unused.emplace(status.st_atim.tv_sec, status.st_atim.tv_nsec, status.st_size, object);
  }
  for (const auto& [seconds, nanoseconds, bytes, object] : unused) {
    if (total_bytes > max_bytes_ && fs::remove(object, left_for_later)) total_bytes -= bytes;
  }
}

}  // namespace spillway::server
