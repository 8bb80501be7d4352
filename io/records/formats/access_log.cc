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
    if (field.end != ":") return false;
    const std::size_t next = after.find_first_not_of("0123456789abcdef.");
    return next != kNotFound && after[next] == ':';
  }
  return false;
}

}  // namespace

std::size_t FieldBytes(const LogField& field, std::string_view text, bool is_last) {
  if (field.end.empty()) {
    const bool is_word = field.value == LogValue::kWord;
    return is_word ? std::ranges::find_if(text, IsBlank) - text.begin() : text.size();
  }
  std::size_t inner_ends = field.inner_ends;
  std::size_t from = 0;
  // The spaces up to the one before its protocol are a request's own.
  if (field.value == LogValue::kRequest && field.end == " " && !text.starts_with("- ")) {
    if (const std::size_t space = text.find(" HTTP/"); space != kNotFound) from = space + 1;
  }
  for (std::size_t at = text.find(field.end, from); at != kNotFound;
       at = text.find(field.end, at + 1)) {
    if (!GoesOn(field, text, at, is_last) && inner_ends-- == 0) return at;
  }
  // Servers cut long lines short.
  return is_last && field.is_quoted ? text.size() : kNotFound;
}

namespace {

// Whether the first place that has the literal can be the wrong one without the kernel knowing.
bool NeedsCare(const LogField& field) {
  return field.end.empty() || field.inner_ends != 0 ||
         (!field.end.starts_with('"') &&
          (field.value == LogValue::kUpstreams || field.value == LogValue::kRequest ||
           (field.value == LogValue::kAddresses && field.end == ":")));
}

// Fields whose ends are found together. Without a literal, that is done line by line.
struct Step {
  std::size_t first_field, last_field;
  std::optional<detail::FieldEnd> literal = {};
};

std::size_t BytesBefore(const LogPattern& pattern, std::size_t field) {
  return field == 0 ? pattern.prefix.size() : pattern.fields[field - 1].end.size();
}

Step PlanStep(const LogPattern& pattern, std::size_t first, std::size_t field_count) {
  using detail::FieldEnd;
  const std::vector<LogField>& fields = pattern.fields;
  if (NeedsCare(fields[first]) || BytesBefore(pattern, first) > FieldEnd::kMaxSkippedBytes) {
    return {first, first};
  }
  const auto is_short = [](const LogField& field) {
    return !field.is_quoted && !NeedsCare(field) &&
           (field.value != LogValue::kAny || field.names[0] == "ident");
  };
  std::size_t last = first;
  while (last + 1 < field_count && last - first < FieldEnd::kMaxEarlierFields &&
         is_short(fields[last]) && is_short(fields[last + 1]) &&
         fields[last].end == fields[last + 1].end.substr(0, 1)) {
    ++last;
  }
  const std::string& end = fields[last].end;
  FieldEnd literal{.bytes = static_cast<std::uint32_t>(end.size()),
                   .skipped_bytes = static_cast<std::uint32_t>(BytesBefore(pattern, first)),
                   .earlier_fields = static_cast<std::uint32_t>(last - first),
                   .doubtful_after = end.starts_with('"') ? '\\' : ',',
                   .is_far = !is_short(fields[last])};
  const std::size_t word_bytes = std::min(end.size(), FieldEnd::kWordBytes);
  std::memcpy(&literal.word, end.data(), word_bytes);
  std::memset(&literal.mask, 0xFF, word_bytes);
  return {first, last, literal};
}

// A wanted field is one of the pattern's, or a part of one.
struct Source {
  std::size_t field;
  RequestPart part;
};

std::optional<Source> FindSource(const LogPattern& pattern, std::string_view name) {
  const auto place = [&](std::string_view wanted) -> std::optional<std::size_t> {
    std::optional<std::size_t> in_other_case;
    for (std::size_t index = 0; index < pattern.fields.size(); ++index) {
      const std::vector<std::string>& names = pattern.fields[index].names;
      if (std::ranges::contains(names, wanted)) return index;
      if (!in_other_case && FindName(names, wanted)) in_other_case = index;
    }
    return in_other_case;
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
      : pattern_(pattern), places_((pattern.fields.size() + 1) * kMaxRows) {
    // The last field's end need not be found if it cannot be missing.
    const LogField& last = pattern.fields.back();
    const bool is_sure = (last.is_quoted || last.end.empty()) && last.value != LogValue::kUser;
    std::size_t field_count = pattern.fields.size() - (is_sure ? 1 : 0);
    for (const WantedField& field : wanted) {
      wanted_.emplace_back(*FindSource(pattern, field.name), field.column);
      field_count = std::max(field_count, wanted_.back().first.field + 1);
    }
    for (std::size_t field = 0; field < field_count; field = steps_.back().last_field + 1) {
      steps_.push_back(PlanStep(pattern, field, field_count));
    }
  }

  void Parse(Batch& batch) override {
    FindStarts(batch);
    for (const Step& step : steps_) FindEnds(batch, step);
    batch.DropLeavers();
    for (const auto& [source, column] : wanted_) {
      std::string_view* const values = batch[column];
      const char* const text = batch.text;
      const char* const starts = text + BytesBefore(pattern_, source.field);
      const std::uint32_t* const before = Before(source.field);
      const std::uint32_t* const ends = Before(source.field + 1);
      for (const std::size_t row : batch.live()) {
        values[row] = WithoutDash({starts + before[row], text + ends[row]});
      }
      if (source.part == nullptr) continue;
      for (const std::size_t row : batch.live()) values[row] = source.part(values[row]);
    }
  }

 private:
  // For each line, where the field before this one ends, or where the line starts.
  std::uint32_t* Before(std::size_t field) { return &places_[field * kMaxRows]; }

  void FindStarts(Batch& batch) {
    const std::string_view prefix = pattern_.prefix;
    std::uint32_t* const starts = Before(0);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      std::uint32_t start = batch.starts[row];
      while (batch.text[start] == ' ') ++start;
      starts[row] = start;
      if (prefix.empty() || batch.line(row).substr(start - batch.starts[row]).starts_with(prefix)) {
        continue;
      }
      batch.Reject(row, fmt::format("not in the format: it does not begin with '{}'", prefix));
    }
  }

  void FindEnds(Batch& batch, const Step& step) {
    const auto find_with_care = [&](std::size_t row) {
      for (std::size_t field = step.first_field; field <= step.last_field; ++field)
        FindEnd(batch, field, row);
    };
    if (!step.literal) {
      for (std::size_t row = 0; row < batch.size(); ++row) find_with_care(row);
      return;
    }
    PerRow<std::uint16_t> doubtful;
    const std::size_t doubts = detail::FindFieldEnds(
        batch.text, *step.literal, std::span(batch.ends).first(batch.size()),
        Before(step.first_field), Before(step.first_field + 1), kMaxRows, doubtful.data());
    for (const std::size_t row : std::span(doubtful).first(doubts)) find_with_care(row);

    const std::string_view end = pattern_.fields[step.last_field].end;
    const bool is_last = step.last_field + 1 == pattern_.fields.size();
    if (!is_last && end.size() <= detail::FieldEnd::kWordBytes) return;
    const std::uint32_t* const found = Before(step.last_field + 1);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      std::string_view rest(batch.text + found[row], batch.text + batch.ends[row]);
      if (!Consume(rest, end) || (is_last && !rest.empty() && !IsBlank(rest[0])))
        find_with_care(row);
    }
  }

  // This defines a field's end; the kernel only finds the plain cases sooner.
  void FindEnd(Batch& batch, std::size_t index, std::size_t row) {
    const LogField& field = pattern_.fields[index];
    std::uint32_t& found = Before(index + 1)[row] = batch.ends[row];
    if (batch.is_leaving(row)) return;
    const auto start =
        static_cast<std::uint32_t>(Before(index)[row] + BytesBefore(pattern_, index));
    const std::string_view text(batch.text + start, batch.text + batch.ends[row]);
    const std::size_t bytes = FieldBytes(field, text, index + 1 == pattern_.fields.size());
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
  std::vector<Step> steps_;
  std::vector<std::pair<Source, TextField>> wanted_;
  std::vector<std::uint32_t> places_;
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
    const LogField& field = pattern_.fields[source->field];
    return field.names.back() == "time_custom" ? "time:" + field.time_pattern : "time";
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
