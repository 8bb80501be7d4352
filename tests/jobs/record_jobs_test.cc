// The record commands against std::map and std::stable_sort, on random sales.
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "assertions.h"
#include "random.h"
#include "record_test.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

struct Sale {
  int id = 0;
  std::string shop, item;
  std::optional<int> cents;
  int second = 0;
};

std::string Price(std::optional<int> cents) {
  return cents ? fmt::format("{}", *cents / 100.0) : "";
}

std::string Time(int second) {
  return fmt::format("2026-09-01T{:02}:{:02}:{:02}Z", second / 3600, second / 60 % 60, second % 60);
}

std::string Line(const Sale& sale) {
  return fmt::format("{}\t{}\t{}\t{}\t{}", sale.id, sale.shop, sale.item, Price(sale.cents),
                     Time(sale.second));
}

const std::string kHeader = "id\tshop\titem\tprice\tat\n";

class RecordJobs : public RecordTest {
 protected:
  RecordJobs() {
    std::string files[2] = {kHeader, kHeader};
    for (int id = 0; id < 3000; ++id) {
      // Half are of one shop, so that its group spans many pieces.
      Sale& sale = sales_.emplace_back(
          Sale{id, random_.Below(2) == 0 ? "hot" : random_.TextUpTo(2, {"ab\0\1\xFF", 5}),
               random_.TextUpTo(4, "xyz\xFF"), std::nullopt,
               static_cast<int>(random_.Below(2000)) * 10});
      if (sale.shop.starts_with('\0')) sale.shop[0] = 'a';  // TSV would quote it.
      if (sale.shop != "b" && random_.Below(8) != 0)
        sale.cents = static_cast<int>(random_.Below(4000)) - 1000;
      files[id / 2000] += Line(sale) + '\n';
    }
    files_.Write("sales/1.tsv", files[0]);
    files_.Write("sales/2.tsv", files[1]);
  }

  void ExpectLines(const std::string& command, const Lines& expected) const {
    for (const std::string& sizes :
         {std::string(), kCramped, " -j 2 --sort-mb 0.01 --split-size 9K"s}) {
      EXPECT_TRUE(Same(Split(Output("spillway " + command + " --no-header " + sizes)), expected))
          << command << sizes;
    }
  }

  // The parts hold the lines between them, each has the header, and no size changes them.
  void ExpectParts(const std::string& command, Lines expected) const {
    std::ranges::sort(expected);
    for (const std::string partitioner : {"hash", "range", "hadoop"}) {
      const auto parts_under = [&](const std::string& sizes) {
        Output("rm -rf parts; spillway " + command + sizes +
               "--output-dir parts --reducers 3 --partitioner " + partitioner);
        return Parts("parts");
      };
      const std::vector<std::string> parts = parts_under(kCramped);
      EXPECT_TRUE(Same(parts_under(" "), parts)) << command << ' ' << partitioner;
      ASSERT_EQ(parts.size(), 3);
      Lines lines;
      for (const std::string& part : parts) {
        const Lines in_part = Split(part);
        ASSERT_EQ(in_part.at(0), Split(parts[0])[0]);
        lines.insert(lines.end(), in_part.begin() + 1, in_part.end());
      }
      std::ranges::sort(lines);
      EXPECT_TRUE(Same(lines, expected)) << command << ' ' << partitioner;
    }
  }

  using Groups = std::map<std::string, std::vector<Sale>>;

  Groups By(std::string Sale::* field) const {
    Groups groups;
    for (const Sale& sale : sales_) groups[sale.*field].push_back(sale);
    return groups;
  }

  Random random_;
  std::vector<Sale> sales_;
};

std::vector<int> SortedCents(const std::vector<Sale>& sales) {
  std::vector<int> cents;
  for (const Sale& sale : sales) {
    if (sale.cents) cents.push_back(*sale.cents);
  }
  std::ranges::sort(cents);
  return cents;
}

std::optional<int> Sum(const std::vector<Sale>& sales) {
  std::optional<int> sum;
  for (const int cents : SortedCents(sales)) sum = sum.value_or(0) + cents;
  return sum;
}

std::string Percentile(const std::vector<Sale>& sales, std::size_t percent) {
  const std::vector<int> cents = SortedCents(sales);
  for (std::size_t rank = 1; rank <= cents.size(); ++rank) {
    if (rank * 100 >= percent * cents.size()) return Price(cents[rank - 1]);
  }
  return "";
}

const std::string kTotals = " --count --sum price --min price --max price ";

std::string Totals(const std::vector<Sale>& sales) {
  return fmt::format("{}\t{}\t{}\t{}", sales.size(), Price(Sum(sales)), Percentile(sales, 0),
                     Percentile(sales, 100));
}

const std::string kSeries = " --percentile price:99,0,50 --distinct item --first id --last item ";

std::string Series(std::vector<Sale> sales, bool by_time) {
  std::set<std::string> items;
  for (const Sale& sale : sales) items.insert(sale.item);
  items.erase("");
  if (by_time) std::ranges::stable_sort(sales, {}, &Sale::second);
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}", Percentile(sales, 99), Percentile(sales, 0),
                     Percentile(sales, 50), items.size(), sales.front().id, sales.back().item);
}

TEST_F(RecordJobs, EveryAggregateIsExact) {
  Lines totals, series, both;
  for (const auto& [shop, sales] : By(&Sale::shop)) {
    totals.push_back(shop + '\t' + Totals(sales));
    series.push_back(shop + '\t' + Series(sales, false));
    both.push_back(totals.back() + '\t' + Series(sales, true));
  }
  ExpectLines("agg sales --by shop" + kTotals, totals);
  ExpectLines("agg sales --by shop" + kSeries, series);
  ExpectLines("agg sales --by shop --time at" + kTotals + kSeries, both);
  ExpectParts("agg sales --by shop" + kTotals, totals);
  ExpectParts("agg sales --by shop" + kSeries, series);
}

TEST_F(RecordJobs, WithoutAKeyThereIsAlwaysOneGroup) {
  ExpectLines("agg sales" + kTotals, {Totals(sales_)});
  ExpectLines("agg sales" + kTotals + kSeries, {Totals(sales_) + '\t' + Series(sales_, false)});
  ExpectLines("agg sales --where id=none" + kTotals, {"0\t\t\t"});
  EXPECT_EQ(Output("spillway agg --count --mean a --distinct a --percentile a:50 --first a -O csv"),
            "count,mean_a,distinct_a,p50_a,first_a\n0,,0,,\n");
  EXPECT_EQ(Output("spillway agg --by a --top 3"), "a\tcount\n");
}

// Enough values to fill a small table many times, of every kind that takes a way of its own.
TEST_F(RecordJobs, PercentilesOfLargeGroupsAreExact) {
  const std::string kinds[] = {"narrow", "repeated", "some_wide", "wide"};
  std::map<std::string, std::vector<std::int64_t>> groups;
  std::string text = "kind,n,none\n";
  for (int count = 0; count < 60'000; ++count) {
    const std::string& kind = kinds[random_.Below(std::size(kinds))];
    const bool is_wide = kind == "wide" || (kind == "some_wide" && random_.Below(50) == 0);
    const std::int64_t most = kind == "repeated" ? 5 : is_wide ? 1LL << 62 : 1LL << 30;
    const std::int64_t number = static_cast<std::int64_t>(random_.Below(most)) - most / 3;
    text += fmt::format("{},{},\n", kind, groups[kind].emplace_back(number));
  }
  files_.Write("numbers.csv", text);
  Lines lines;
  for (auto& [kind, numbers] : groups) {
    std::ranges::sort(numbers);
    std::string& line = lines.emplace_back(kind + '\t');
    for (const std::size_t percent : {1, 33, 34, 50, 100}) {
      line += fmt::format("\t{}", numbers[(percent * numbers.size() + 99) / 100 - 1]);
    }
  }
  const std::string command =
      "agg numbers.csv --by kind --percentile none:50 --percentile n:1,33,34,50,100";
  ExpectLines(command, lines);
  EXPECT_TRUE(Same(
      Split(Output("spillway " + command + " --no-header --memory 48M -j 1 --sort-mb 14")), lines));
}

TEST_F(RecordJobs, FirstAndLastKeepTextsOfAnyLength) {
  std::map<std::string, Lines> groups;
  std::string text = "k,text\n";
  for (int count = 0; count < 1000; ++count) {
    const std::string key = std::to_string(random_.Below(200));
    text += key + ',' + groups[key].emplace_back(random_.TextUpTo(130, "abc")) + '\n';
  }
  files_.Write("texts.csv", text);
  Lines lines;
  for (const auto& [key, texts] : groups)
    lines.push_back(key + '\t' + texts.front() + '\t' + texts.back());
  ExpectLines("agg texts.csv --by k --first text --last text", lines);
}

TEST_F(RecordJobs, AMeanSkipsNulls) {
  ExpectRows("k,n\na,1\na,\na,-\na,2\nb,\n", "agg --format csv --by k --mean n --count",
             "a|1.5|4\nb||1\n");
}

TEST_F(RecordJobs, KeysOfSeveralFieldsSortFieldByField) {
  std::map<std::tuple<std::string, int, std::string>, int> counts;
  for (const Sale& sale : sales_) ++counts[{sale.shop, sale.second / 7200 * 7200, sale.item}];
  Lines lines;
  for (const auto& [key, count] : counts) {
    lines.push_back(
        fmt::format("{}\t{}\t{}\t{}", get<0>(key), Time(get<1>(key)), get<2>(key), count));
  }
  ExpectLines("agg sales --by shop,at/2h,item", lines);
  ExpectLines("agg sales --by shop,at/2h,item --distinct id", lines);
}

TEST_F(RecordJobs, OrderAndTopBreakTiesByKey) {
  const Groups by_item = By(&Sale::item);
  std::vector<std::pair<std::string, std::vector<Sale>>> groups(by_item.begin(), by_item.end());
  const auto lines = [&] {
    Lines printed;
    for (const auto& [item, sales] : groups) printed.push_back(item + '\t' + Totals(sales));
    return printed;
  };
  const std::string agg = "agg sales --by item" + kTotals;
  std::ranges::stable_sort(groups, {}, [](auto& group) { return Sum(group.second); });
  ExpectLines(agg + "--order sum_price", lines());
  ExpectParts(agg + "--order sum_price", lines());
  std::ranges::sort(groups, std::greater(), [](auto& group) { return group.first; });
  ExpectLines(agg + "--order item:desc", lines());
  std::ranges::reverse(groups);
  std::ranges::stable_sort(groups, std::greater(), [](auto& group) { return group.second.size(); });
  ExpectLines(agg + "--order count:desc", lines());
  groups.resize(100);
  ExpectLines(agg + "--top 100", lines());
  ExpectParts(agg + "--top 100", lines());
  std::ranges::sort(groups, {}, [](auto& group) { return group.first; });
  ExpectLines(agg + "--top 100 --order item", lines());
}

TEST_F(RecordJobs, TopAppliesWithinEachValueOfPer) {
  Lines lines;
  for (const auto& [shop, sales] : By(&Sale::shop)) {
    std::map<std::string, int> counts;
    for (const Sale& sale : sales) ++counts[sale.item];
    std::vector<std::pair<std::string, int>> best(counts.begin(), counts.end());
    std::ranges::stable_sort(best, std::greater(), [](auto& pair) { return pair.second; });
    best.resize(std::min<std::size_t>(best.size(), 3));
    for (const auto& [item, count] : best)
      lines.push_back(fmt::format("{}\t{}\t{}", shop, item, count));
  }
  ExpectLines("agg sales --by item --top 3 --per shop", lines);
  ExpectLines("agg sales --by shop,item --distinct id --top 3 --per shop", lines);
  ExpectParts("agg sales --by item --top 3 --per shop", lines);
}

TEST_F(RecordJobs, OnlyASilenceLongerThanTheGapEndsASession) {
  for (const int gap : {0, 30, 605}) {
    Lines lines;
    for (auto& [shop, sales] : By(&Sale::shop)) {
      std::ranges::sort(sales, {}, &Sale::second);
      for (std::size_t first = 0, next = 1; first < sales.size(); ++next) {
        const int start = sales[first].second;
        const int end = sales[next - 1].second;
        if (next < sales.size() && sales[next].second - end <= gap) continue;
        lines.push_back(fmt::format("{}\t{}\t{}\t{}\t{}", shop, Time(start), Time(end), end - start,
                                    next - first));
        first = next;
      }
    }
    const std::string command = fmt::format("sessions sales --by shop --time at --gap {}s", gap);
    ExpectLines(command, lines);
    if (gap == 30) ExpectParts(command, lines);
  }
}

TEST_F(RecordJobs, FilterKeepsInputOrder) {
  Lines lines;
  for (const Sale& sale : sales_) {
    if (sale.cents && *sale.cents <= 250 && sale.shop != "a" && !sale.item.starts_with('x') &&
        sale.second >= 3600 && sale.second < 14'400) {
      lines.push_back(Line(sale));
    }
  }
  ExpectLines(
      "filter sales --where 'price<=2.5' --where shop!=a --where 'item!~^x' --time at "
      "--since 2026-09-01T01:00Z --until 2026-09-01T06:00+02:00",
      lines);
}

TEST_F(RecordJobs, SortIsStable) {
  const auto sorted = [&](auto is_less, bool unique = false) {
    std::vector<Sale> sales = sales_;
    std::ranges::stable_sort(sales, is_less);
    Lines lines;
    for (std::size_t at = 0; at < sales.size(); ++at) {
      if (!unique || at == 0 || is_less(sales[at - 1], sales[at])) lines.push_back(Line(sales[at]));
    }
    return lines;
  };
  ExpectLines("sort sales --by shop:desc,price:num", sorted([](const Sale& a, const Sale& b) {
                return std::tie(b.shop, a.cents) < std::tie(a.shop, b.cents);
              }));
  ExpectLines("sort sales --by price -nr",
              sorted([](auto& a, auto& b) { return b.cents < a.cents; }));
  ExpectLines("sort sales --format tsv --time at",
              sorted([](auto& a, auto& b) { return a.second < b.second; }));
  ExpectLines("sort sales --by item -u",
              sorted([](auto& a, auto& b) { return a.item < b.item; }, true));
}

TEST_F(RecordJobs, EveryWayToJoinGivesEveryPairInTheSameOrder) {
  // The right sides differ only in rows that match nothing, which decide how the join is run.
  std::multimap<std::string, std::string> notes;
  std::string right = "note\tname\n";
  for (int row = 0; row < 150; ++row) {
    const auto note = notes.emplace(random_.TextUpTo(4, "xyz\xFF"), random_.TextUpTo(300, "n"));
    right += note->second + '\t' + note->first + '\n';
  }
  std::string padding;
  for (int row = 0; padding.size() < 3'000'000; ++row)
    padding += fmt::format("{:n<200}\t{}\n", "", row);
  files_.Write("small.tsv", right);
  files_.Write("large.tsv", right + padding);

  for (const std::string kind : {"inner", "left", "anti"}) {
    Lines lines;
    for (const Sale& sale : sales_) {
      const auto [first, end] = notes.equal_range(sale.item);
      if (sale.item.empty() || first == end) {
        if (kind != "inner") lines.push_back(Line(sale) + (kind == "left" ? "\t" : ""));
      } else if (kind != "anti") {
        for (auto note = first; note != end; ++note)
          lines.push_back(Line(sale) + '\t' + note->second);
      }
    }
    const std::string join = "join --format tsv --on item=name --type " + kind;
    ExpectLines(join + " sales small.tsv", lines);
    ExpectLines(join + " sales <(cat small.tsv)", lines);
    for (const std::string sides : {" sales large.tsv", " <(cat sales/*) large.tsv --memory 48M"}) {
      EXPECT_TRUE(Same(Split(Output("spillway " + join + sides + " --no-header")), lines))
          << kind << sides;
    }
  }
}

TEST_F(RecordJobs, OneKeyMayHaveMoreMatchesThanAreHeldInMemory) {
  Output("printf 'k a\\nk b\\n' >left; seq -f 'k %099.0f' 8000 >right");
  Output(
      "spillway join --format fields --on 1 --no-header left <(cat right) | cut -f2,3 |\n"
      "cmp - <(for side in a b; do seq -f \"$side\t%099.0f\" 8000; done)");
}

TEST_F(RecordJobs, AHotKeyKeepsItsOrderWhenItsRowsAreDealtOut) {
  files_.Write("owners.tsv", "shop\towner\nhot\tx\na\ty\nhot\tz\n");
  Lines lines;
  for (const Sale& sale : sales_) {
    const Lines owners = sale.shop == "hot" ? Lines{"x", "z"} : Lines{sale.shop == "a" ? "y" : ""};
    for (const std::string& owner : owners) lines.push_back(Line(sale) + '\t' + owner);
  }
  ExpectLines("join --format tsv --left --on shop sales <(cat owners.tsv)", lines);
}

TEST_F(RecordJobs, JoinsTakeSeveralKeysFormatsAndConditionsOnEitherSide) {
  files_.Write("left.csv", "a,b,v\n1,2,x\n12,,y\n1,3,z\n1,2,w\n");
  files_.Write("right",
               "{\"a\":1,\"c\":2,\"v\":5}\n{\"a\":12,\"v\":6}\n{\"a\":1,\"c\":3,\"v\":7}\n");
  for (const std::string right : {"right", "<(cat right)"}) {
    const std::string join = "spillway join --on a,b=c -O csv left.csv " + right;
    EXPECT_EQ(Output(join), "a,b,v,right.v\n1,2,x,5\n1,3,z,7\n1,2,w,5\n");
    EXPECT_EQ(Output(join + " --where 'right.v<6' --where v!=x --select right.v,v"),
              "right.v,v\n5,w\n");
  }
}

}  // namespace
}  // namespace spillway::test
