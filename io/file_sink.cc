#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <spillway/error.h>
#include <spillway/sink.h>

#include "codecs/compression.h"
#include "compressing_sink.h"
#include "durable_file.h"
#include "file.h"
#include "system_calls.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using detail::File;
using detail::System;
using detail::ThrowSystemError;

class StandardOutputSink final : public Sink {
 public:
  void Open(bool, std::uint32_t) override {
    file_ = File::Duplicate(STDOUT_FILENO, "standard output");
  }
  void Write(Part, std::string_view, std::string_view bytes) override { file_.Write(bytes); }
  void Commit() override { file_.Close(); }
  void Abort() noexcept override { file_ = File(); }

 private:
  File file_;
};

fs::path DirectoryOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// The file that `path` leads to, which need not exist. Nothing if the way leads through /proc, as
// /dev/stdout does: that names a descriptor, whose file is not ours to replace.
std::optional<fs::path> FollowLinks(fs::path path) {
  for (std::error_code not_a_link;;) {
    struct statfs system{};
    if (statfs(DirectoryOf(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) {
      return std::nullopt;
    }
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = DirectoryOf(path) / target;
  }
}

class FileSink final : public Sink {
 public:
  explicit FileSink(fs::path path) : path_(std::move(path)) {}

  void Open(bool, std::uint32_t) override {
    struct stat old{};
    const bool exists = stat(path_.c_str(), &old) == 0;
    if (!exists && (errno != ENOENT || path_.empty())) ThrowSystemError("opening", path_.native());
    target_ = !exists || S_ISREG(old.st_mode) ? FollowLinks(path_) : std::nullopt;
    if (!target_) {
      output_.emplace(File::Open(path_, O_WRONLY | O_APPEND));
      return;
    }
    if (exists && access(path_.c_str(), W_OK) != 0) ThrowSystemError("opening", path_.native());
    output_.emplace(CreateAside(*target_, exists ? 0600 : 0666));
    if (exists) CopyOwnerAndMode(old, output_->file());
  }

  void Write(Part, std::string_view, std::string_view bytes) override { output_->Write(bytes); }

  void Commit() override {
    File& file = output_->file();
    if (!target_) return file.Close();
    file.Sync();
    if (aside_.empty()) {
      const fs::path name = detail::HiddenName(DirectoryOf(*target_));
      const std::string link = "/proc/self/fd/" + std::to_string(file.descriptor());
      if (System().Link(link.c_str(), name.c_str()) != 0) ThrowSystemError("creating", file.name());
      aside_ = name;
    }
    file.Close();
    if (System().Rename(aside_.c_str(), target_->c_str(), 0) != 0) {
      ThrowSystemError("replacing", file.name());
    }
    aside_.clear();
    detail::SyncDirectory(DirectoryOf(*target_));
  }

  void Abort() noexcept override {
    output_.reset();
    if (!aside_.empty()) unlink(std::exchange(aside_, {}).c_str());
  }

 private:
  File CreateAside(const fs::path& target, mode_t mode) {
    // Giving an unnamed file a name takes /proc.
    if (access("/proc/self/fd", F_OK) == 0) {
      if (auto unnamed = File::OpenUnnamed(DirectoryOf(target), mode, path_))
        return std::move(*unnamed);
    }
    aside_ = detail::HiddenName(DirectoryOf(target));
    return File::Open(aside_, O_WRONLY | O_CREAT | O_EXCL, mode, path_);
  }

  static void CopyOwnerAndMode(const struct stat& old, const File& file) {
    const bool same_group = fchown(file.descriptor(), old.st_uid, old.st_gid) == 0 ||
                            fchown(file.descriptor(), static_cast<uid_t>(-1), old.st_gid) == 0;
    // Another group must not inherit the old one's rights.
    fchmod(file.descriptor(), old.st_mode & (same_group ? 0777 : 0707));
  }

  fs::path path_;
  std::optional<fs::path> target_;  // Nothing when writing directly.
  fs::path aside_;                  // The new file's name, if it has one yet.
  std::optional<detail::DurableFile> output_;
};

}  // namespace

SinkPtr StandardOutput() { return std::make_shared<StandardOutputSink>(); }

SinkPtr OutputFile(fs::path path) {
  const detail::Compression* const compression = detail::CompressionNamed(path.native());
  if (compression != nullptr && compression->make_encoder == nullptr) {
    throw Error(ErrorCode::kUsage, "cannot write " + path.string() + " as " +
                                       std::string(compression->name) + "; name it .gz or .zst");
  }
  SinkPtr sink = std::make_shared<FileSink>(std::move(path));
  return compression != nullptr ? detail::Compressed(std::move(sink), *compression) : sink;
}

}  // namespace spillway
