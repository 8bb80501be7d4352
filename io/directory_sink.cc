#include <fcntl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>
#include <spillway/sink.h>

#include "durable_file.h"
#include "file.h"
#include "hidden_path.h"
#include "resource_limit.h"
#include "system_calls.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using detail::DurableFile;
using detail::File;
using detail::System;
using detail::ThrowSystemError;

// A part that has no name yet must stay open. Descriptors are given out from the lowest, so holding
// only those below this leaves most of them free, and enough of the kind that select() takes.
std::int64_t FirstDescriptorNotToHold() {
  return std::min<std::int64_t>(detail::ResourceLimit(RLIMIT_NOFILE) / 4, FD_SETSIZE / 2);
}

// Gathers the parts in a hidden directory, and renames that. If it can, it keeps them unnamed and
// creates no directory until the commit, so that a kill leaves nothing behind.
class DirectorySink final : public Sink {
 public:
  DirectorySink(fs::path path, PartNames names) : path_(std::move(path)), names_(std::move(names)) {
    if (!path_.has_filename()) path_ = path_.parent_path();
  }

  bool KeepsPartsApart() const override { return true; }

  void Open(bool from_map, std::uint32_t parts) override {
    if (path_.empty()) throw Error(ErrorCode::kUsage, "the output directory has no name");
    RefuseIfExists();
    missing_parents_.clear();
    for (base_ = path_.parent_path(); !base_.empty() && !Exists(base_);
         base_ = base_.parent_path()) {
      missing_parents_.insert(missing_parents_.begin(), base_);
    }
    if (base_.empty()) base_ = ".";
    // Either way, a place that cannot be written fails now.
    can_hold_more_ = File::OpenLinkable(base_, 0666, path_).has_value();
    if (!can_hold_more_) Aside();
    main_is_from_map_ = from_map;
    open_files_.resize(parts + 1);
  }

  void Write(Part part, std::string_view name, std::string_view bytes) override {
    FileFor(part, name).output.Write(bytes);
  }

  void Close(Part part) override {
    // The main output has all its parts, even empty ones.
    if (part.from_map == main_is_from_map_) FileFor(part, "");
    for (auto& [name, closed] : std::exchange(FilesOf(part), {})) {
      closed.output.file().Sync();
      if (closed.is_unnamed) {
        const std::scoped_lock lock(mutex_);
        held_.push_back(std::move(closed));
      } else {
        closed.output.file().Close();
      }
    }
  }

  void Commit() override {
    CreateNamed("_SUCCESS").Close();
    CommitIncomplete();
  }

  void CommitIncomplete() override {
    Aside().Change([&](const fs::path& aside) {
      for (PartFile& part : held_) part.output.file().Link(aside / part.name);
    });
    for (PartFile& part : std::exchange(held_, {})) {
      part.output.file().Sync();
      part.output.file().Close();
    }
    aside_->Change([&](const fs::path& aside) {
      detail::SyncDirectory(aside);
      MakeParents();
      RenameIntoPlace(aside);
    });
    aside_.reset();
    made_parents_.clear();
    detail::SyncPublished(path_, [&] {
      for (const fs::path& parent : missing_parents_) detail::SyncDirectory(parent);
      detail::SyncDirectory(base_);
    });
  }

  void Abort() noexcept override {
    open_files_.clear();
    held_.clear();
    aside_.reset();
    // This fails, as it should, where someone else has put something since.
    for (; !made_parents_.empty(); made_parents_.pop_back()) rmdir(made_parents_.back().c_str());
  }

 private:
  struct PartFile {
    std::string name;
    bool is_unnamed;
    DurableFile output;
  };
  using FilesByName = std::map<std::string, PartFile, std::less<>>;

  bool Exists(const fs::path& path) const {
    struct stat status{};
    if (lstat(path.c_str(), &status) == 0) return true;
    if (errno != ENOENT) ThrowSystemError("creating", path_.native());
    return false;
  }

  void RefuseIfExists() const {
    if (Exists(path_)) {
      throw Error(ErrorCode::kIo, "output directory " + path_.string() + " already exists");
    }
  }

  const detail::HiddenPath& Aside() {
    const std::scoped_lock lock(mutex_);
    if (aside_) return *aside_;
    auto aside = std::make_unique<detail::HiddenPath>(base_);
    aside->Change([&](const fs::path& path) {
      if (System().MakeDirectory(path.c_str()) != 0) ThrowSystemError("creating", path_.native());
    });
    return *(aside_ = std::move(aside));
  }

  void MakeParents() {
    for (const fs::path& parent : missing_parents_) {
      if (System().MakeDirectory(parent.c_str()) == 0) {
        made_parents_.push_back(parent);
      } else if (errno != EEXIST) {
        ThrowSystemError("creating", parent.native());
      }
    }
  }

  void RenameIntoPlace(const fs::path& aside) const {
    if (System().Rename(aside.c_str(), path_.c_str(), RENAME_NOREPLACE) == 0) return;
    if (errno == EINVAL || errno == EEXIST) {
      // Without the flag, which NFS lacks, a rename still cannot replace a finished output.
      RefuseIfExists();
      if (System().Rename(aside.c_str(), path_.c_str(), 0) == 0) return;
    }
    ThrowSystemError("creating", path_.native());
  }

  File CreateNamed(const std::string& name) {
    File file;
    Aside().Change([&](const fs::path& aside) {
      file = File::Open(aside / name, O_WRONLY | O_CREAT | O_EXCL, 0666, path_ / name);
    });
    return file;
  }

  PartFile CreatePart(const std::string& name) {
    if (can_hold_more_) {
      std::optional<File> unnamed = File::OpenLinkable(base_, 0666, path_ / name);
      if (unnamed && unnamed->descriptor() < FirstDescriptorNotToHold()) {
        return {name, true, DurableFile(std::move(*unnamed))};
      }
      can_hold_more_ = false;
    }
    return {name, false, DurableFile(CreateNamed(name))};
  }

  FilesByName& FilesOf(Part part) { return open_files_[part.from_map ? 0 : part.partition + 1]; }

  PartFile& FileFor(Part part, std::string_view name) {
    FilesByName& files = FilesOf(part);
    if (const auto found = files.find(name); found != files.end()) return found->second;
    return files.emplace(name, CreatePart(FileName(part, name))).first->second;
  }

  std::string FileName(Part part, std::string_view name) const {
    const std::string_view side = part.from_map ? "m-" : "r-";
    if (!name.empty()) return fmt::format("{}-{}{:05}", name, side, part.partition);
    return fmt::format("part-{}{:05}{}", names_.tell_side ? side : "", part.partition,
                       names_.extension);
  }

  fs::path path_;
  PartNames names_;
  fs::path base_;                          // The nearest directory above that exists.
  std::vector<fs::path> missing_parents_;  // Those in between, outermost first.
  std::vector<fs::path> made_parents_;
  bool main_is_from_map_ = false;
  std::atomic<bool> can_hold_more_ = false;

  std::mutex mutex_;
  std::unique_ptr<detail::HiddenPath> aside_;
  std::vector<PartFile> held_;           // Closed, but still unnamed.
  std::vector<FilesByName> open_files_;  // The mappers', then each partition's.
};

}  // namespace

SinkPtr OutputDirectory(fs::path path, PartNames names) {
  return std::make_shared<DirectorySink>(std::move(path), std::move(names));
}

}  // namespace spillway
