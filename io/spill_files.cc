#include "spill_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include <spillway/error.h>

namespace spillway::detail {
namespace {

constexpr std::size_t kMaxFiles = 16;
constexpr mode_t kOwnerOnly = 0600;

}  // namespace

void Extent::Discard() const {
  fallocate(file->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(offset), static_cast<off_t>(bytes));
}

void Extent::ThrowDamaged() const {
  throw Error(ErrorCode::kDamaged, file->name() + " is damaged");
}

SpillFiles::SpillFiles(std::filesystem::path directory, std::size_t writers)
    : directory_(std::move(directory)), slots_(std::min(writers, kMaxFiles)) {
  if (directory_.empty()) {
    const char* const from_environment = std::getenv("TMPDIR");
    directory_ =
        from_environment != nullptr && *from_environment != 0 ? from_environment : "/var/tmp";
  } else {
    slots_.front().file = Create();
  }
}

Extent SpillFiles::Append(std::size_t writer, std::string_view bytes) {
  Slot& slot = slots_[writer % slots_.size()];
  {
    const std::scoped_lock lock(slot.opening);
    if (slot.file.descriptor() < 0) slot.file = Create();
  }
  const Extent extent{&slot.file, slot.end.fetch_add(bytes.size()), bytes.size()};
  slot.file.Write(bytes, static_cast<off_t>(extent.offset));
  return extent;
}

File SpillFiles::Create() const {
  const std::string name = "a spill file in " + directory_.string();
  if (auto unnamed = File::OpenUnnamed(directory_, kOwnerOnly, name)) return std::move(*unnamed);
  const std::filesystem::path path = HiddenName(directory_);
  File file = File::Open(path, O_RDWR | O_CREAT | O_EXCL, kOwnerOnly, name);
  unlink(path.c_str());
  return file;
}

}  // namespace spillway::detail
