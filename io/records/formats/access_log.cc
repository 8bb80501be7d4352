// Access logs. A field ends where the literal text after it first occurs, unless that is escaped
// or plainly part of the value.
#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "log_pattern.h"
#include "request_line.h"
#include "syntax.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

bool IsEscaped(std::string_view before) {
  return (before.size() - (before.find_last_not_of('\\') + 1)) % 2 == 1;
}

// Whether the field goes on although its end's literal is at `at`.
bool GoesOn(const LogField& field, std::string_view text, std::size_t at, bool is_last) {
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + field.end.size());
  if (field.end.front() == '"') {
    // Some servers leave quotes unescaped.
    return IsEscaped(before) || (is_last && !after.empty() && !IsBlank(after.front()));
  }
  if (field.value == LogValue::kUpstreams && field.end == " " &&
      (after.starts_with(": ") || before.ends_with(" :"))) {
    return true;
  }
  if (field.value == LogValue::kUpstreams || field.value == LogValue::kAddresses) {
    if (field.end.front() == ' ') return before.ends_with(',');
    const std::string_view word = after.substr(0, after.find_first_not_of("0123456789abcdef.:"));
    return field.end == ":" && word.find(':') != kNotFound;
  }
  if (field.value == LogValue::kRequest && field.end == " " && before != "-") {
    return before.find(" HTTP/") == kNotFound && text.find(" HTTP/", at) != kNotFound;
  }
  return false;
}

// The length of the field at the front of `text`.
std::size_t FieldBytes(const LogField& field, std::string_view text, bool is_last) {
  if (field.end.empty()) {
    const bool is_word = field.value == LogValue::kWord;
    return is_word ? std::ranges::find_if(text, IsBlank) - text.begin() : text.size();
  }
  std::size_t inner_ends = field.inner_ends;
  for (std::size_t at = text.find(field.end); at != kNotFound; at = text.find(field.end, at + 1)) {
    if (!GoesOn(field, text, at, is_last) && inner_ends-- == 0) return at;
  }
  // Servers cut long lines short.
  return is_last && field.is_quoted ? text.size() : kNotFound;
}

// Whether the first place that has the literal can be the wrong one without the kernel knowing.
bool NeedsCare(const LogField& field) {
  return field.end.empty() || field.inner_ends != 0 ||
         (!field.is_quoted &&
          (field.value == LogValue::kUpstreams || field.value == LogValue::kRequest ||
           (field.value == LogValue::kAddresses && field.end == ":")));
}

detail::FieldEnd KernelLiteral(const LogField& field, std::size_t skipped_bytes) {
  detail::FieldEnd literal{.bytes = static_cast<std::uint32_t>(field.end.size()),
                           .skipped_bytes = static_cast<std::uint32_t>(skipped_bytes),
                           .doubtful_after = field.end.starts_with('"') ? '\\' : ',',
                           .is_far = field.is_quoted};
  const std::size_t bytes = std::min(field.end.size(), sizeof literal.word);
  std::memcpy(&literal.word, field.end.data(), bytes);
  std::memset(&literal.mask, 0xFF, bytes);
  return literal;
}

// A wanted field is one of the pattern's, or a part of one.
struct Source {
  std::size_t field;
  RequestPart part;
};

std::optional<Source> FindSource(const LogPattern& pattern, std::string_view name) {
  const auto place = [&](std::string_view wanted) -> std::optional<std::size_t> {
    for (std::size_t index = 0; index < pattern.fields.size(); ++index) {
      if (FindName(pattern.fields[index].names, wanted)) return index;
    }
    return std::nullopt;
  };
  if (const auto field = place(name)) return Source{*field, nullptr};
  for (const std::string_view whole : {"url", "request"}) {
    const auto field = place(whole);
    for (const NamedPart& part : PartsOf(whole)) {
      if (field && EqualIgnoringCase(part.name, name)) return Source{*field, part.take};
    }
  }
  return std::nullopt;
}

class AccessLogParser final : public Parser {
 public:
  AccessLogParser(const LogPattern& pattern, WantedFields wanted)
      : pattern_(pattern), ends_(pattern.fields.size() + 1) {
    std::size_t skipped_bytes = pattern.prefix.size();
    for (const LogField& field : pattern.fields) {
      literals_.push_back(KernelLiteral(field, std::exchange(skipped_bytes, field.end.size())));
    }
    // The last field's end need not be found if it cannot be missing.
    const LogField& last = pattern.fields.back();
    steps_ = pattern.fields.size() - (last.is_quoted || last.end.empty() ? 1 : 0);
    for (const WantedField& field : wanted) {
      wanted_.emplace_back(*FindSource(pattern, field.name), field.column);
      steps_ = std::max(steps_, wanted_.back().first.field + 1);
    }
  }

  void Parse(Batch& batch) override {
    FindStarts(batch);
    for (std::size_t step = 0; step < steps_; ++step) FindEnds(batch, step);
    batch.DropLeavers();
    for (const auto& [source, column] : wanted_) {
      std::string_view* const values = batch[column];
      const char* const starts = batch.text + literals_[source.field].skipped_bytes;
      const PerRow<std::uint32_t>& before = ends_[source.field];
      const PerRow<std::uint32_t>& after = ends_[source.field + 1];
      for (const std::size_t row : batch.live()) {
        values[row] = {starts + before[row], batch.text + after[row]};
      }
      if (source.part != nullptr) {
        for (const std::size_t row : batch.live()) values[row] = source.part(values[row]);
      }
      DropDashes(batch, column);
    }
  }

 private:
  void FindStarts(Batch& batch) {
    const std::string_view prefix = pattern_.prefix;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      std::uint32_t start = batch.starts[row];
      while (batch.text[start] == ' ') ++start;
      ends_[0][row] = start;
      if (prefix.empty() || batch.line(row).substr(start - batch.starts[row]).starts_with(prefix)) {
        continue;
      }
      batch.Reject(row, fmt::format("not in the format: it does not begin with '{}'", prefix));
    }
  }

  void FindEnds(Batch& batch, std::size_t step) {
    const LogField& field = pattern_.fields[step];
    const bool is_last = step + 1 == pattern_.fields.size();
    PerRow<std::uint32_t>& found = ends_[step + 1];
    if (NeedsCare(field)) {
      for (std::size_t row = 0; row < batch.size(); ++row) FindEnd(batch, step, row);
      return;
    }
    PerRow<std::uint16_t> doubtful;
    const std::size_t doubts = detail::FindFieldEnds(
        batch.text, literals_[step], std::span(batch.ends).first(batch.size()), ends_[step].data(),
        found.data(), doubtful.data());
    for (const std::size_t row : std::span(doubtful).first(doubts)) FindEnd(batch, step, row);
    if (!is_last && field.end.size() <= sizeof literals_[step].word) return;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const std::string_view rest(batch.text + found[row], batch.text + batch.ends[row]);
      if (is_last ? rest != field.end : !rest.starts_with(field.end)) FindEnd(batch, step, row);
    }
  }

  // This defines a field's end; the kernel only finds the plain cases sooner.
  void FindEnd(Batch& batch, std::size_t step, std::size_t row) {
    const LogField& field = pattern_.fields[step];
    std::uint32_t& found = ends_[step + 1][row] = batch.ends[row];
    if (batch.is_leaving(row)) return;
    const std::uint32_t start = ends_[step][row] + literals_[step].skipped_bytes;
    const std::string_view text(batch.text + start, batch.text + batch.ends[row]);
    const std::size_t bytes = FieldBytes(field, text, step + 1 == pattern_.fields.size());
    if (bytes == kNotFound) {
      return batch.Reject(
          row, fmt::format("not in the format: no '{}' after {}", field.end, field.names.front()));
    }
    // A user's name may have spaces, which must not hide that fields have shifted into it.
    const std::string_view value = text.substr(0, bytes);
    if (field.value == LogValue::kUser && (value.starts_with("- ") || value.ends_with(" -"))) {
      return batch.Reject(row, "not in the format: there are too many fields before the user");
    }
    found = start + static_cast<std::uint32_t>(bytes);
  }

  const LogPattern& pattern_;
  std::vector<detail::FieldEnd> literals_;
  std::size_t steps_;
  std::vector<std::pair<Source, TextField>> wanted_;
  std::vector<PerRow<std::uint32_t>> ends_;  // Each line's start, and then each field's end.
};

class AccessLogSyntax final : public Syntax {
 public:
  explicit AccessLogSyntax(LogPattern pattern) : pattern_(std::move(pattern)) {}

  std::vector<std::string> Names() const override {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < pattern_.fields.size(); ++index) {
      names.push_back(pattern_.fields[index].names.front());
      for (const NamedPart& part : PartsOf(pattern_.fields[index].names.front())) {
        if (FindSource(pattern_, part.name)->field == index) names.emplace_back(part.name);
      }
    }
    return names;
  }

  std::optional<std::string> Find(std::string_view name) const override {
    Consume(name, "$");
    const std::optional<Source> source = FindSource(pattern_, name);
    if (!source) return std::nullopt;
    return source->part != nullptr ? std::string(name) : pattern_.fields[source->field].names[0];
  }

  std::string time() const override {
    const std::optional<Source> source = FindSource(pattern_, "time");
    if (!source) return {};
    const bool is_custom = pattern_.fields[source->field].names.back() == "time_custom";
    return is_custom ? "time:" + pattern_.time_pattern : "time";
  }

  bool dash_is_null() const override { return true; }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    return std::make_unique<AccessLogParser>(pattern_, wanted);
  }

 private:
  LogPattern pattern_;
};

}  // namespace

SyntaxPtr NginxSyntax(std::string_view log_format) {
  return std::make_shared<AccessLogSyntax>(ReadNginxFormat(log_format));
}

SyntaxPtr ApacheSyntax(std::string_view log_format) {
  return std::make_shared<AccessLogSyntax>(ReadApacheFormat(log_format));
}

}  // namespace spillway::records
