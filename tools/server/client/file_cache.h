#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "file.h"
#include "history/entry.h"
#include "streaming/shipped_file.h"

namespace spillway::server {

// One user's snapshots of shipped files, kept by that user's own processes. Each submission has a
// folder of hard links to objects that are named by their contents.
class FileCache {
 public:
  using Sources = jobs::streaming::ShippedFile::Sources;
  using Unfinished = std::function<history::Words(const history::Words& tokens)>;

  FileCache(const std::filesystem::path& directory, std::uint64_t max_bytes);

  // Returns the folder, which is on disk. It stays while this lives, and then until its job has
  // ended.
  std::filesystem::path Snapshot(const std::string& token, const Sources& sources);
  // Drops the folders of ended jobs and then, down to the limit, the objects that no job has used
  // for longest.
  void Evict(const Unfinished& unfinished) const;

 private:
  void SnapshotFile(const std::filesystem::path& source, const std::filesystem::path& target) const;

  std::filesystem::path objects_;
  std::filesystem::path folders_;
  std::uint64_t max_bytes_;
  detail::File claim_;
};

}  // namespace spillway::server
