#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "program_test.h"
#include "random.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

const std::string kExample = "spillway example ";

// Lets a test write a tab as "|".
std::string Tabs(std::string text) {
  std::ranges::replace(text, '|', '\t');
  return text;
}

std::string Joined(const Strings& pieces) {
  std::string joined;
  for (const std::string& piece : pieces) joined += piece;
  return joined;
}

class Examples : public ProgramTest {
 protected:
  // The fault is named with its place, also when good lines surround it.
  void ExpectBadLine(const std::string& example, const std::string& good, const std::string& bad,
                     const std::string& cause) {
    files_.Write("in", Tabs(good + '\n' + bad + '\n' + good + '\n'));
    ExpectFailure(kExample + example + " -o out in", 1,
                  fmt::format("in at byte {}: {}", good.size() + 1, cause));
  }

  Random random_;
};

TEST_F(Examples, ThoseShownInTheirHelpRunAsTheyStand) {
  Output("ln -s '" SPILLWAY_SAMPLES "' examples");
  for (const std::string name : {"flow", "flow-sort", "flow-regions", "clean-log", "reduce-join",
                                 "map-join", "secondary-sort"}) {
    int tried = 0;
    for (const std::string& line : Split(Output(kExample + name + " --help"))) {
      if (!line.starts_with("  spillway") || !line.contains(" examples/")) continue;
      EXPECT_EQ(Try(line).exit_code, 0) << line;
      ++tried;
    }
    EXPECT_GT(tried, 0) << name;
  }
}

TEST_F(Examples, ReadTablesAsEditorsAndSpreadsheetsSaveThem) {
  const std::map<std::string, std::string> tables = {
      {"flow in", "1|136|a|h|1|2|200\n2|136|a|3|4|200\n"},
      {"flow-sort in", "136|1|2|3\n137|3|4|7\n"},
      {"secondary-sort in", "1|a|2.5\n1|b|10\n"},
      {"reduce-join --products products in", "1|p|3\n2|p|4\n"},
      {"map-join --products in orders", "q|ink\np|pen\n"}};
  files_.Write("products", "p\tpen\n");
  files_.Write("orders", "1\tp\t3\n2\tq\t4\n");
  for (const auto& [arguments, table] : tables) {
    files_.Write("clean", Tabs(table));
    const std::string expected = Output("cp clean in; " + kExample + arguments);
    EXPECT_NE(expected, "");
    for (const std::string edit : {R"(s/$/\r/)", R"(s/^/\xEF\xBB\xBF/)", R"(s/$/ \t\t\n\n \t/)",
                                   R"(s/\t/ \t /g)", R"(s/\t/\xC2\xA0\t/g)", R"(s/[^\t]*/"&"/g)"}) {
      EXPECT_EQ(Output("sed '" + edit + "' clean >in; " + kExample + arguments), expected)
          << arguments << ' ' << edit;
    }
  }
}

class Flow : public Examples {
 protected:
  struct Phone {
    std::string number;
    std::uint64_t up = 0, down = 0;
  };

  Flow() {
    std::string lines;
    std::map<std::string, Phone> totals;
    for (int id = 0; id < 2000; ++id) {
      const std::string number = "13" + random_.TextUpTo(3, "056789");
      // Small amounts make ties, and large ones need 64 bits.
      const std::uint64_t up = random_.Below(3);
      const std::uint64_t down = random_.Below(50) == 0 ? random_() >> 20 : random_.Below(3);
      const std::string host = Strings{"", "|", "||", "example.com|"}[random_.Below(4)];
      lines += fmt::format("{}|{}|192.0.2.1|{}{}|{}|200\n", id, number, host, up, down);
      totals[number] = {number, totals[number].up + up, totals[number].down + down};
    }
    files_.Write("traffic", Tabs(lines));
    for (const auto& [number, phone] : totals) phones_.push_back(phone);
  }

  static std::string Line(const Phone& phone) {
    return fmt::format("{}\t{}\t{}\t{}\n", phone.number, phone.up, phone.down,
                       phone.up + phone.down);
  }

  std::string Table() const {
    std::string table;
    for (const Phone& phone : phones_) table += Line(phone);
    return table;
  }

  Strings Regions() const {
    Strings regions(5);
    for (const Phone& phone : phones_) {
      const char third = phone.number[2];
      regions[third >= '6' ? third - '6' : 4] += Line(phone);
    }
    return regions;
  }

  std::vector<Phone> phones_;
};

TEST_F(Flow, TotalsEachPhone) {
  EXPECT_EQ(Output(kExample + "flow traffic"), Table());
  EXPECT_EQ(Output(kExample + "flow traffic" + kCramped), Table());
}

TEST_F(Flow, RegionsAreFiveParts) {
  Output(kExample + "flow-regions traffic --output-dir regions" + kCramped);
  EXPECT_EQ(Parts("regions"), Regions());
  EXPECT_EQ(Output(kExample + "flow-regions traffic"), Joined(Regions()));
  ExpectFailure(kExample + "flow-regions traffic --output-dir few --reducers 4", 2,
                "illegal partition 4");
}

TEST_F(Flow, SortPutsTheLargestFirstAndKeepsTiesInOrder) {
  files_.Write("totals", Table());
  std::ranges::stable_sort(phones_, std::greater(),
                           [](const Phone& phone) { return phone.up + phone.down; });
  EXPECT_EQ(Output(kExample + "flow-sort totals" + kCramped), Table());
  Output(kExample + "flow-sort --regions totals --output-dir regions" + kCramped);
  EXPECT_EQ(Parts("regions"), Regions());
}

TEST_F(Flow, NamesEachBadLine) {
  const std::string layout = "expected the tab-separated fields id, phone";
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"id|phone|ip|host|up|down|status", "up \"up\" is not a whole number"},
           {"1|136|a|h|-1|2|200", "up \"-1\" is not a whole number"},
           {"1|136|a|h|1|2,000|200", "down \"2,000\" is not a whole number"},
           {"1|136|a|h|18446744073709551616|2|200", "up \"18446744073709551616\" is too large"},
           {"1|136|a|h|1||200", "down is empty"},
           {"1|136|a|h|1|2", "up \"h\" is not"},
           {"1||a|h|1|2|200", "phone is empty"},
           {"1|1.36E+10|a|h|1|2|200", "the phone has a point"},
           {"136|192.0.2.1|h|1|2|200", "the phone has a point"},
           {"1 136 a h 1 2 200", layout},
           {"1|136|a|1|2|200|7", layout},
           {"|1|136|a|1|2|200", layout},
           {"1|136|a|h|g|1|2|200", layout},
           {"1|136|a|h|1|2|2001|136|a|h|1|2|200", layout}}) {
    ExpectBadLine("flow", "1|136|a|h|1|2|200", line, cause);
  }
  ExpectBadLine("flow-sort", "136|1|2|3", "136|1|2|4", "the sum is not up plus down");
  ExpectBadLine("flow-sort", "136|1|2|3", "136|18446744073709551615|2|1", "the sum is not");
  ExpectBadLine("flow-sort", "136|1|2|3", "1|136|a|h|1|2|200", "expected");
}

TEST_F(Flow, QuotesABadLineShortlyAndHarmlessly) {
  files_.Write("in", "\x1B[2J\t\0"s + std::string(100'000, 'x'));
  const std::string message = Try(kExample + "flow in").err;
  EXPECT_THAT(message, HasSubstr(R"(in the line "\x1b[2J\t\x00xxx)"));
  EXPECT_LT(message.size(), 300);
}

TEST_F(Flow, RefusesATotalThatOverflows) {
  const std::string half = "1|136|a|9223372036854775808|0|200\n";
  files_.Write("rows", Tabs(half + half + half));
  files_.Write("sum", Tabs("1|137|a|9223372036854775808|9223372036854775808|200\n"));
  ExpectFailure(kExample + "flow -o out --max-skipped 9 rows", 1, "\"136\": the total overflows");
  ExpectFailure(kExample + "flow-regions -o out sum", 1, "\"137\": the total overflows");
}

TEST_F(Flow, SkipsOnlyAsManyBadLinesAsAllowed) {
  files_.Write("bad", "one\ntwo\n");
  const Outcome outcome = Try(kExample + "flow --max-skipped 2 bad traffic");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out, Table());
  EXPECT_EQ(outcome.err, "spillway example flow: skipped 2 bad records\n");
  ExpectFailure(kExample + "flow --max-skipped 1 bad traffic", 1, "bad at byte 4");
  ExpectFailure(kExample + "flow --max-attempts 3 bad", 1, "(attempt 3)");
}

TEST_F(Examples, CleanLogKeepsLongLinesInOrderAndCountsBothKinds) {
  std::string log, kept;
  int kept_lines = 0;
  for (int number = 0; number < 1000; ++number) {
    std::string line = random_.TextUpTo(1, " ");
    const std::size_t fields = random_.Below(16);
    for (std::size_t field = 0; field < fields; ++field) {
      line += fmt::format("x{} {}", random_.TextUpTo(3, "ab\t"), random_.TextUpTo(1, " "));
    }
    line += random_.TextUpTo(1, "\t");
    log += line + random_.TextUpTo(1, "\r") + '\n';
    if (fields <= 11) continue;
    kept += line + '\n';
    ++kept_lines;
  }
  files_.Write("log", log);
  Output(kExample + "clean-log log --output-dir clean --stats stats" + kCramped);
  EXPECT_EQ(files_.Read("clean/part-m-00000"), kept);
  EXPECT_THAT(files_.Read("stats"), HasSubstr(fmt::format("\"CleanLog.KEPT\": {},", kept_lines)));
  EXPECT_THAT(files_.Read("stats"),
              HasSubstr(fmt::format("\"CleanLog.DROPPED\": {},", 1000 - kept_lines)));
}

TEST_F(Examples, JoinsAgreeWithALookUp) {
  std::map<std::string, std::string> names;
  std::string products;
  for (int id = 300; id > 0; id -= 1 + static_cast<int>(random_.Below(2))) {
    names[std::to_string(id)] = "no. " + random_.Text(9, "abc");
    products += fmt::format("{}\t{}\n", id, names[std::to_string(id)]);
  }
  std::string orders, in_input_order;
  std::map<std::string, std::string> by_product;
  int unknown = 0;
  for (int id = 0; id < 2000; ++id) {
    const std::string product = std::to_string(random_.Below(320));
    const std::size_t amount = random_.Below(100);
    orders += fmt::format("{}\t{}\t{}\n", id, product, amount);
    const std::string row = fmt::format("{}\t{}\t{}\n", id, names[product], amount);
    in_input_order += row;
    by_product[product] += row;
    if (names[product].empty()) ++unknown;
  }
  std::string in_product_order;
  for (const auto& [product, rows] : by_product) in_product_order += rows;
  files_.Write("products", products);
  files_.Write("orders", orders);

  for (const std::string& flags : {""s, kCramped}) {
    for (const auto& [join, expected] :
         {std::pair("map-join", in_input_order), std::pair("reduce-join", in_product_order)}) {
      const Outcome outcome =
          Try("cat products | " + kExample + join + " --products - orders" + flags);
      EXPECT_EQ(outcome.exit_code, 0);
      EXPECT_EQ(outcome.out, expected) << join << flags;
      EXPECT_EQ(outcome.err, fmt::format("{}{}: orders whose product is not in -: {}\n", kExample,
                                         join, unknown));
    }
  }
}

TEST_F(Examples, JoinsNameWhatIsWrongWithEitherTable) {
  files_.Write("products", "p\tpen\n");
  files_.Write("orders", "1\tp\t3\n");
  for (const std::string join : {"map-join", "reduce-join"}) {
    ExpectBadLine(join + " --products products", "1|p|3", "2|p|many", "amount \"many\" is not");
    ExpectBadLine(join + " --products products", "1|p|3", "2|p", "expected");
    ExpectFailure(kExample + join + " --products orders products", 1, "at byte 0: expected");
    ExpectFailure("cat products products | " + kExample + join + " --products - orders", 1,
                  "listed twice");
    ExpectFailure(kExample + join + " --products missing orders", 1, "missing: No such file");
    ExpectFailure(kExample + join + " --products -", 2, "standard input cannot be both");
    ExpectFailure(kExample + join + " orders", 2, "--products is required");
    ExpectFailure(kExample + join + " --products products --stats products orders", 2, "overwrite");
  }
}

TEST_F(Examples, SecondarySortOrdersEachOrdersItemsByPrice) {
  std::string items;
  std::map<std::string, std::multimap<int, std::string, std::greater<>>> orders;
  for (int product = 0; product < 2000; ++product) {
    const std::string order = random_.Text(1 + random_.Below(3), "012");
    const int quarters = static_cast<int>(random_.Below(100)) - 20;
    const std::string line = fmt::format("{}\t{}\t{}\n", order, product, quarters / 4.0);
    items += line;
    orders[order].emplace(quarters, line);
  }
  std::string all, dearest;
  for (const auto& [order, lines] : orders) {
    dearest += lines.begin()->second;
    for (const auto& [quarters, line] : lines) all += line;
  }
  files_.Write("items", items);
  EXPECT_EQ(Output(kExample + "secondary-sort items"), all);
  EXPECT_EQ(Output(kExample + "secondary-sort items" + kCramped), all);
  EXPECT_EQ(Output(kExample + "secondary-sort --top 1 items" + kCramped), dearest);
  for (const std::string price : {"1,5", "nan", "inf", "1e999", "$3"}) {
    ExpectBadLine("secondary-sort", "1|a|2", "1|a|" + price, "price \"" + price + "\" is not");
  }
}

class Tera : public Examples {
 protected:
  Tera() {
    __extension__ using Uint128 = unsigned __int128;
    Uint128 x = 0;
    for (int number = 0; number < 1000; ++number) {
      x = x * (Uint128{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645) +
          (Uint128{0x4a696d4772617952} << 64 | 0x4950202020202001);
      std::string row;
      for (int shift = 120; shift >= 48; shift -= 8) row += static_cast<char>(x >> shift);
      row += "\x00\x11"s + fmt::format("{:032X}", number) + "\x88\x99\xAA\xBB";
      for (const char digit : fmt::format("{:032X}", x).substr(20)) row.append(4, digit);
      rows_.push_back(row + "\xCC\xDD\xEE\xFF");
    }
  }

  std::string ChecksumLine() const {
    std::uint64_t sum = 0;
    for (const std::string& row : rows_) {
      std::uint32_t crc = 0xFFFFFFFF;
      for (const unsigned char byte : row) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = crc % 2 == 0 ? crc / 2 : crc / 2 ^ 0xEDB88320;
      }
      sum += crc ^ 0xFFFFFFFF;
    }
    return fmt::format("checksum\t{:x}\n", sum);
  }

  Strings rows_;
};

TEST_F(Tera, GenWritesTheBenchmarksRowsWhereverTasksBegin) {
  EXPECT_THAT(rows_[0], ::testing::StartsWith("JimGrayRIP"));
  EXPECT_EQ(Output(kExample + "teragen --rows 1000"), Joined(rows_));
  EXPECT_EQ(Output(kExample + "teragen --rows 1000 -j 3 --split-size 56"), Joined(rows_));
  EXPECT_EQ(Output(kExample + "teragen --rows 010").size(), 1000);
  EXPECT_EQ(Output(kExample + "teragen --rows 0"), "");
  ExpectFailure(kExample + "teragen --rows -1", 2, "--rows takes a whole number from 0 up");
  ExpectFailure(kExample + "teragen --rows 1e3", 2, "--rows takes a whole number");
  ExpectFailure(kExample + "teragen --rows 1 out", 2, "no input to read, but \"out\"");
  ExpectFailure(kExample + "teragen", 2, "--rows is required");
}

TEST_F(Tera, SortOrdersRowsByTheirKeysAcrossParts) {
  for (int tie = 0; tie < 50; ++tie) rows_.push_back(rows_[7].substr(0, 10) + random_.Bytes(90));
  files_.Write("rows", Joined(rows_));
  std::ranges::stable_sort(rows_, {}, [](const std::string& row) { return row.substr(0, 10); });
  EXPECT_EQ(Output("cat rows | " + kExample + "terasort"), Joined(rows_));
  Output(kExample + "terasort rows --output-dir sorted --reducers 4" + kCramped);
  EXPECT_EQ(Parts("sorted").size(), 4);
  EXPECT_EQ(Joined(Parts("sorted")), Joined(rows_));
  EXPECT_EQ(Output(kExample + "teravalidate sorted" + kCramped), ChecksumLine());
}

TEST_F(Tera, ValidateFindsDisorderWithinAndBetweenTasksAndFiles) {
  std::ranges::sort(rows_);
  files_.Write("low", Joined({rows_.begin(), rows_.begin() + 500}));
  files_.Write("high", Joined({rows_.begin() + 500, rows_.end()}));
  std::swap(rows_[299], rows_[300]);
  std::swap(rows_[700], rows_[701]);
  files_.Write("swapped", Joined(rows_));
  for (const std::string flags : {"", " --split-size 100", " --split-size 1000 -j 3"}) {
    ExpectFailure(kExample + "teravalidate -o report high low" + flags, 1,
                  "rows out of order: 1, the first in low at byte 0");
    EXPECT_EQ(Try(kExample + "teravalidate swapped" + flags).out,
              ChecksumLine() + "error\trows out of order: 2, the first in swapped at byte 30000\n");
  }
  EXPECT_EQ(Output(kExample + "teravalidate"), "checksum\t0\n");
}

TEST_F(Tera, APartialRowIsAnError) {
  files_.Write("rows", rows_[0] + "extra");
  ExpectFailure(kExample + "terasort rows", 1, "rows ends with 5 bytes of a 100-byte record");
  ExpectFailure(kExample + "teravalidate rows", 1, "rows ends with 5 bytes");
}

}  // namespace
}  // namespace spillway::test
