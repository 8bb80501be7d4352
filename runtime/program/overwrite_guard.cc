#include "overwrite_guard.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include <spillway/error.h>

#include "listing.h"

namespace spillway::detail {
namespace {

namespace fs = std::filesystem;

bool IsAmong(const std::string& path, const Files& files) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  return std::ranges::any_of(ListFiles(files), [&](const ListedFile& file) {
    return file.device == status.st_dev && file.inode == status.st_ino;
  });
}

[[noreturn]] void ThrowClash(const std::string& path, std::string_view role) {
  throw Error(ErrorCode::kUsage, "writing " + path + " would overwrite " + std::string(role));
}

}  // namespace

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  if (fs::exists(a, missing)) {
    return fs::is_regular_file(a, missing) && fs::equivalent(a, b, missing);
  }
  return fs::weakly_canonical(fs::absolute(a, missing), missing) ==
             fs::weakly_canonical(fs::absolute(b, missing), missing) &&
         !missing;
}

class OverwriteGuard::GuardedSink final : public Sink {
 public:
  GuardedSink(OverwriteGuard& guard, SinkPtr sink) : guard_(guard), sink_(std::move(sink)) {}

  bool KeepsPartsApart() const override { return sink_->KeepsPartsApart(); }
  SinkCompressor* compressor() override { return sink_->compressor(); }
  void Open(bool from_map, std::uint32_t parts) override { sink_->Open(from_map, parts); }
  void Write(Part part, std::string_view name, std::string_view bytes) override {
    sink_->Write(part, name, bytes);
  }
  void Close(Part part) override { sink_->Close(part); }
  void Commit() override {
    if (guard_.is_incomplete()) return CommitIncomplete();
    TakeEarlierSteps();
    sink_->Commit();
    guard_.has_committed_ = true;
  }
  void CommitIncomplete() override {
    if (const auto& path = guard_.output_file_; path && guard_.IsInput(*path)) {
      guard_.has_refused_ = true;
      throw Error(ErrorCode::kBadInput,
                  "the result is incomplete, so it does not replace its input " + *path);
    }
    TakeEarlierSteps();
    sink_->CommitIncomplete();
    guard_.has_committed_ = true;
  }
  void Abort() noexcept override { sink_->Abort(); }

 private:
  void TakeEarlierSteps() {
    for (const auto& step : std::exchange(guard_.before_commit_, {})) step();
  }

  OverwriteGuard& guard_;
  SinkPtr sink_;
};

OverwriteGuard::OverwriteGuard(std::optional<std::string> output_file,
                               std::vector<std::string> further_outputs)
    : output_file_(std::move(output_file)), further_outputs_(std::move(further_outputs)) {}

void OverwriteGuard::AddInput(const Files& files) {
  for (const std::string& output : further_outputs_) {
    if (IsAmong(output, files)) ThrowClash(output, "an input");
  }
  inputs_.push_back(files);
}

void OverwriteGuard::AddOutput(const std::string& path) {
  if (IsInput(path)) ThrowClash(path, "an input");
  if (IsSameFile(path, output_file_.value_or("/dev/stdout"))) ThrowClash(path, "the output");
  for (const std::string& other : further_outputs_) {
    if (IsSameFile(path, other)) ThrowClash(path, "another output");
  }
  further_outputs_.push_back(path);
}

SinkPtr OverwriteGuard::Guarded(SinkPtr sink) {
  return std::make_shared<GuardedSink>(*this, std::move(sink));
}

bool OverwriteGuard::IsInput(const std::string& path) const {
  return std::ranges::any_of(inputs_, [&](const Files& files) { return IsAmong(path, files); });
}

}  // namespace spillway::detail
