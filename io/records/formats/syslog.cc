// Syslog as daemons write it to files: RFC 3164 with either kind of timestamp, and RFC 5424.
#include <array>
#include <utility>

#include "syntax.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

enum Field : std::uint8_t { kTime, kHost, kProgram, kPid, kMessage, kPriority, kFieldCount };
constexpr std::array<std::string_view, kFieldCount> kSyslogNames = {"time", "host",    "program",
                                                                    "pid",  "message", "priority"};
using Fields = std::array<std::string_view, kFieldCount>;

// `shape` has 9 for a digit, and ? for anything. Unrolling leaves only the tests that it calls for.
template <std::size_t kSize>
[[gnu::always_inline]] inline bool HasShape(std::string_view text, const char (&shape)[kSize]) {
  if (text.size() < kSize - 1) return false;
#pragma GCC unroll 32
  for (std::size_t at = 0; at < kSize - 1; ++at) {
    if (shape[at] == '9' ? !IsDigit(text[at]) : shape[at] != '?' && text[at] != shape[at]) {
      return false;
    }
  }
  return true;
}

[[gnu::always_inline]] inline std::string_view TakeWord(std::string_view& text, char end = ' ') {
  return TakePaddedUntil<detail::FindNearInPadded>(text, end);
}

std::string_view TakeTimestamp(std::string_view& line) {
  if (HasShape(line, "9999-99-99T")) return TakePaddedUntil(line, ' ');
  std::string_view time;
  const auto take = [&](const auto& shape) {
    if (!HasShape(line, shape)) return false;
    const char* const begin = line.data();
    line.remove_prefix(sizeof shape - 1);
    time = {begin, TakeWord(line).end()};
    return true;
  };
  const bool is_taken = take("??? ?9 99:99:99") || take("??? 9 99:99:99") ||
                        take("??? ?9 9999 99:99:99") || take("9999-99-99 99:99:99");
  return is_taken ? time : std::string_view();
}

void SkipStructuredData(std::string_view& text) {
  if (Consume(text, "-")) return;
  while (text.starts_with('[')) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != ']') at += text[at] == '\\' ? 2 : 1;
    text.remove_prefix(std::min(at + 1, text.size()));
  }
}

bool ParseLine(std::string_view line, Fields& fields) {
  if (Consume(line, "<")) {
    fields[kPriority] = TakeDigits(line);
    if (!Consume(line, ">")) return false;
  }
  const bool has_version = !fields[kPriority].empty() && Consume(line, "1 ");
  fields[kTime] = has_version ? TakeWord(line) : TakeTimestamp(line);
  fields[kHost] = TakeWord(line);
  if (has_version) {
    fields[kProgram] = TakeWord(line);
    fields[kPid] = TakeWord(line);
    TakeWord(line);
    SkipStructuredData(line);
    Consume(line, " ");
    Consume(line, kByteOrderMark);
  } else if (std::string_view rest = line, tag = TakePaddedUntil(rest, ' '); tag.ends_with(':')) {
    tag.remove_suffix(1);
    // Programs with and without a number come at random, so this takes no branch on which it is.
    const char before_pid = (tag.data() + tag.size())[-1] == ']' ? '[' : ' ';
    fields[kProgram] = TakeWord(tag, before_pid);
    fields[kPid] = TakeWord(tag, ']');
    line = rest;
  }
  fields[kMessage] = line;
  return !fields[kTime].empty() && !fields[kHost].empty();
}

class SyslogParser final : public Parser {
 public:
  explicit SyslogParser(WantedFields wanted) {
    for (const WantedField& field : wanted) {
      wanted_.emplace_back(std::ranges::find(kSyslogNames, field.name) - kSyslogNames.begin(),
                           field.column);
    }
  }

  void Parse(Batch& batch) override {
    for (const std::size_t row : batch.live()) {
      Fields fields;
      if (!ParseLine(batch.line(row), fields)) {
        batch.Reject(row, "not syslog: it does not begin with a time and a host");
      }
      for (const auto& [field, column] : wanted_) {
        batch[column][row] = fields[field].empty() ? fields[field] : WithoutDash(fields[field]);
      }
    }
  }

 private:
  std::vector<std::pair<std::size_t, TextField>> wanted_;
};

class Syslog final : public Syntax {
 public:
  std::vector<std::string> Names() const override {
    return {kSyslogNames.begin(), kSyslogNames.end()};
  }
  std::string time() const override { return "time"; }
  bool dash_is_null() const override { return true; }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    return std::make_unique<SyslogParser>(wanted);
  }
};

}  // namespace

SyntaxPtr SyslogSyntax() { return std::make_shared<Syslog>(); }

}  // namespace spillway::records
