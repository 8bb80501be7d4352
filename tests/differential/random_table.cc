#include "random_table.h"

#include <string_view>

#include <fmt/format.h>

#include "cases.h"

namespace spillway::test {
namespace {

const std::vector<std::string> kColumns = {"id", "a", "b", "n", "at"};

// Each kind takes a way of its own through sums and percentiles.
Amount RandomAmount(Random& random, std::size_t kind) {
  const auto up_to = [&](std::int64_t most) -> Wide {
    return static_cast<std::int64_t>(random.Below(most)) - most / 3;
  };
  switch (kind) {
    case 0:
      return up_to(5) * 1000;
    case 1:
      return up_to(1 << 20) * 1000;
    case 2:
      return up_to(100'000) * 10;
    case 3:
      return up_to(INT64_MAX) * 1000;
    case 4:
      return up_to(INT64_MAX) * 777;
    case 5:
      return RandomAmount(random, random.OneIn(50) ? random.Below(5) : 1);
    default:
      return RandomAmount(random, random.Below(5));
  }
}

std::string Quoted(std::string_view text, std::string_view quote, std::string_view line_feed) {
  std::string quoted = "\"";
  for (const char& byte : text) {
    quoted += byte == '"' ? quote : byte == '\n' ? line_feed : std::string_view(&byte, 1);
  }
  return quoted + '"';
}

}  // namespace

std::string AmountText(Amount amount) {
  if (!amount) return "";
  const Wide size = *amount < 0 ? -*amount : *amount;
  std::string text = fmt::format("{}{}.{:03}", *amount < 0 ? "-" : "", size / 1000, size % 1000);
  while (text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string TimeText(int second) {
  return fmt::format("2026-09-01T{:02}:{:02}:{:02}Z", second / 3600, second / 60 % 60, second % 60);
}

TableFormat::TableFormat(Random& random)
    : name_(random.Pick({"tsv", "csv", "jsonl", "logfmt", "fields", "nginx"})),
      ending_(random.Pick({"\n", "\n", "\r\n"})) {}

std::vector<std::string> TableFormat::RandomTexts(Random& random, std::size_t count) const {
  std::string alphabet = name_ == "jsonl" || name_ == "logfmt" ? "ab~" : "ab\1\xFF";
  const bool has_quotes = name_ == "csv" || name_ == "jsonl" || name_ == "logfmt";
  if (has_quotes && random.OneIn(2)) alphabet += ",\"\n =";
  const std::size_t most_bytes = random.Size(2, 100);
  std::vector<std::string> texts(count);
  for (std::string& text : texts) {
    if (random.OneIn(12)) continue;
    text = random.Text(1, "xyz");
    if (!random.OneIn(5)) text += random.TextUpTo(most_bytes, alphabet) + 'z';
  }
  return texts;
}

std::vector<std::string> TableFormat::Flags() const {
  if (name_ == "nginx") return {R"(--format=nginx:$id "$a" "$b" [$n] $at)"};
  if (name_ == "fields") return {"--format=fields", "--delimiter=;", "--columns=id,a,b,n,at"};
  return {"--format=" + name_};
}

std::string TableFormat::Header() const {
  return name_ == "tsv" || name_ == "csv" ? Line(kColumns) : "";
}

std::string TableFormat::Line(const std::vector<std::string>& cells) const {
  if (name_ == "nginx") {
    return fmt::format(R"({} "{}" "{}" [{}] {}{})", cells[0], cells[1], cells[2], cells[3],
                       cells[4], ending_);
  }
  std::string line;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string& cell = cells[column];
    const bool is_plain = cell.find_first_of(",\"\n =") == std::string::npos;
    const std::string escaped = Quoted(cell, "\\\"", "\\n");
    if (name_ == "jsonl") {
      line += (column == 0 ? "{\"" : ",\"") + kColumns[column] + "\":";
      line += cell.empty() ? "null" : kColumns[column] == "n" ? cell : escaped;
    } else if (name_ == "logfmt") {
      line += (column == 0 ? "" : " ") + kColumns[column] + '=' + (is_plain ? cell : escaped);
    } else {
      if (column != 0) line += name_ == "tsv" ? '\t' : name_ == "csv" ? ',' : ';';
      line += is_plain ? cell : Quoted(cell, "\"\"", "\n");
    }
  }
  return line + (name_ == "jsonl" ? "}" : "") + ending_;
}

std::vector<std::string> TableFormat::Lines(const Table& table) const {
  std::vector<std::string> lines;
  for (const TableRow& row : table) {
    lines.push_back(Line({row.id, row.a, row.b, AmountText(row.n), TimeText(row.at)}));
  }
  return lines;
}

Table RandomTable(Random& random, const TableFormat& format, std::size_t rows,
                  const std::vector<std::string>& keys) {
  const std::vector<std::string> texts = format.RandomTexts(random, random.Size(1, rows + 1));
  const std::size_t kind = random.Below(7);
  const std::size_t one_null_in = random.Pick({2, 10, 10, 100'000});
  const std::vector<std::size_t> seconds = RandomKeyNumbers(random, rows, random.Size(1, 86'400));
  Table table;
  for (const std::size_t key : RandomKeyNumbers(random, rows, keys.size())) {
    table.push_back({'r' + std::to_string(table.size()), keys[key],
                     texts[random.Below(texts.size())],
                     random.OneIn(one_null_in) ? Amount() : RandomAmount(random, kind),
                     static_cast<int>(seconds[table.size()])});
  }
  return table;
}

}  // namespace spillway::test
