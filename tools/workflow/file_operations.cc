#include "file_operations.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "file.h"
#include "streaming/hadoop_flags.h"
#include "system_calls.h"

namespace spillway::workflow {
namespace {

namespace fs = std::filesystem;
using OperationKind = FileOperation::Kind;

bool IsThere(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

std::string WithoutWildcards(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\*?[]{},").contains(letter)) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// Like 755 or -rwxr-xr-x.
fs::perms PermissionsOf(std::string_view text) {
  constexpr std::string_view kAll = "-rwxrwxrwx";
  if (const auto octal = records::WholeNumber<unsigned>(text, 8); octal && *octal <= 07777) {
    return static_cast<fs::perms>(*octal);
  }
  const auto fits = [](char given, char all) { return given == '-' || given == all; };
  if (!std::ranges::equal(text, kAll, fits)) {
    ThrowUsage("permissions are like 755 or -rwxr-xr-x, not {}", Excerpt(text));
  }
  unsigned bits = 0;
  for (const char letter : text) bits = bits << 1 | unsigned{letter != '-'};
  return static_cast<fs::perms>(bits);
}

void RequireDispensable(const fs::path& path, const Definition& definition) {
  // A link is deleted itself, but those before it are followed.
  const fs::path real = fs::weakly_canonical(path.parent_path()) / path.filename();
  const char* const home = std::getenv("HOME");
  if (home != nullptr && *home == '/' && IsWithin(fs::weakly_canonical(home), real)) {
    ThrowUsage("deleting {} is refused, as the home directory would go with it", path.string());
  }
  for (const Definition* outer = &definition; outer != nullptr; outer = outer->caller) {
    if (!IsWithin(outer->source, real)) continue;
    ThrowUsage("deleting {} is refused, as the workflow would go with it", path.string());
  }
}

}  // namespace

bool IsWithin(const fs::path& inner, const fs::path& outer) {
  return (inner / "").native().starts_with((outer / "").native());
}

void RequireLastName(const Template& path, const Rendering& rendering) {
  const std::size_t last = path.skeleton.find_last_not_of("/*");
  if (last == std::string::npos || path.skeleton[last] != Template::kSlot) return;
  const std::size_t tail = path.skeleton.size() - 1 - last;
  const std::string_view text =
      std::string_view(rendering.text).substr(0, rendering.text.size() - tail);
  const std::string_view name = text.substr(text.rfind('/') + 1);
  if (name == "." || name == ".." || text.ends_with("//") || text.ends_with("/./") ||
      (name.empty() && !rendering.gap.empty())) {
    ThrowUsage(
        "{} is refused, as ${{...}} gives no name at its end, and it would stand for the directory "
        "above",
        Excerpt(rendering.text));
  }
}

void MakeDirectories(const fs::path& path) {
  if (fs::is_directory(path)) return;
  MakeDirectories(path.parent_path());
  if (detail::System().MakeDirectory(path.c_str()) != 0) {
    const int cause = errno;
    // Another step may just have made it.
    if (!fs::is_directory(path)) throw Error(ErrorCode::kIo, "creating " + path.string(), cause);
  }
  detail::SyncDirectory(path.parent_path());
}

void MoveDurably(const fs::path& from, const fs::path& to) {
  const int cause = IsThere(to)
                        ? EEXIST
                        : (detail::System().Rename(from.c_str(), to.c_str(), 0) == 0 ? 0 : errno);
  if (cause != 0) {
    throw Error(ErrorCode::kIo, fmt::format("moving {} to {}", from.string(), to.string()), cause);
  }
  detail::SyncDirectory(to.parent_path());
  if (from.parent_path() != to.parent_path()) detail::SyncDirectory(from.parent_path());
}

FileChange::FileChange(const FileOperation& operation, const Scope& scope)
    : operation_(operation), definition_(scope.definition) {
  const Rendering path = scope.Render(operation.path);
  const std::string pattern = scope.Render(operation.path, WithoutWildcards).text;
  const Rendering operand = scope.Render(operation.operand);
  const OperationKind kind = operation.kind;
  operation.path.place.Blame([&] {
    if (kind != OperationKind::kMkdir && kind != OperationKind::kTouchz) {
      if (const std::string& gap = path.gap.empty() ? operand.gap : path.gap; !gap.empty()) {
        ThrowUsage("<{}> of {} is refused, as {} is empty or unset", detail::NameOf(kind),
                   Excerpt(path.text), gap);
      }
      RequireLastName(operation.path, path);
    }
    path_ = scope.PathOf(path.text);
    const fs::path base = WithoutWildcards(definition_.directory());
    pattern_ = (base / jobs::streaming::LocalPath(pattern) / "").lexically_normal().parent_path();
    if (kind == OperationKind::kDelete && path.is_known) RequireDispensable(path_, definition_);
    if (kind == OperationKind::kMove) target_ = scope.PathOf(operand.text);
    if (kind == OperationKind::kChmod && operand.is_known) {
      permissions_ = PermissionsOf(operand.text);
    }
  });
}

std::string FileChange::Description() const {
  return fmt::format("{} {}{}{}", detail::NameOf(operation_.kind), path_.string(),
                     target_.empty() ? "" : " ", target_.string());
}

void FileChange::Apply(bool may_be_done) const {
  if (operation_.kind == OperationKind::kMkdir) return MakeDirectories(path_);
  if (operation_.kind == OperationKind::kTouchz) return Touch();
  if (operation_.kind == OperationKind::kMove) return Move(may_be_done);
  const std::vector<fs::path> matches = Matches();
  if (operation_.kind == OperationKind::kDelete) return Delete(matches);
  if (matches.empty()) throw Error(ErrorCode::kIo, Description(), ENOENT);
  for (const fs::path& match : matches) Chmod(match, operation_.reach);
}

std::vector<fs::path> FileChange::Matches() const {
  glob_t found{};
  const auto unless_missing = [](const char*, int cause) {
    return int{cause != ENOENT && cause != ENOTDIR};
  };
  const int result = glob(pattern_.c_str(), GLOB_BRACE, unless_missing, &found);
  std::vector<fs::path> matches(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (result != 0 && result != GLOB_NOMATCH) {
    throw Error(ErrorCode::kIo, Description() + ": a directory on the way cannot be read");
  }
  // A pattern like .* finds these too.
  std::erase_if(matches, [](const fs::path& match) {
    return std::ranges::any_of(match,
                               [](const fs::path& part) { return part == "." || part == ".."; });
  });
  return matches;
}

void FileChange::Delete(const std::vector<fs::path>& matches) const {
  for (const fs::path& match : matches) RequireDispensable(match, definition_);
  for (const fs::path& match : matches) {
    fs::remove_all(match);
    detail::SyncDirectory(match.parent_path());
  }
}

void FileChange::Move(bool may_be_done) const {
  const std::vector<fs::path> matches = Matches();
  if (matches.empty() && !(may_be_done && IsThere(target_))) {
    throw Error(ErrorCode::kIo, Description(), ENOENT);
  }
  const bool is_into = fs::is_directory(target_);
  const bool has_wildcards = !matches.empty() && (matches.size() > 1 || matches.front() != path_);
  if (has_wildcards && !is_into) throw Error(ErrorCode::kIo, Description(), ENOTDIR);
  for (const fs::path& match : matches) {
    MoveDurably(match, is_into ? target_ / match.filename() : target_);
  }
}

void FileChange::Chmod(const fs::path& path, FileOperation::Reach reach) const {
  using Reach = FileOperation::Reach;
  // Inside first, as the directory may be about to close.
  if (reach != Reach::kItself && fs::is_directory(path)) {
    for (const fs::directory_entry& child : fs::directory_iterator(path)) {
      if (child.is_symlink()) continue;
      Chmod(child, reach == Reach::kChildren ? Reach::kItself : reach);
    }
  }
  fs::permissions(path, permissions_);
}

void FileChange::Touch() const {
  MakeDirectories(path_.parent_path());
  const auto file = detail::File::Open(path_, O_WRONLY | O_CREAT | O_NONBLOCK);
  if (file.Status().st_size != 0) {
    throw Error(ErrorCode::kIo, Description() + ": the file is not empty");
  }
  if (futimens(file.descriptor(), nullptr) != 0) detail::ThrowSystemError("touching", file.name());
  detail::SyncDirectory(path_.parent_path());
}

}  // namespace spillway::workflow
