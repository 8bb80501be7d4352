#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>
#include <spillway/sink.h>

#include "durable_file.h"
#include "file.h"
#include "system_calls.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using detail::DurableFile;
using detail::File;
using detail::ThrowSystemError;

// Fills a hidden directory beside the real one, and renames it at the end.
class DirectorySink final : public Sink {
 public:
  explicit DirectorySink(fs::path path) : path_(std::move(path)) {
    if (!path_.has_filename()) path_ = path_.parent_path();
    parent_ = path_.has_parent_path() ? path_.parent_path() : ".";
  }

  bool KeepsPartsApart() const override { return true; }

  void Open(bool from_map, std::uint32_t parts) override {
    if (path_.empty()) throw Error(ErrorCode::kUsage, "the output directory has no name");
    RefuseIfExists();
    std::error_code error;
    for (fs::path above = parent_; !above.empty() && !Exists(above); above = above.parent_path()) {
      made_parents_.push_back(above);
    }
    fs::create_directories(parent_, error);
    if (error) throw Error(ErrorCode::kIo, "creating " + parent_.string(), error.value());
    const fs::path aside = detail::HiddenName(parent_);
    if (mkdir(aside.c_str(), 0777) != 0) ThrowSystemError("creating", path_.native());
    aside_ = aside;
    main_is_from_map_ = from_map;
    open_files_.resize(parts + 1);
  }

  void Write(Part part, std::string_view name, std::string_view bytes) override {
    FileFor(part, name).Write(bytes);
  }

  void Close(Part part) override {
    // The main output has all its parts, even empty ones.
    if (part.from_map == main_is_from_map_) FileFor(part, "");
    for (auto& [name, output] : std::exchange(FilesOf(part), {})) {
      output.file().Sync();
      output.file().Close();
    }
  }

  void Commit() override {
    Create("_SUCCESS").Close();
    CommitIncomplete();
  }

  void CommitIncomplete() override {
    detail::SyncDirectory(aside_);
    int result = detail::System().Rename(aside_.c_str(), path_.c_str(), RENAME_NOREPLACE);
    if (result != 0 && (errno == EINVAL || errno == EEXIST)) {
      // Without the flag, which NFS lacks, a rename still cannot replace a finished output.
      RefuseIfExists();
      result = detail::System().Rename(aside_.c_str(), path_.c_str(), 0);
    }
    if (result != 0) ThrowSystemError("creating", path_.native());
    aside_.clear();
    made_parents_.clear();
    detail::SyncDirectory(parent_);
  }

  void Abort() noexcept override {
    open_files_.clear();
    std::error_code ignored;
    if (!aside_.empty()) fs::remove_all(std::exchange(aside_, {}), ignored);
    // This fails, as it should, where someone else has put something since.
    for (const fs::path& parent : std::exchange(made_parents_, {})) rmdir(parent.c_str());
  }

 private:
  using FilesByName = std::map<std::string, DurableFile, std::less<>>;

  static bool Exists(const fs::path& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0;
  }

  void RefuseIfExists() const {
    if (Exists(path_)) {
      throw Error(ErrorCode::kIo, "output directory " + path_.string() + " already exists");
    }
  }

  File Create(const std::string& name) const {
    return File::Open(aside_ / name, O_WRONLY | O_CREAT | O_EXCL, 0666, path_ / name);
  }

  FilesByName& FilesOf(Part part) { return open_files_[part.from_map ? 0 : part.partition + 1]; }

  DurableFile& FileFor(Part part, std::string_view name) {
    FilesByName& files = FilesOf(part);
    if (const auto found = files.find(name); found != files.end()) return found->second;
    File file = Create(fmt::format("{}-{}-{:05}", name.empty() ? "part" : name,
                                   part.from_map ? 'm' : 'r', part.partition));
    return files.emplace(name, std::move(file)).first->second;
  }

  fs::path path_;
  fs::path parent_;
  fs::path aside_;
  std::vector<fs::path> made_parents_;  // Innermost first.
  bool main_is_from_map_ = false;
  std::vector<FilesByName> open_files_;  // The mappers', then each partition's.
};

}  // namespace

SinkPtr OutputDirectory(fs::path path) { return std::make_shared<DirectorySink>(std::move(path)); }

}  // namespace spillway
