// The bundled commands against std::map and std::stable_sort. They run in this process, as starting
// one would take longer than the case.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <spillway/decimal.h>
#include <spillway/text.h>

#include "cases.h"
#include "jobs.h"
#include "random_table.h"
#include "support/assertions.h"

namespace spillway::test {
namespace {

using Texts = std::vector<std::string>;

// A value in the output. Numbers and times order by `amount`, and text by its bytes.
struct Cell {
  static Cell Text(std::string text) { return {{}, std::move(text)}; }
  static Cell Number(Amount amount) { return {amount, AmountText(amount)}; }
  static Cell Count(std::size_t count) { return Number(Wide{1000} * count); }
  static Cell Time(int second) { return {second, TimeText(second)}; }
  friend auto operator<=>(const Cell&, const Cell&) = default;

  Amount amount;
  std::string text;
};
using Cells = std::vector<Cell>;

Cell FieldOf(const TableRow& row, const std::string& name) {
  if (name == "n") return Cell::Text(AmountText(row.n));
  if (name == "n:num") return Cell::Number(row.n);
  if (name == "at") return Cell::Time(row.at);
  if (name == "at/10m") return Cell::Time(row.at / 600 * 600);
  return Cell::Text(name == "id" ? row.id : name == "a" ? row.a : row.b);
}

Cells FieldsOf(const TableRow& row, const Texts& names) {
  Cells cells;
  for (const std::string& name : names) cells.push_back(FieldOf(row, name));
  return cells;
}

std::string Listed(const Texts& names) { return fmt::format("{}", fmt::join(names, ",")); }

Texts SomeOf(Random& random, Texts choices, std::size_t least, std::size_t most) {
  std::ranges::shuffle(choices, random);
  choices.resize(least + random.Below(most - least + 1));
  return choices;
}

Texts AsTsv(const std::vector<Cells>& rows) {
  Texts lines;
  for (const Cells& row : rows) {
    std::string& line = lines.emplace_back();
    for (const Cell& cell : row) {
      for (const char byte : cell.text) line += byte == '\n' ? "\\x0a" : std::string{byte};
      line += &cell == &row.back() ? '\n' : '\t';
    }
  }
  return lines;
}

void ExpectOutput(int (*main)(int, char**), Texts arguments, const Options& options,
                  const Texts& inputs, const Texts& expected) {
  for (const std::string& flag : AsFlags(options)) arguments.push_back(flag);
  arguments.append_range(inputs);
  SCOPED_TRACE(fmt::format("{}", fmt::join(arguments, " ")));
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  ::testing::internal::CaptureStdout();
  const int exit_code = main(static_cast<int>(argv.size()), argv.data());
  const std::string output = ::testing::internal::GetCapturedStdout();
  ASSERT_EQ(exit_code, 0);
  Texts lines;
  for (std::size_t at = 0; at < output.size(); at += lines.back().size()) {
    lines.push_back(output.substr(at, std::min(output.find('\n', at), output.size()) + 1 - at));
  }
  EXPECT_TRUE(Same(lines, expected));
}

// A record command on a random table, with random conditions.
class TableCase {
 public:
  TableCase(Random& random, const std::string& command)
      : random_(random),
        format_(random),
        keys_(format_.RandomTexts(random, 1 + RandomRecordCount(random) / random.Size(2, 200))),
        rows(RandomTable(random, format_, 1 + RandomRecordCount(random) / 2, keys_)),
        lines_(format_.Lines(rows)),
        options_(RandomOptions(random, TotalBytes(lines_))),
        arguments_{command, "--no-header"} {
    for (const std::string& flag : format_.Flags()) Add(flag);
    while (random.OneIn(3) && !rows.empty()) AddCondition();
  }

  void Add(const std::string& flag) { arguments_.push_back(flag); }
  void DeclareTime() {
    if (!std::exchange(has_time_, true)) Add("--time=at");
  }
  bool has_time() const { return has_time_; }

  std::map<Cells, Table> GroupBy(const Texts& fields) {
    if (!fields.empty()) Add("--by=" + Listed(fields));
    std::map<Cells, Table> groups;
    for (const TableRow& row : rows) groups[FieldsOf(row, fields)].push_back(row);
    return groups;
  }

  // Another table with the same keys, which becomes the last input.
  Table AddRightSide(std::size_t count) {
    const Table right = RandomTable(random_, format_, count, keys_);
    right_.emplace(random_, options_, format_.Lines(right), format_.Header(), 1);
    return right;
  }

  void Expect(int (*main)(int, char**), const std::vector<Cells>& expected) {
    const StoredLines stored(random_, options_, lines_, format_.Header(), right_ ? 1 : 4);
    Texts inputs = stored.paths();
    if (right_) inputs.push_back(right_->paths()[0]);
    if (random_.OneIn(5)) {
      Add("--partitioner=range");
      Add("--reducers=3");
    }
    ExpectOutput(main, arguments_, options_, inputs, AsTsv(expected));
  }

 private:
  void AddCondition() {
    const TableRow like = rows[random_.Below(rows.size())];
    const Wide bound = like.n.value_or(0);
    const std::pair<std::string, std::function<bool(const TableRow&)>> conditions[] = {
        {"--where=n>=" + AmountText(bound), [&](auto& row) { return row.n >= bound; }},
        {"--where=n<" + AmountText(bound), [&](auto& row) { return row.n && row.n < bound; }},
        {"--where=a=" + like.a, [&](auto& row) { return row.a == like.a; }},
        {"--where=b!=" + like.b, [&](auto& row) { return row.b != like.b; }},
        {"--where=b~^[xy]", [](auto& row) { return row.b[0] == 'x' || row.b[0] == 'y'; }},
        {"--since=" + TimeText(like.at), [&](auto& row) { return row.at >= like.at; }},
        {"--until=" + TimeText(like.at), [&](auto& row) { return row.at < like.at; }},
    };
    const auto& [flag, passes] = conditions[random_.Below(std::size(conditions))];
    if (!flag.starts_with("--where")) DeclareTime();
    Add(flag);
    std::erase_if(rows, std::not_fn(passes));
  }

  Random& random_;
  TableFormat format_;
  Texts keys_;

 public:
  Table rows;  // Those that pass the conditions.

 private:
  Texts lines_;
  Options options_;
  Texts arguments_;
  bool has_time_ = false;
  std::optional<StoredLines> right_;
};

// `flag` is one of agg's with one value. The rows are in the order that --first and --last go by.
Cell Aggregate(const std::string& flag, const Table& rows) {
  const std::string argument = flag.substr(flag.find('=') + 1);
  if (flag == "--count") return Cell::Count(rows.size());
  if (flag.starts_with("--distinct")) {
    std::set<std::string> values = {""};
    for (const TableRow& row : rows) values.insert(FieldOf(row, argument).text);
    return Cell::Count(values.size() - 1);
  }
  if (rows.empty()) return {};
  if (flag.starts_with("--first")) return FieldOf(rows.front(), argument);
  if (flag.starts_with("--last")) return FieldOf(rows.back(), argument);

  std::vector<Wide> numbers;
  Wide sum = 0;
  for (const TableRow& row : rows) {
    if (row.n) sum += numbers.emplace_back(*row.n);
  }
  if (numbers.empty()) return {};
  if (flag == "--sum=n") return Cell::Number(sum);
  if (flag == "--mean=n") {
    return Cell::Text(ToText(Decimal::Parse(AmountText(sum))->DividedBy(numbers.size())));
  }
  std::ranges::sort(numbers);
  const std::size_t percent = flag == "--min=n"   ? 0
                              : flag == "--max=n" ? 100
                                                  : std::stoul(argument.substr(2));
  std::size_t rank = 1;
  while (rank * 100 < percent * numbers.size()) ++rank;
  return Cell::Number(numbers[rank - 1]);
}

void OrderBy(std::vector<Cells>& rows, std::size_t column, bool descending) {
  std::ranges::stable_sort(rows, [&](const Cells& a, const Cells& b) {
    return descending ? b[column] < a[column] : a[column] < b[column];
  });
}

void CheckAgg(Random& random) {
  TableCase table(random, "agg");
  if (random.OneIn(3)) table.DeclareTime();
  if (table.has_time()) std::ranges::stable_sort(table.rows, {}, &TableRow::at);
  const Texts by = SomeOf(random, {"a", "b", "at/10m"}, 0, random.Pick({1, 1, 3}));
  std::map<Cells, Table> groups = table.GroupBy(by);
  if (by.empty()) groups[{}];

  const Texts flags =
      SomeOf(random,
             {"--count", "--sum=n", "--min=n", "--max=n", "--mean=n", "--distinct=b",
              "--distinct=id", "--first=b", "--last=b", "--last=id", "--percentile=n:50",
              "--percentile=n:" + std::to_string(random.Pick({0, 1, 33, 90, 99, 100}))},
             1, random.Pick({1, 3, 12}));
  for (const std::string& flag : flags) table.Add(flag);
  std::vector<Cells> rows;
  for (const auto& [key, members] : groups) {
    rows.push_back(key);
    for (const std::string& flag : flags) rows.back().push_back(Aggregate(flag, members));
  }

  const bool is_ranked = !flags[0].starts_with("--mean") && !flags[0].starts_with("--first") &&
                         !flags[0].starts_with("--last");
  if (is_ranked && !by.empty() && random.OneIn(3)) {
    const std::size_t top = random.Size(1, 100);
    const bool is_per_first = by.size() > 1 && random.OneIn(2);
    table.Add("--top=" + std::to_string(top));
    OrderBy(rows, by.size(), true);
    if (is_per_first) {
      table.Add("--per=" + by[0]);
      OrderBy(rows, 0, false);
    }
    std::map<Cell, std::size_t> kept;
    std::erase_if(rows,
                  [&](const Cells& row) { return kept[is_per_first ? row[0] : Cell()]++ >= top; });
  }
  const auto sum = std::ranges::find(flags, "--sum=n");
  if (sum != flags.end() && random.OneIn(3)) {
    const bool descending = random.OneIn(2);
    table.Add(descending ? "--order=sum_n:desc" : "--order=sum_n");
    OrderBy(rows, by.size() + (sum - flags.begin()), descending);
  }
  table.Expect(jobs::AggMain, rows);
}

void CheckSessions(Random& random) {
  TableCase table(random, "sessions");
  table.DeclareTime();
  const int gap = static_cast<int>(random.Size(0, 4000));
  table.Add(fmt::format("--gap={}s", gap));
  std::ranges::sort(table.rows, {}, &TableRow::at);
  std::vector<Cells> sessions;
  for (const auto& [key, rows] : table.GroupBy(SomeOf(random, {"a", "b"}, 0, 2))) {
    for (std::size_t first = 0, next = 1; first < rows.size(); ++next) {
      const int start = rows[first].at;
      const int end = rows[next - 1].at;
      if (next < rows.size() && rows[next].at - end <= gap) continue;
      Cells& session = sessions.emplace_back(key);
      session.insert(session.end(), {Cell::Time(start), Cell::Time(end), Cell::Count(end - start),
                                     Cell::Count(next - first)});
      first = next;
    }
  }
  table.Expect(jobs::SessionsMain, sessions);
}

std::vector<Cells> SelectSome(Random& random, TableCase& table) {
  Texts fields = SomeOf(random, {"a", "b", "n", "at"}, 0, 4);
  fields.emplace_back("id");
  table.Add("--select=" + Listed(fields));
  std::vector<Cells> rows;
  for (const TableRow& row : table.rows) rows.push_back(FieldsOf(row, fields));
  return rows;
}

void CheckFilter(Random& random) {
  TableCase table(random, "filter");
  table.Expect(jobs::FilterMain, SelectSome(random, table));
}

void CheckRecordSort(Random& random) {
  TableCase table(random, "sort");
  const Texts by = SomeOf(random, {"a", "b", "n:num", "at"}, 1, 3);
  Texts spelled = by;
  // The last field first, as each sort keeps the order of the one before among its ties.
  for (std::size_t field = by.size(); field-- > 0;) {
    const bool descending = random.OneIn(3);
    if (descending) spelled[field] += ":desc";
    std::multimap<Cell, TableRow> sorted;
    if (descending) std::ranges::reverse(table.rows);
    for (const TableRow& row : table.rows) sorted.emplace(FieldOf(row, by[field]), row);
    table.rows.clear();
    for (const auto& [key, row] : sorted) table.rows.push_back(row);
    if (descending) std::ranges::reverse(table.rows);
  }
  table.Add("--by=" + Listed(spelled));
  if (random.OneIn(4)) {
    table.Add("--unique");
    std::set<Cells> seen;
    std::erase_if(table.rows, [&](auto& row) { return !seen.insert(FieldsOf(row, by)).second; });
  }
  table.Expect(jobs::SortMain, SelectSome(random, table));
}

void CheckJoin(Random& random) {
  TableCase table(random, "join");
  const std::string type = random.Pick({"inner", "left", "anti"});
  const Texts on = random.Pick<Texts>({{"a"}, {"a"}, {"a", "n"}});
  table.Add("--type=" + type);
  table.Add("--on=" + Listed(on));
  table.Add(type == "anti" ? "--select=id,b" : "--select=id,b,right.id,right.b");
  // With a hot key on both sides, the output is as large as their product.
  const Table right = table.AddRightSide(random.Size(1, 1 + 20'000 / (table.rows.size() + 30)));
  std::map<Cells, Table> by_key;
  for (const TableRow& row : right) {
    const Cells key = FieldsOf(row, on);
    if (!std::ranges::contains(key, Cell())) by_key[key].push_back(row);
  }
  std::vector<Cells> pairs;
  for (const TableRow& row : table.rows) {
    Table matches = by_key[FieldsOf(row, on)];
    if (type == "anti" && matches.empty()) pairs.push_back(FieldsOf(row, {"id", "b"}));
    if (type == "anti") continue;
    if (type == "left" && matches.empty()) matches.emplace_back();
    for (const TableRow& match : matches) {
      pairs.push_back(
          {Cell::Text(row.id), Cell::Text(row.b), Cell::Text(match.id), Cell::Text(match.b)});
    }
  }
  table.Expect(jobs::JoinMain, pairs);
}

void CheckTextCommand(Random& random) {
  const std::size_t count = RandomRecordCount(random);
  const std::string prefix = random.TextUpTo(random.Pick({0, 0, 20}), "ab");
  Texts words(1 + count / random.Size(1, 50));
  for (std::string& word : words) word = prefix + 'w' + random.TextUpTo(random.Size(1, 40));
  Texts lines(1);
  std::map<std::string, std::size_t> counts;
  for (const std::size_t word : RandomKeyNumbers(random, count + 1, words.size())) {
    if (lines.back().ends_with('\n')) lines.emplace_back();
    lines.back() += words[word] + random.Pick({" ", "\t ", "\f", "\n", "\n"});
    ++counts[words[word]];
  }
  if (!lines.back().ends_with('\n')) lines.back() += '\n';
  const Options options = RandomOptions(random, TotalBytes(lines));
  const StoredLines stored(random, options, lines);

  Texts expected;
  if (random.OneIn(2)) {
    for (const auto& [word, times] : counts)
      expected.push_back(fmt::format("{}\t{}\n", word, times));
    ExpectOutput(jobs::WordCountMain, {"wordcount"}, options, stored.paths(), expected);
  } else {
    expected = lines;
    std::ranges::sort(expected, {},
                      [](std::string_view line) { return line.substr(0, line.size() - 1); });
    ExpectOutput(jobs::SortMain, {"sort"}, options, stored.paths(), expected);
  }
}

TEST(RandomCases, AggAgreesWithPlainCode) { ForEachCase(300, 14'000, CheckAgg); }
TEST(RandomCases, SessionsAgreeWithPlainCode) { ForEachCase(60, 3000, CheckSessions); }
TEST(RandomCases, FilterAgreesWithPlainCode) { ForEachCase(60, 3000, CheckFilter); }
TEST(RandomCases, SortedRecordsAgreeWithPlainCode) { ForEachCase(60, 3000, CheckRecordSort); }
TEST(RandomCases, JoinAgreesWithPlainCode) { ForEachCase(100, 4000, CheckJoin); }
TEST(RandomCases, WordcountAndSortAgreeWithPlainCode) { ForEachCase(60, 3000, CheckTextCommand); }

}  // namespace
}  // namespace spillway::test
