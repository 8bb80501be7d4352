#include "hidden_path.h"

#include <fcntl.h>

#include <array>
#include <cstddef>
#include <exception>
#include <mutex>
#include <new>
#include <random>
#include <set>

#include <fmt/core.h>

namespace spillway::detail {
namespace {

struct HiddenPaths {
  std::mutex mutex;
  std::set<const std::filesystem::path*> paths;
};

// Never destroyed, as a sink may be static too, and not on the heap, which may be exhausted.
HiddenPaths& AllHiddenPaths() {
  alignas(HiddenPaths) static std::array<std::byte, sizeof(HiddenPaths)> storage;
  static auto* const all = new (storage.data()) HiddenPaths();
  return *all;
}

void RemoveIfPossible(const std::filesystem::path& path) {
  try {
    std::filesystem::remove_all(path);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody to tell.
  }
}

std::string HiddenName() {
  std::random_device random;
  return fmt::format(".spillway-{:08x}{:08x}", random(), random());
}

}  // namespace

HiddenPath::HiddenPath(const std::filesystem::path& directory) : path_(directory / HiddenName()) {
  const std::scoped_lock lock(AllHiddenPaths().mutex);
  AllHiddenPaths().paths.insert(&path_);
}

HiddenPath::~HiddenPath() {
  const std::scoped_lock lock(AllHiddenPaths().mutex);
  RemoveIfPossible(path_);
  AllHiddenPaths().paths.erase(&path_);
}

void HiddenPath::Change(const std::function<void(const std::filesystem::path&)>& change) const {
  const std::scoped_lock lock(AllHiddenPaths().mutex);
  change(path_);
}

File HiddenPath::Create(int flags, mode_t mode, const std::string& name) const {
  const std::scoped_lock lock(AllHiddenPaths().mutex);
  return File::Open(path_, flags | O_CREAT | O_EXCL, mode, name);
}

void HiddenPath::RemoveAllBeforeExit() {
  AllHiddenPaths().mutex.lock();
  for (const std::filesystem::path* path : AllHiddenPaths().paths) RemoveIfPossible(*path);
}

}  // namespace spillway::detail
