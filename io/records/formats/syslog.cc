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

// `shape` has 9 for a digit, and ? for anything.
bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text.substr(0, shape.size()), shape, [](char byte, char wanted) {
    return wanted == '9' ? IsDigit(byte) : wanted == '?' || byte == wanted;
  });
}

std::string_view TakeWord(std::string_view& text) { return TakeUntil(text, ' '); }

std::string_view TakeTimestamp(std::string_view& line) {
  if (HasShape(line, "9999-99-99T")) return TakeWord(line);
  for (const std::string_view shape :
       {"??? ?9 99:99:99", "??? 9 99:99:99", "??? ?9 9999 99:99:99", "9999-99-99 99:99:99"}) {
    if (!HasShape(line, shape)) continue;
    const std::string_view time = line.substr(0, line.find(' ', shape.size()));
    line.remove_prefix(std::min(time.size() + 1, line.size()));
    return time;
  }
  return {};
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
  } else if (std::string_view rest = line, tag = TakeWord(rest); tag.ends_with(':')) {
    tag.remove_suffix(1);
    fields[kProgram] = tag.ends_with(']') ? TakeUntil(tag, '[') : std::exchange(tag, {});
    fields[kPid] = TakeUntil(tag, ']');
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
