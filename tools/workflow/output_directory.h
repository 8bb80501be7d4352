#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "history/entry.h"
#include "lock_file.h"

namespace spillway::workflow {

// What becomes of the output of an earlier run, once the new one is whole.
enum class ExistingOutput : std::uint8_t { kKeep, kReplace, kFail };

// A step's output directory. The job writes a hidden draft beside it, which takes its place only
// after the job has succeeded. Failures throw Error or std::filesystem::filesystem_error.
class StepOutput {
 public:
  StepOutput(const std::filesystem::path& path, history::Id workflow, ExistingOutput rule);

  const std::filesystem::path& draft() const { return draft_; }

  // Hold this from before Prepare until after Publish.
  std::unique_ptr<LockFile> Claim() const;
  // Before each attempt. It fails if Publish would.
  void Prepare() const;
  // After a crash at any point, calling it again with `may_be_done` finishes the work.
  void Publish(bool may_be_done) const;
  void DiscardDraft() const;

 private:
  std::string DraftPrefix() const;
  void RequireRoom() const;
  std::filesystem::path PlaceForEarlier() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  ExistingOutput rule_;
};

}  // namespace spillway::workflow

template <>
inline constexpr auto spillway::detail::kNames<spillway::workflow::ExistingOutput> =
    std::to_array<std::string_view>({"keep", "replace", "fail"});
