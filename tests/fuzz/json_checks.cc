// JSON lines and logfmt, whose parsers learn the shapes of lines.
#include <simdjson.h>

#include <map>
#include <set>
#include <string>

#include "reading.h"
#include "targets.h"

namespace spillway::fuzz {
namespace {

namespace dom = simdjson::dom;

constexpr std::size_t kMaxShapedLines = 16;
constexpr std::size_t kMaxWantedPaths = 12;

// The input is the wanted names on a line, and then the lines.
void CheckShapes(const records::SyntaxPtr& syntax, std::string_view input) {
  const Strings listed = Pieces(TakeLine(input), ' ');
  const std::set<std::string> distinct(listed.begin(), listed.end());
  const Strings names(distinct.begin(), distinct.end());
  Strings lines = Pieces(WithRuns(input), '\n');
  lines.resize(std::min(lines.size(), kMaxShapedLines));

  std::string text;
  Records expected;
  for (const std::string& line : lines) {
    expected.merge(TextParser(syntax, names).Parse(line + '\n', text.size()));
    text += line + '\n';
  }
  TextParser parser(syntax, names);
  if (!lines.empty()) parser.Parse(lines.front());
  for (int round = 0; round < 3; ++round) {
    RequireSame(Flattened(parser.Parse(text)), Flattened(expected),
                "learned shapes give what parsing each line in full does");
  }
}

// Of two values with one path, the later counts.
void AddPaths(dom::element value, const std::string& path,
              std::map<std::string, dom::element>& all) {
  all[path] = value;
  if (value.is_object()) {
    for (const auto [key, member] : dom::object(value))
      AddPaths(member, path + '.' + std::string(key), all);
  } else if (value.is_array()) {
    int index = 0;
    for (const dom::element element : dom::array(value))
      AddPaths(element, path + '.' + std::to_string(index++), all);
  }
}

void CheckAgainstSimdjson(std::string_view input) {
  // It refuses numbers beyond 64 bits and halves of surrogate pairs, and trims less from a line.
  static records::Regex beyond_reference(
      R"([eE]\+?\d{3}|\d{19}|\\u[dD][89a-fA-F]|^[\0\xEF]|_fields)");
  const std::string line = TakeLine(input);
  if (!simdjson::validate_utf8(line) ||
      std::ranges::count(line, '[') + std::ranges::count(line, '{') > 200 ||
      beyond_reference.Search(line) != records::Regex::Outcome::kNoMatch) {
    return;
  }
  dom::parser parser, cell_parser;
  dom::element root;
  const bool is_valid = parser.parse(line).get(root) == simdjson::SUCCESS && root.is_object();
  std::map<std::string, dom::element> values;
  if (is_valid) AddPaths(root, "", values);
  Strings names;
  for (const auto& [path, value] : values) {
    if (!path.empty() && names.size() < kMaxWantedPaths) names.push_back(path.substr(1));
  }
  const Records records = TextParser(records::JsonSyntax(), names).Parse(line);
  Require(records.size() == (is_valid ? 1 : 0), "a line is accepted if it is a JSON object");
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string& cell = records.begin()->second[index + 1];
    const dom::element value = values['.' + names[index]];
    if (value.is_string() || value.is_null()) {
      RequireSame({cell}, {value.is_null() ? "" : std::string(value)}, "a string is unescaped");
    } else {
      RequireSame({simdjson::minify(cell_parser.parse(cell).value())}, {simdjson::minify(value)},
                  "any other value is its JSON text");
    }
  }
}

}  // namespace

Checks JsonChecks() {
  const std::string json = R"({"a":1.5e3,"b":{"c":"x\n\u00e9\"","d":null},"e":[true,{"a":-0},[]]}
{"a":"\ud83d\ude00\udc80","b":{"c":false},"e":[]}
{ "b" : { } , "\u0061" : [ 1 , 2 ] , "a_name_that_is_longer_than_one_step_takes" : "" }
{"a":01}
)";
  const std::string logfmt =
      "ts=2026-09-01T10:00:00Z a=1 b=\"x \\\" y\\n\" c\nb= a=x=y d=\"open\nc a=\"\"z\n";
  return {
      {[](std::string_view input) { CheckShapes(records::JsonSyntax(), input); },
       {"a b.c e.1.a\n" + json, "b e e.2\n" + json, "_fields a\n" + json,
        "a\n{\"a\":\"\x1Dx\",\"b\":1}\n{\"b\":2,\"a\":\"\xFF\"}\r\n"}},
      {[](std::string_view input) { CheckShapes(records::LogfmtSyntax(), input); },
       {"a b d\n" + logfmt, "c _fields\n" + logfmt}},
      {CheckAgainstSimdjson, Pieces(json, '\n')},
      {CheckReader,
       {json, "--format jsonl\n--where a>1\n" + json,
        "--format logfmt\n--since 2026-01-01\n" + logfmt,
        "--format jsonl\n--record-start ^{\n{\"a\":\n [1,\n 2]}\n{\"a\":3}\n",
        "a=1 b=2\nb=3 a=4\n"}},
  };
}

}  // namespace spillway::fuzz
