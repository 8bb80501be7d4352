#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <spillway/files.h>
#include <spillway/sink.h>

namespace spillway::detail {

// Whether writing `a` would destroy `b`. Neither need exist.
bool IsSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

// Knows what a command reads and writes, and keeps it from destroying its own data.
class OverwriteGuard {
 public:
  OverwriteGuard(std::optional<std::string> output_file, std::vector<std::string> further_outputs);

  // These throw Error(kUsage) if a further output would overwrite anything else.
  void AddInput(const Files& files);
  void AddOutput(const std::string& path);

  // Any thread may call these.
  void MarkIncomplete() { is_incomplete_ = true; }
  bool is_incomplete() const { return is_incomplete_; }

  // The main output's sink, which commits an incomplete result as such, and never over an input.
  // It refers to this guard.
  SinkPtr Guarded(SinkPtr sink);
  void BeforeCommit(std::function<void()> step) { before_commit_.push_back(std::move(step)); }
  bool has_refused() const { return has_refused_; }
  bool has_committed() const { return has_committed_; }

 private:
  class GuardedSink;

  bool IsInput(const std::string& path) const;

  std::vector<Files> inputs_;
  std::optional<std::string> output_file_;
  std::vector<std::string> further_outputs_;
  std::vector<std::function<void()>> before_commit_;
  std::atomic<bool> is_incomplete_ = false;
  bool has_refused_ = false;
  bool has_committed_ = false;
};

}  // namespace spillway::detail
