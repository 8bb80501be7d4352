// What <fs> and <prepare> do. Every change is on disk when its call returns.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scope.h"

namespace spillway::workflow {

void MakeDirectories(const std::filesystem::path& path);
// It replaces nothing.
void MoveDurably(const std::filesystem::path& from, const std::filesystem::path& to);

// An operation with its ${...} worked out.
class FileChange {
 public:
  // Touches no file. Throws Error(kUsage), also if it might destroy more than was meant.
  FileChange(const FileOperation& operation, const Scope& scope);

  // Like "move /a /b".
  std::string Description() const;
  // If `may_be_done`, a move that finds its target but no source has nothing left to do.
  void Apply(bool may_be_done = false) const;

 private:
  std::vector<std::filesystem::path> Matches() const;
  void Delete(const std::vector<std::filesystem::path>& matches) const;
  void Move(bool may_be_done) const;
  void Chmod(const std::filesystem::path& path, FileOperation::Reach reach) const;
  void Touch() const;

  const FileOperation& operation_;
  const Definition& definition_;
  std::filesystem::path path_;
  std::filesystem::path pattern_;  // Its only wildcards are those in the definition itself.
  std::filesystem::path target_;
  std::filesystem::perms permissions_ = {};
};

// Refuses the likes of data/${day} where day is empty, a dot or a slash.
void RequireLastName(const Template& path, const Rendering& rendering);

// Whether `inner` is `outer` or lies in it, by their names alone.
bool IsWithin(const std::filesystem::path& inner, const std::filesystem::path& outer);

}  // namespace spillway::workflow
