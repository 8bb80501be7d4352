#include "spill_files.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include <spillway/error.h>

#include "hidden_path.h"
#include "pages.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kMaxFiles = 16;
constexpr mode_t kOwnerOnly = 0600;

}  // namespace

File CreateUnnamed(const std::filesystem::path& directory, std::string_view what) {
  const std::string name = std::string(what) + " in " + directory.string();
  if (auto unnamed = File::OpenUnnamed(directory, kOwnerOnly, name)) return std::move(*unnamed);
  return HiddenPath(directory).Create(O_RDWR, kOwnerOnly, name);
}

void Extent::Discard() const {
  fallocate(file->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(offset), static_cast<off_t>(bytes));
}

void Extent::ThrowDamaged() const {
  throw Error(ErrorCode::kDamaged, file->name() + " is damaged");
}

std::filesystem::path TempDirectory(std::filesystem::path directory) {
  if (!directory.empty()) return directory;
  const char* const from_environment = std::getenv("TMPDIR");
  return from_environment != nullptr && *from_environment != 0 ? from_environment : "/var/tmp";
}

const File& SpillFile::Open(const std::filesystem::path& directory) {
  const std::scoped_lock lock(opening_);
  if (file_.descriptor() < 0) file_ = CreateUnnamed(directory, "a spill file");
  return file_;
}

// Its blocks are not allocated ahead. Most never reach the disk, and freeing real ones takes longer
// than that saves.
Extent SpillFile::Append(const std::filesystem::path& directory, std::string_view bytes,
                         std::size_t alignment_bytes) {
  const File& file = Open(directory);
  std::uint64_t begin = end_;
  std::uint64_t end = 0;
  do {
    end = RoundDown(begin + bytes.size(), alignment_bytes);
  } while (!end_.compare_exchange_weak(begin, end));
  file.Write(bytes.substr(0, end - begin), static_cast<off_t>(begin));
  return {&file, begin, end - begin};
}

SpillFiles::SpillFiles(const std::filesystem::path& directory, std::size_t writers)
    : directory_(TempDirectory(directory)), files_(std::min(writers, kMaxFiles)) {
  if (!directory.empty()) files_.front().Open(directory_);
}

Extent SpillFiles::Append(std::size_t writer, std::string_view bytes, std::size_t alignment_bytes) {
  return files_[writer % files_.size()].Append(directory_, bytes, alignment_bytes);
}

}  // namespace spillway::detail
