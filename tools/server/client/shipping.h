#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

#include "file_cache.h"
#include "history/entry.h"

namespace spillway::server {

// The files that go with a command, and the words of it that name them.
class Shipping {
 public:
  // Each of `files` is PATH or PATH#NAME. A streaming command also has its own. Throws
  // Error(kUsage).
  Shipping(history::Words command, const history::Words& files);

  const FileCache::Sources& sources() const { return sources_; }
  // The command, reading the snapshots in `folder` in place of the files.
  history::Words CommandFor(const std::filesystem::path& folder) const;

 private:
  std::string Add(const std::string& given);
  std::string Redirected(const std::string& path, const std::filesystem::path& folder) const;

  history::Words command_;
  FileCache::Sources sources_;
  std::map<std::size_t, history::Words> streaming_lists_;  // The names, by the word's place.
};

}  // namespace spillway::server
