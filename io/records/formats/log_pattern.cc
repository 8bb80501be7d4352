#include "log_pattern.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <utility>

#include "text_tools.h"

namespace spillway::records {
namespace {

struct Variable {
  std::string_view name;      // nginx's.
  std::string_view standard;  // As in the combined format. The first to claim it has it.
  LogValue value;
};

constexpr auto kVariables = std::to_array<Variable>({
    {"remote_addr", "ip", LogValue::kAddresses},
    {"remote_host", "ip", LogValue::kAddresses},
    {"http_x_forwarded_for", "", LogValue::kAddresses},
    {"proxy_add_x_forwarded_for", "", LogValue::kAddresses},
    {"remote_user", "user", LogValue::kUser},
    {"time_iso8601", "time", LogValue::kWord},
    {"time_local", "time", LogValue::kTime},
    {"time_custom", "time", LogValue::kTime},
    {"msec", "time", LogValue::kWord},
    {"request", "", LogValue::kRequest},
    {"request_method", "method", LogValue::kWord},
    {"request_uri", "url", LogValue::kAny},
    {"uri_is_args_args", "url", LogValue::kAny},
    {"uri_question_args", "url", LogValue::kAny},
    {"uri", "path", LogValue::kAny},
    {"args", "query", LogValue::kAny},
    {"query_string", "query", LogValue::kAny},
    {"server_protocol", "protocol", LogValue::kWord},
    {"status", "", LogValue::kWord},
    {"body_bytes_sent", "bytes", LogValue::kWord},
    {"bytes_sent", "bytes", LogValue::kWord},
    {"request_length", "", LogValue::kWord},
    {"request_time", "", LogValue::kWord},
    {"request_time_ms", "", LogValue::kWord},
    {"request_time_us", "", LogValue::kWord},
    {"http_referer", "referer", LogValue::kAny},
    {"http_user_agent", "agent", LogValue::kAny},
});

// Apache's directives, under the names that nginx has or would have for them.
constexpr auto kDirectives = std::to_array<std::pair<char, std::string_view>>({
    {'a', "remote_addr"},
    {'A', "server_addr"},
    {'b', "body_bytes_sent"},
    {'B', "body_bytes_sent"},
    {'D', "request_time_us"},
    {'f', "request_filename"},
    {'h', "remote_host"},
    {'H', "server_protocol"},
    {'I', "request_length"},
    {'k', "connection_requests"},
    {'l', "ident"},
    {'L', "log_id"},
    {'m', "request_method"},
    {'O', "bytes_sent"},
    {'p', "server_port"},
    {'P', "pid"},
    {'q', "question_args"},
    {'r', "request"},
    {'R', "handler"},
    {'s', "status"},
    {'S', "bytes_transferred"},
    {'T', "request_time"},
    {'u', "remote_user"},
    {'U', "uri"},
    {'v', "server_name"},
    {'V', "host"},
    {'X', "connection_status"},
});

bool IsNameByte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}
bool IsSpace(char byte) { return IsBlank(byte) || byte == '\n' || byte == '\r'; }

class PatternBuilder {
 public:
  void AddLiteral(std::string_view text) { literal() += text; }

  // Nothing tells apart two values that touch, so they become one field.
  void AddVariable(std::string_view name) {
    if (!fields().empty() && literal().empty()) {
      fields().back().names.front() += fmt::format("_{}", name);
      return;
    }
    const bool is_quoted = literal().ends_with('"') && QuotesSoFar() % 2 == 1;
    fields().push_back({.names = {std::string(name)}, .is_quoted = is_quoted});
  }

  void SetTimePattern(std::string_view pattern) { fields().back().time_pattern = pattern; }

  LogPattern Finish() && {
    if (fields().empty()) ThrowUsage("the log format has no fields; put it in single quotes");
    for (const Variable& variable : kVariables) {
      for (LogField& field : fields()) {
        if (field.names.back() == variable.name) Describe(field, variable);
      }
    }
    std::map<std::string, int> uses;
    for (LogField& field : fields()) {
      if (field.names.back().starts_with("upstream_")) field.value = LogValue::kUpstreams;
      if (const int use = ++uses[field.names.back()]; use > 1) {
        field.names = {fmt::format("{}_{}", field.names.back(), use)};
      }
    }
    return std::move(pattern_);
  }

 private:
  std::vector<LogField>& fields() { return pattern_.fields; }
  std::string& literal() { return fields().empty() ? pattern_.prefix : fields().back().end; }

  std::ptrdiff_t QuotesSoFar() {
    std::ptrdiff_t quotes = std::ranges::count(pattern_.prefix, '"');
    for (const LogField& field : fields()) quotes += std::ranges::count(field.end, '"');
    return quotes;
  }

  bool Has(std::string_view name) {
    return std::ranges::any_of(fields(), [&](auto& field) { return field.names.front() == name; });
  }

  void Describe(LogField& field, const Variable& variable) {
    field.value = variable.value;
    // The server decodes and rewrites its own idea of the path.
    const bool is_derived = variable.standard == "path" && (Has("request") || Has("url"));
    if (!variable.standard.empty() && !is_derived && !Has(variable.standard)) {
      field.names.insert(field.names.begin(), std::string(variable.standard));
    }
    if (variable.value != LogValue::kTime || field.end.empty()) return;
    std::string_view example = "10/Oct/2000:13:55:36 -0700";
    if (variable.name == "time_custom") example = field.time_pattern;
    for (auto at = example.find(field.end); at != example.npos;
         at = example.find(field.end, at + 1)) {
      ++field.inner_ends;
    }
  }

  LogPattern pattern_;
};

// Takes text up to an unescaped `quote`, or to the end if that is NUL.
std::optional<std::string> TakeUnescaped(std::string_view& text, char quote) {
  std::string plain;
  while (!text.empty() && text.front() != quote) {
    const std::size_t escape = text.size() > 1 && text[0] == '\\'
                                   ? std::string_view("\"'\\t").find(text[1])
                                   : std::string_view::npos;
    plain += escape == text.npos ? text.front() : "\"'\\\t"[escape];
    text.remove_prefix(escape == text.npos ? 1 : 2);
  }
  if (quote != '\0' && !Consume(text, {&quote, 1})) return std::nullopt;
  return plain;
}

// Joins the quoted strings at the front of the text.
std::string TakeStrings(std::string_view& text, std::size_t& count) {
  std::string joined;
  while (text.starts_with('\'') || text.starts_with('"')) {
    std::string_view rest = text.substr(1);
    const std::optional<std::string> piece = TakeUnescaped(rest, text.front());
    if (!piece) break;
    joined += *piece;
    ++count;
    text = rest;
    // Apache continues a line with a backslash.
    TakeWhile(text, [](char byte) { return IsSpace(byte) || byte == '\\'; });
  }
  return joined;
}

// The format inside whatever was pasted from the configuration.
std::string Unwrap(std::string_view text, std::string_view directive) {
  TakeWhile(text, IsSpace);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  const bool has_directive = EqualIgnoringCase(text.substr(0, directive.size()), directive);
  if (has_directive) text.remove_prefix(std::min(text.find_first_of("'\""), text.size()));

  std::string_view rest = text;
  std::size_t strings = 0;
  std::string joined = TakeStrings(rest, strings);
  // A bare format may itself begin with a quoted field.
  const bool is_wrapped = has_directive || rest == ";" ||
                          (rest.empty() && text.starts_with('\'')) ||
                          (strings == 1 && std::ranges::all_of(rest, IsNameByte));
  return is_wrapped ? joined : *TakeUnescaped(text, '\0');
}

std::string HeaderName(std::string_view prefix, std::string_view header) {
  std::string name(prefix);
  for (const char byte : header) name += byte == '-' ? '_' : LowerCase(byte);
  return name;
}

void AddApacheTime(PatternBuilder& builder, std::string_view pattern) {
  if (!Consume(pattern, "begin:")) Consume(pattern, "end:");
  if (pattern.empty()) {
    builder.AddLiteral("[");
    builder.AddVariable("time_local");
    builder.AddLiteral("]");
  } else if (pattern == "sec" || pattern == "msec" || pattern == "usec") {
    builder.AddVariable("msec");
  } else if (pattern.ends_with("_frac") || pattern == "%z") {
    ThrowUsage("a time in several parts is not supported; use a regex format with a time group");
  } else {
    builder.AddVariable("time_custom");
    builder.SetTimePattern(pattern);
  }
}

void AddDirective(PatternBuilder& builder, char letter, std::string_view argument) {
  if (letter == '%') return builder.AddLiteral("%");
  if (letter == 't') return AddApacheTime(builder, argument);
  if (letter == 'i') return builder.AddVariable(HeaderName("http_", argument));
  if (letter == 'o') return builder.AddVariable(HeaderName("sent_http_", argument));
  if (letter == 'C') return builder.AddVariable(HeaderName("cookie_", argument));
  if (letter == 'e' || letter == 'n' || letter == 'x') {
    return builder.AddVariable(HeaderName("", argument));
  }
  if (letter == 'T' && (argument == "ms" || argument == "us")) {
    return builder.AddVariable(HeaderName("request_time_", argument));
  }
  if (letter == 'p' && argument == "remote") return builder.AddVariable("remote_port");
  const auto* const known = std::ranges::find(kDirectives, letter, [](auto& d) { return d.first; });
  if (known == kDirectives.end())
    ThrowUsage("the log format has the unknown directive %{}", letter);
  builder.AddVariable(known->second);
}

}  // namespace

LogPattern ReadNginxFormat(std::string_view pasted) {
  const std::string format = Unwrap(pasted, "log_format");
  PatternBuilder builder;
  for (std::string_view rest = format; !rest.empty();) {
    builder.AddLiteral(TakeWhile(rest, [](char byte) { return byte != '$'; }));
    if (!Consume(rest, "$")) break;
    const std::string_view name =
        Consume(rest, "{") ? TakeUntil(rest, '}') : TakeWhile(rest, IsNameByte);
    name.empty() ? builder.AddLiteral("$") : builder.AddVariable(name);
  }
  return std::move(builder).Finish();
}

LogPattern ReadApacheFormat(std::string_view pasted) {
  const std::string format = Unwrap(pasted, "LogFormat");
  const auto is_modifier = [](char byte) {
    return IsDigit(byte) || std::string_view("<>!,").contains(byte);
  };
  PatternBuilder builder;
  for (std::string_view rest = format; !rest.empty();) {
    builder.AddLiteral(TakeWhile(rest, [](char byte) { return byte != '%'; }));
    if (!Consume(rest, "%")) break;
    TakeWhile(rest, is_modifier);
    const std::string_view argument = Consume(rest, "{") ? TakeUntil(rest, '}') : "";
    TakeWhile(rest, is_modifier);
    if (rest.empty()) ThrowUsage("the log format ends inside a directive");
    AddDirective(builder, rest.front(), argument);
    rest.remove_prefix(1);
  }
  return std::move(builder).Finish();
}

}  // namespace spillway::records
