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
#include "file_writer.h"
#include "hidden_path.h"
#include "permissions.h"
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
    writer_ = detail::FileWriter(File::Duplicate(STDOUT_FILENO, "standard output"));
  }
  void Write(Part, std::string_view, std::string_view bytes) override { writer_.Write(bytes); }
  void Commit() override { writer_.file().Close(); }
  void Abort() noexcept override { writer_ = {}; }

 private:
  detail::FileWriter writer_;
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
    if (exists && eaccess(path_.c_str(), W_OK) != 0) ThrowSystemError("opening", path_.native());
    output_.emplace(CreateAside(DirectoryOf(*target_), exists ? 0600 : 0666));
    if (exists) detail::CopyPermissions(path_, old, output_->file());
  }

  void Write(Part, std::string_view, std::string_view bytes) override { output_->Write(bytes); }

  void Commit() override {
    File& file = output_->file();
    if (!target_) return file.Close();
    file.Sync();
    const bool is_unnamed = !aside_;
    if (is_unnamed) aside_.emplace(DirectoryOf(*target_));
    // Nothing slow comes between these two calls, where a kill would leave the hidden name behind.
    aside_->Change([&](const fs::path& aside) {
      is_unnamed ? file.Link(aside) : file.Close();
      if (System().Rename(aside.c_str(), target_->c_str(), 0) != 0) {
        ThrowSystemError("replacing", file.name());
      }
    });
    aside_.reset();
    detail::SyncPublished(path_, [&] {
      if (is_unnamed) {
        file.Sync();
        file.Close();
      }
      detail::SyncDirectory(DirectoryOf(*target_));
    });
  }

  void Abort() noexcept override {
    output_.reset();
    aside_.reset();
  }

 private:
  File CreateAside(const fs::path& directory, mode_t mode) {
    if (auto unnamed = File::OpenLinkable(directory, mode, path_)) return std::move(*unnamed);
    return aside_.emplace(directory).Create(O_WRONLY, mode, path_);
  }

  fs::path path_;
  std::optional<fs::path> target_;           // Nothing when writing directly.
  std::optional<detail::HiddenPath> aside_;  // The new file's name, if it has one yet.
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
