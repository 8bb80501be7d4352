#include "output_directory.h"

#include <fcntl.h>

#include <string>
#include <system_error>

#include <fmt/core.h>
#include <spillway/error.h>

#include "file.h"
#include "file_operations.h"
#include "history/display.h"

namespace spillway::workflow {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSuccessMark = "_SUCCESS";
// Neither a job that reads the directory above nor a wildcard takes such a name.
constexpr const char* kEarlierFolder = ".earlier";

}  // namespace

StepOutput::StepOutput(const fs::path& path, history::Id workflow, ExistingOutput rule)
    : path_(fs::weakly_canonical(path)),
      draft_(path_.parent_path() / (DraftPrefix() + std::to_string(workflow))),
      rule_(rule) {}

std::string StepOutput::DraftPrefix() const {
  return fmt::format(".{}.spillway-draft-", path_.filename().string());
}

std::unique_ptr<LockFile> StepOutput::Claim() const {
  MakeDirectories(path_.parent_path());
  return std::make_unique<LockFile>(
      path_.parent_path() / fmt::format(".{}.spillway-lock", path_.filename().string()),
      fmt::format("another step or workflow is writing {}", path_.string()));
}

void StepOutput::Prepare() const {
  RequireRoom();
  // Those of runs that were killed.
  for (const fs::path& sibling : fs::directory_iterator(path_.parent_path())) {
    if (sibling.filename().string().starts_with(DraftPrefix())) fs::remove_all(sibling);
  }
}

void StepOutput::RequireRoom() const {
  if (!fs::exists(fs::symlink_status(path_))) return;
  if (rule_ == ExistingOutput::kFail) {
    throw Error(ErrorCode::kIo, fmt::format("the output {} exists already", path_.string()));
  }
  if (fs::is_directory(path_) && (fs::is_empty(path_) || fs::exists(path_ / kSuccessMark))) return;
  throw Error(ErrorCode::kIo, fmt::format("{} exists, and is not a job's output, as it has no {}; "
                                          "move it away, or choose another output",
                                          path_.string(), kSuccessMark));
}

void StepOutput::Publish(bool may_be_done) const {
  const fs::path replaced = draft_.string() + ".old";
  if (fs::is_directory(draft_)) {
    // A script may not have marked it, and the next run must know it for an output.
    if (!fs::exists(draft_ / kSuccessMark)) {
      detail::File::Open(draft_ / kSuccessMark, O_WRONLY | O_CREAT).Close();
      detail::SyncDirectory(draft_);
    }
    RequireRoom();
    if (fs::exists(path_)) {
      const bool is_kept = rule_ == ExistingOutput::kKeep && !fs::is_empty(path_);
      MoveDurably(path_, is_kept ? PlaceForEarlier() : replaced);
    }
    MoveDurably(draft_, path_);
  } else if (!may_be_done || !fs::exists(path_ / kSuccessMark)) {
    throw Error(ErrorCode::kIo, "it did not make the directory that --output-dir named");
  }
  fs::remove_all(replaced);
}

void StepOutput::DiscardDraft() const {
  std::error_code left_for_the_next_run;
  fs::remove_all(draft_, left_for_the_next_run);
}

fs::path StepOutput::PlaceForEarlier() const {
  const fs::path folder = path_.parent_path() / kEarlierFolder;
  MakeDirectories(folder);
  const std::time_t written = detail::File::Open(path_ / kSuccessMark, O_PATH).Status().st_mtime;
  std::string time = history::IsoText(TimeZone(), written * kNanosPerSecond);
  std::erase(time, ':');
  const std::string name = fmt::format("{}.{}", path_.filename().string(), time);
  fs::path place = folder / name;
  for (int number = 2; fs::exists(place); ++number) {
    place = folder / fmt::format("{}.{}", name, number);
  }
  return place;
}

}  // namespace spillway::workflow
