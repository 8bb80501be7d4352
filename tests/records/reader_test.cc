// The readers against plain serial ones, on random and damaged text, and as a library.
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <spillway/cell_text.h>
#include <spillway/records.h>
#include <spillway/spillway.h>

#include "support/assertions.h"
#include "support/compressors.h"
#include "support/random.h"
#include "support/scratch_directory.h"

namespace spillway::test {
namespace {

using Cells = std::vector<std::string>;
using Table = std::vector<Cells>;
using ::testing::ElementsAre;
using ::testing::Pair;

struct Reading {
  Table rows;
  RecordCounts counts;
};

class Reader : public testing::Test {
 protected:
  Reading Read(std::string_view text, RecordOptions options, const Cells& names,
               std::uint64_t split_bytes = 0) {
    Reading reading;
    options.on_read = [&](const RecordCounts& counts) { reading.counts = counts; };
    RecordReader reader(files_.Write("in", text), std::move(options));
    std::vector<TextField> fields;
    for (const std::string& name : names) fields.emplace_back() = reader.Text(name);
    const auto job = Map<Nothing, Cells>([&](Row row, auto& emit) {
      Cells cells;
      for (const TextField field : fields) cells.emplace_back() = row[field];
      emit({}, cells);
    });
    for (auto& [nothing, cells] :
         Collect(job.MapOnly(), reader.rows(), {.threads = 3, .split_bytes = split_bytes})) {
      reading.rows.push_back(std::move(cells));
    }
    return reading;
  }

  std::string Pick(const Cells& choices) { return choices[random_.Below(choices.size())]; }

  // Drops, adds or replaces a byte or two.
  std::string Mutated(std::string line, std::string_view alphabet) {
    for (std::size_t changes = 1 + random_.Below(2); changes != 0; --changes) {
      const std::size_t at = random_.Below(line.size() + 1);
      const std::string added = random_.TextUpTo(1, alphabet);
      line.replace(at, random_.Below(2), added);
    }
    return line;
  }

  ScratchDirectory files_;
  Random random_;
};

class JsonReader : public Reader {
 protected:
  std::string Leaf() {
    return Pick({"0", "-12", "3.50", "1e-2", "12345678901234567890123", "true", "false", "null",
                 R"("")", R"("x")", R"("a\"b\\")", R"("\u00e9\n\/")", R"("},{\"a\":")",
                 '"' + std::string(70, 'y') + '"'});
  }

  std::string Line() {
    const std::string shape = Pick(
        {R"({"a":#,"b":{"c":#},"d":[#,#]})", R"({"a":#})",
         R"({ "b" : { "c" : # } , "\u0061" : # })",
         R"({"other":[{"a":#},[],{}],"a_key_that_is_too_long_for_one_step_to_take":#,"d":[#,#]})"});
    std::string line;
    for (const char byte : shape) line += byte == '#' ? Leaf() : std::string(1, byte);
    return line;
  }

  // nlohmann-json makes doubles of numbers, so those are compared as it reads them.
  static void ExpectValue(const std::string& cell, const nlohmann::json& object, const char* path) {
    const nlohmann::json::json_pointer pointer(path);
    const nlohmann::json value = object.contains(pointer) ? object[pointer] : nlohmann::json();
    if (value.is_null() || value.is_string()) {
      EXPECT_EQ(cell, value.is_null() ? "" : value.get<std::string>()) << object << path;
    } else {
      EXPECT_EQ(nlohmann::json::parse(cell, nullptr, false), value) << object << path;
    }
  }
};

TEST_F(JsonReader, AcceptsAndReadsLinesAsNlohmannDoesWhicheverFieldsAreWanted) {
  // That parser also refuses numbers beyond a double and halves of surrogate pairs.
  const std::regex beyond_reference(R"([eE]\+?\d{3}|\d{20}[eE]|\\ud[89a-f])");
  std::string text;
  Table valid_lines;
  std::size_t invalid = 0;
  for (int count = 0; count < 12'000; ++count) {
    // The first lines meet no learned shape, and later ones many.
    const std::string line = count % 3 == 2 ? Line() : Mutated(Line(), "\"\\{}[],: \t\x01-+.e01nu");
    if (std::regex_search(line, beyond_reference)) continue;
    text += line + '\n';
    nlohmann::json::parse(line, nullptr, false).is_object() ? valid_lines.push_back({line})
                                                            : void(++invalid);
  }

  for (const Cells& names : {Cells{"_line"}, Cells{"_line", "a", "b.c", "d.1"},
                             Cells{"_line", "b", "d"}, Cells{"_line", "_fields"}}) {
    const Reading reading = Read(text, {.format = "jsonl"}, names, 20'000);
    Table lines;
    for (const Cells& row : reading.rows) lines.push_back({row[0]});
    ASSERT_TRUE(Same(lines, valid_lines)) << names.back();
    EXPECT_EQ(reading.counts.rejected, invalid);
    for (const Cells& row : reading.rows) {
      for (std::size_t index = 1; index < names.size() && names[index] != "_fields"; ++index) {
        std::string path = '/' + names[index];
        std::ranges::replace(path, '.', '/');
        ExpectValue(row[index], nlohmann::json::parse(row[0]), path.c_str());
      }
      if (HasFailure()) return;
    }
  }
}

// Each line is made from its row, so that is the reference.
TEST_F(Reader, NamedFieldsMayComeInAnyOrderOrNotAtAll) {
  for (const bool is_json : {true, false}) {
    const Cells names = {"a", "b", "c", "d", "e", "f", "g"};
    std::string text;
    Table rows(3000, Cells(names.size()));
    for (Cells& row : rows) {
      std::string line = is_json ? R"({"n":1)" : Pick({"n=1", "flag n=", "\tn=\"\t\""});
      for (std::size_t left = random_.Below(10); left != 0; --left) {
        const std::size_t field = random_.Below(names.size());
        const bool is_quoted = random_.Below(2) == 0;
        row[field] = is_quoted ? random_.TextUpTo(70, "a= \"") : std::to_string(random_.Below(999));
        const std::string value = is_quoted ? nlohmann::json(row[field]).dump() : row[field];
        line += is_json ? ",\"" + names[field] + "\":" + value : ' ' + names[field] + '=' + value;
      }
      text += line + (is_json ? "}\n" : Pick({"\n", " flag\n", " open=\"a=1\n"}));
    }
    EXPECT_TRUE(Same(Read(text, {.format = is_json ? "jsonl" : "logfmt"}, names).rows, rows));
  }
}

TEST_F(JsonReader, KeepsNumbersAsWrittenAndBytesAsTheyAre) {
  const std::string lines =
      "{\"a\":1.50}\n{\"a\":1e999}\n{\"a\":\"\xE9\"}\n"
      R"({"a":"\ud83d\ude00\udcff"})"
      "\n";
  const Table rows = {{"1.50"}, {"1e999"}, {"\xE9"}, {"\xF0\x9F\x98\x80\xFF"}};
  for (std::size_t first = 0; first < lines.size(); first = lines.find('\n', first) + 1) {
    const Table read = Read(lines.substr(first) + lines, {.format = "jsonl"}, {"a"}).rows;
    EXPECT_EQ(Table(read.end() - 4, read.end()), rows);
  }
}

TEST_F(JsonReader, RejectsVeryDeepNesting) {
  const std::string deep = "{\"a\":" + std::string(5000, '[') + std::string(5000, ']') + "}\n";
  const Reading reading = Read(deep + "{\"a\":1}\n", {.format = "jsonl"}, {"a"});
  EXPECT_EQ(reading.rows, Table{{"1"}});
  EXPECT_THAT(reading.counts.first_rejects,
              ElementsAre(testing::HasSubstr("in:1: JSON is nested")));
}

// The text is made from its rows, so those are the reference.
TEST_F(Reader, CsvGivesTheSameRowsAndLineNumbersAtEverySplitSize) {
  for (int round = 0; round < 12; ++round) {
    const std::string line_end = round % 2 == 0 ? "\n" : "\r\n";
    std::string text = "id,a,b" + line_end;
    Table rows;
    Cells rejects;
    std::size_t blanks = 0;
    for (int id = 0; id < 150; ++id) {
      if (id > 50 && random_.Below(30) == 0) {
        rejects.push_back(fmt::format("{}:{}: 2 fields instead of 3", files_ / "in",
                                      std::ranges::count(text, '\n') + 1));
        text += "\"short\nrow\",x" + line_end;
      }
      if (random_.Below(20) == 0) text += line_end, ++blanks;
      if (id > 50 && random_.Below(40) == 0) text.append(1 + random_.Below(12'000), '\0');
      Cells& row = rows.emplace_back(Cells{std::to_string(id)});
      text += row[0];
      for (int column = 0; column < 2; ++column) {
        if (random_.Below(3) == 0) {
          text += ',' + row.emplace_back('x' + random_.TextUpTo(5, "x\" "));
          continue;
        }
        // Some hold what looks like many whole rows.
        const std::size_t most = random_.Below(40) == 0 ? 5000 : 12;
        row.push_back(random_.TextUpTo(most, round % 3 == 0 ? "1,1,\n" : "a,\"\r\n"));
        text += ",\"" + std::regex_replace(row.back(), std::regex("\""), "\"\"") + '"';
      }
      text += line_end;
    }
    if (round % 4 < 2) text.resize(text.size() - line_end.size());
    const std::size_t rejected = rejects.size();
    rejects.resize(std::min<std::size_t>(rejected, 5));

    for (const std::uint64_t split_bytes : {0, 17, 64, 301, 2048, 4097, 10'000}) {
      SCOPED_TRACE(fmt::format("round {}, splits of {}", round, split_bytes));
      const Reading reading = Read(text, {.format = "csv"}, {"id", "a", "b"}, split_bytes);
      ASSERT_TRUE(Same(reading.rows, rows));
      ASSERT_EQ(reading.counts.first_rejects, rejects);
      ASSERT_EQ(reading.counts.rejected, rejected);
      ASSERT_EQ(reading.counts.blank, blanks);
    }
  }
}

TEST_F(Reader, AnyTextGivesOneOutcomeAtEverySplitSize) {
  const std::string hole(4096, '\0');
  for (int round = 0; round < 60; ++round) {
    const RecordOptions options =
        round % 3 == 0   ? RecordOptions{.format = "csv", .delimiter = ",", .columns = {"1", "2"}}
        : round % 3 == 1 ? RecordOptions{.format = "fields", .record_start = "^a"}
                         : RecordOptions{.format = "fields", .delimiter = ","};
    std::string text = "a,b\n";
    for (int piece = 0; piece < 60; ++piece) {
      text += Pick({"a",
                    "b",
                    "a,b\n",
                    ",",
                    "\n",
                    "\r\n",
                    " ",
                    "x\"",
                    "\"q\n\"",
                    {"\0", 1},
                    random_.Below(4) == 0 ? hole + hole.substr(random_.Below(4096)) : "\n"});
    }
    const auto outcome = [&](std::uint64_t split_bytes) {
      try {
        auto [rows, counts] = Read(text, options, {"_line", "1"}, split_bytes);
        rows.push_back(counts.first_rejects);
        rows.push_back({fmt::format("{} blank of {}", counts.blank, counts.read())});
        return rows;
      } catch (const Error& error) {
        return Table{{error.what()}};
      }
    };
    const Table whole = outcome(0);
    for (const std::uint64_t split_bytes : {7, 50, 3000}) {
      EXPECT_TRUE(Same(outcome(split_bytes), whole))
          << "round " << round << ", splits of " << split_bytes;
    }
  }
}

TEST_F(Reader, AccessLogsMatchAPlainPatternWhicheverFieldsAreWanted) {
  const std::regex pattern(
      R"re(([^ ,]+) ([^ ,]+) ([a-z ]*[a-z]|-) \[([^\]]*)\] "((?:[^"\\]|\\.)*)" (\S+) (\S+) )re"
      R"re("((?:[^"\\]|\\.)*)" "((?:[^"\\]|\\.)*)(?:"|" .*)?)re");
  const Cells names = {"_line",  "ip",    "ident",   "user", "request",
                       "status", "bytes", "referer", "agent"};
  const auto quoted = [&] {
    std::string text;
    for (std::size_t pieces = random_.Below(6); pieces != 0; --pieces) {
      text += Pick({"-", " ", "\\\"", "\\\\", "\\x22", "\\\" ", ", ", "] ", std::string(61, 'x')});
    }
    return text;
  };
  std::string text;
  Cells lines;
  for (int count = 0; count < 3000; ++count) {
    const std::string line =
        fmt::format(R"({} - {} [01/Sep/2026:10:00:00 +0000] "{}" 200 {} "{}" "{}{})",
                    Pick({"10.0.0.1", "2001:db8:1234:5678:9abc:def0:1234:5678"}),
                    Pick({"-", "ann", "ann lee"}), quoted(), Pick({"-", "512"}), quoted(), quoted(),
                    Pick({"\"", "\"", "", "\" \"extra\" 0.1"}));
    lines.push_back(count % 3 == 0   ? line
                    : count % 3 == 1 ? Mutated(line, "\"\\ []x")
                                     : line.substr(0, 1 + random_.Below(line.size())));
    text += lines.back() + '\n';
  }

  const Reading all = Read(text, {.format = "combined"}, names, 5000);
  std::map<std::string, Cells> accepted;
  for (const Cells& row : all.rows) accepted[row[0]] = row;
  for (const std::string& line : lines) {
    std::smatch match;
    if (!std::regex_match(line, match, pattern)) {
      ASSERT_TRUE(std::ranges::count(line, '"') >= 5 || !accepted.contains(line)) << line;
      continue;
    }
    Cells row = {line};
    for (const int group : {1, 2, 3, 5, 6, 7, 8, 9})
      row.push_back(match[group] == "-" ? "" : match.str(group));
    ASSERT_EQ(accepted[line], row);
  }
  for (const std::string& name : names) {
    EXPECT_EQ(Read(text, {.format = "combined"}, {name}).counts.rejected, all.counts.rejected)
        << name;
  }
}

TEST_F(Reader, APastedFormatAcceptsTheSameLinesWhicheverFieldsAreWanted) {
  const RecordOptions options = {.format = "nginx:$status $remote_user"};
  EXPECT_EQ(Read("200 - a\n200 b\n", options, {"status"}).counts.rejected,
            Read("200 - a\n200 b\n", options, {"user"}).counts.rejected);
}

TEST_F(Reader, TsvAndJsonCellsGiveAnyBytesBack) {
  Table rows;
  ByteBuffer tsv, json;
  tsv.Append("a\tb\tc\n");
  for (int count = 0; count < 5000; ++count) {
    Cells& row = rows.emplace_back(2);
    for (std::string& cell : row) {
      for (std::size_t pieces = 1 + random_.Below(4); pieces != 0; --pieces) {
        cell += Pick({"\t",
                      "\n",
                      "\r",
                      "\\",
                      "x09",
                      "x5c",
                      "\"",
                      " ",
                      "\xC2\xA0",
                      "\xEF\xBB\xBF",
                      "\xED\xB2\x80",
                      "\\udc80",
                      {"\0", 1},
                      random_.Bytes(1)});
      }
    }
    AppendTsvCell(tsv, row[0]);
    tsv.Append('\t');
    AppendTsvCell(tsv, row[1]);
    tsv.Append("\tx\n");
    json.Append("{\"a\":");
    AppendJsonString(json, row[0]);
    json.Append(",\"b\":");
    AppendJsonString(json, row[1]);
    json.Append("}\n");
  }
  EXPECT_TRUE(Same(Read(tsv.view(), {.format = "tsv"}, {"a", "b"}).rows, rows));
  EXPECT_TRUE(Same(Read(json.view(), {.format = "jsonl"}, {"a", "b"}).rows, rows));
}

class Library : public Reader {
 protected:
  const std::string sales_ = files_.Write(
      "sales.csv", "shop,price,day\nb,1.5,2026-09-01\na,2,2026-09-02\nb,0.25,2026-10-01\nc,,\n");
};

TEST_F(Library, RowsHaveTextsNumbersAndTimes) {
  RecordReader reader(sales_, {.time = "day", .where = {"shop!=c"}});
  EXPECT_EQ(reader.format(), "csv");
  EXPECT_THAT(reader.Names(), ElementsAre("shop", "price", "day"));
  const TextField shop = reader.Text("shop");
  const NumberField price = reader.Number("price");
  const TimeField month = reader.Time("day/1mo");
  const auto job = Map<std::string, Decimal>([&](Row row, auto& emit) {
    emit(fmt::format("{} {}", row[shop], row[month] / kNanosPerSecond), row[price]);
  });
  const auto input = reader.rows();
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(Collect(job.Combine(std::plus{}), input),
                ElementsAre(Pair("a 1788220800", Decimal(2)), Pair("b 1788220800", Decimal(15, 1)),
                            Pair("b 1790812800", Decimal(25, 2))));
  }
}

TEST_F(Library, BatchesHoldEveryRowInOrder) {
  std::string text;
  for (int number = 0; number < 3000; ++number) text += std::to_string(number) + '\n';
  RecordReader reader(files_.Write("numbers", text), {.format = "fields"});
  const TextField number = reader.Text("1");
  const auto job = Map<std::string, Decimal>([&](const Rows& rows, auto& emit) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      emit(std::string(rows[row][number]), Decimal(static_cast<std::int64_t>(rows[row].offset())));
    }
  });
  std::string seen;
  for (const auto& [line, offset] :
       Collect(job.MapOnly(), reader.batches(), {.split_bytes = 5000})) {
    ASSERT_EQ(offset.Scaled(0), seen.size());
    seen += line + '\n';
  }
  EXPECT_EQ(seen, text);
}

TEST_F(Library, AFileIsReadToItsFirstSizeAndMayNotShrink) {
  const auto read_while = [&](const std::function<void(const std::string&)>& change) {
    const std::string path = files_.Write("log", Through("seq 50000", ""));
    RecordReader reader(path, {.format = "fields"});
    const auto job = Map<int, int>([&](Row row, auto& emit) {
      if (row.offset() == 0) change(path);
      emit(0, 1);
    });
    return Collect(job.Combine(std::plus{}), reader.rows(), {.threads = 1, .split_bytes = 10'000});
  };
  EXPECT_THAT(read_while([](auto& path) { std::ofstream(path, std::ios::app) << "more\n"; }),
              ElementsAre(Pair(0, 50'000)));
  EXPECT_THAT(ErrorFrom([&] {
                read_while([](auto& path) { std::filesystem::resize_file(path, 100); });
              }).what(),
              testing::HasSubstr(files_ / "log"));
}

TEST_F(Library, ARejectFailsTheJobUnlessTheCallerTakesTheCounts) {
  RecordReader reader(sales_, {.where = {"shop>1"}});
  const auto job = Map<Nothing, Cells>([](Row, auto&) {});
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "sales.csv:2: shop: \"b\" is not a number (4 rejected",
                    [&] { Collect(job.MapOnly(), reader.rows()); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "it has shop, price, day", [&] { reader.Text("prize"); }));
}

}  // namespace
}  // namespace spillway::test
