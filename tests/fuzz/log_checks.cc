// Access logs and their pasted formats, syslog, fields by position, patterns, and the stages.
#include <optional>
#include <string>

#include "formats/log_pattern.h"
#include "reading.h"
#include "targets.h"
#include "text_tools.h"

namespace spillway::fuzz {
namespace {

using records::LogField;
using records::LogPattern;

// The line and then its fields, found one after another.
std::optional<Strings> PlainFields(const LogPattern& pattern, std::string_view line) {
  Strings cells = {std::string(line)};
  records::TakeWhile(line, [](char byte) { return byte == ' '; });
  if (!records::Consume(line, pattern.prefix)) return std::nullopt;
  for (const LogField& field : pattern.fields) {
    const std::size_t bytes = records::FieldBytes(field, line, &field == &pattern.fields.back());
    if (bytes == line.npos) return std::nullopt;
    const std::string_view value = line.substr(0, bytes);
    if (field.value == records::LogValue::kUser &&
        (value.starts_with("- ") || value.ends_with(" -"))) {
      return std::nullopt;
    }
    cells.emplace_back(value == "-" ? "" : value);
    line.remove_prefix(std::min(bytes + field.end.size(), line.size()));
  }
  return cells;
}

// The input is a pasted format on a line, and then the log.
void CheckVectorSearch(std::string_view input) {
  const std::string format = TakeLine(input);
  const bool is_nginx = format.contains('$');
  LogPattern pattern;
  const auto read = is_nginx ? records::ReadNginxFormat : records::ReadApacheFormat;
  if (!Refusal([&] { pattern = read(format); }).empty()) return;
  const records::SyntaxPtr syntax =
      (is_nginx ? records::NginxSyntax : records::ApacheSyntax)(format);

  const std::string text = WithRuns(input);
  const records::SyntaxPtr any_line = records::PositionalSyntax({}, {}, {});
  Records expected;
  for (const auto& [offset, cells] : TextParser(any_line, {}).Parse(text)) {
    if (const auto fields = PlainFields(pattern, cells[0])) expected[offset] = *fields;
  }
  // The last fields are left out in turn, as that changes which are searched for together.
  Strings names;
  for (const LogField& field : pattern.fields) names.push_back(field.names.front());
  for (const std::size_t count : {names.size(), text.size() % names.size()}) {
    names.resize(count);
    for (auto& [offset, cells] : expected) cells.resize(count + 1);
    RequireSame(Flattened(TextParser(syntax, names).Parse(text)), Flattened(expected),
                "the vector search finds what the plain one does");
  }
}

}  // namespace

Checks LogChecks() {
  const std::string combined =
      R"(192.0.2.1 - ann lee [04/May/2026:08:15:02 +0200] "GET /a%20b?q=1+2 HTTP/1.1" 200 51 "-" "x \"y\\"
2001:db8::1, 10.0.0.6 - - [04/May/2026:08:15:03 +0000] "-" 400 - "http://example.com/" "cut sho
)";
  const std::string upstream =
      R"(10.0.0.5:80, 10.0.0.6:80 : 10.0.0.7:80 GET /a b HTTP/1.0 04/May/2026:08:15:02 +0200|::1:443
- - 04/May/2026:08:15:03 +0200|192.0.2.1:80 more
)";
  const std::string syslog = R"(Sep  1 03:11:02 web1 sshd[41]: Failed password
  at line 2
2026-09-02T03:17:01+00:00 web1 kernel: up
<34>1 2026-09-02T03:17:01.5Z web1 su 7 ID4 [a b="\]"][c] done
)";
  return {
      {CheckVectorSearch,
       {R"(LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"" combined)"
        "\n" +
            combined,
        R"(log_format main '$remote_addr - $remote_user [$time_local] ' '"$request" $status ${x}';)"
        "\n" +
            combined,
        "$upstream_addr $request $time_local|$http_x_forwarded_for:$server_port\n" + upstream,
        "\"$upstream_addr $request $time_local|$http_x_forwarded_for:$server_port\n\"" + upstream,
        "<%v:%p %{%d %b %Y}t %U%q %{ms}T%% and some more %{a-b}C\n<a:1 04 May 2026 /x?y 3% and "
        "some more \x1Dz\n"}},
      {CheckReader,
       {combined, syslog,
        "--format combined\n--let n=network(ip,24,48)\n--let u=formdecode(url)\n--where "
        "status>=300\n" +
            combined,
        "--format common\n--let a=substr(path,-3,2)\n--let b=upper(a)\n--let c=regex(_line,'(\\d+) "
        "')\n--where b!=B\n" +
            combined,
        "--format combined\n--since 2026-05-04\n--let t=lower(time/15m)\n--where agent !~ ^x\n" +
            combined,
        "--format nginx:$upstream_addr $request $time_local|$remote_addr:$server_port\n" + upstream,
        "--format apache:%v %{%d.%m.%Y}t %U%q\n--until 2027-01-01\na 04.05.2026 /x?y\n",
        "--format syslog\n--record-start ^\\S\n--where host<x\n" + syslog,
        "--format fields\n--delimiter ;\n--columns a,b\n--decimal comma\n--where "
        "-1<=2\n1;2;1.250,5\r\n\r\n3;;-\r\n",
        "--format fields\n--time 2:%s\n\xEF\xBB\xBF"
        "a 17\rb  18\r",
        std::string("--format fields\n--record-start ^a\na 1\nb 2\x1D\0\x1D\0\x1D\0c 3\n\0a 4\n",
                    56),
        "--format regex:(?<w>[a-z]+)=(?<n>\\d*)\n--where n=\nab=12\nnone\ncd=\n"}},
  };
}

}  // namespace spillway::fuzz
