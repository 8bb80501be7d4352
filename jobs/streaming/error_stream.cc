#include "error_stream.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdio>

#include <fmt/core.h>
#include <spillway/error.h>

namespace spillway::jobs::streaming {
namespace {

constexpr std::size_t kKeptLines = 20;
// Of a longer line, the end is kept.
constexpr std::size_t kMaxLineBytes = 4096;

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  const bool has_prefix = text.starts_with(prefix);
  if (has_prefix) text.remove_prefix(prefix.size());
  return has_prefix;
}

std::string_view WithoutBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

}  // namespace

bool ErrorStream::Take(std::string_view bytes) {
  bool has_reported = false;
  for (;;) {
    const std::size_t end = bytes.find('\n');
    line_.append(bytes.substr(0, end));
    line_.erase(0, line_.size() - std::min(line_.size(), kMaxLineBytes));
    if (end == bytes.npos) return has_reported;
    has_reported |= TakeLine();
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

void ErrorStream::Finish() {
  if (!line_.empty()) Take("\n");
}

bool ErrorStream::TakeLine() {
  std::string_view report = line_;
  const bool is_report = TakePrefix(report, stage_.reporter_prefix);
  if (is_report && TakePrefix(report, "counter:")) {
    Count(WithoutBlanks(report));
    return true;
  }
  if (stage_.is_verbose) SayAsText(fmt::format("{}: {}", task_, line_));
  if (is_report && TakePrefix(report, "status:")) {
    status_ = WithoutBlanks(report);
    return true;
  }
  if (last_lines_.size() == kKeptLines) last_lines_.pop_front();
  last_lines_.push_back(line_);
  return false;
}

void ErrorStream::Count(std::string_view report) {
  if (std::ranges::count(report, ',') == 2) {
    const std::size_t first = report.find(',');
    const std::size_t second = report.rfind(',');
    std::string_view digits = WithoutBlanks(report.substr(second + 1));
    TakePrefix(digits, "+");
    std::int64_t amount = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), amount);
    if (error == std::errc() && end == digits.end()) {
      std::int64_t& counter =
          context_.Counter(report.substr(0, first), report.substr(first + 1, second - first - 1));
      if (!__builtin_add_overflow(counter, amount, &amount)) return void(counter = amount);
    }
  }
  stage_.warn_once(fmt::format("the {} reported a counter that is not GROUP,NAME,NUMBER: {}",
                               stage_.role_name(), report));
}

void SayAsText(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace(spaced, '\t', ' ');
  std::fprintf(stderr, "%s\n", Error(ErrorCode::kUserCode, spaced).what());
}

}  // namespace spillway::jobs::streaming
