#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "agg/groups.h"
#include "jobs.h"
#include "records/hot_keys.h"

namespace spillway::jobs {
namespace {

struct AggFlags {
  std::vector<std::string> by;
  std::vector<Aggregate> aggregates;
  std::string order;
  std::optional<std::uint64_t> top;
  std::string per;
};

// FIELD:P,P,...
void AddPercentiles(std::string_view text, std::vector<Aggregate>& aggregates) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos || colon == 0) {
    ThrowUsage("--percentile takes a field and percentages, as in bytes:50,99");
  }
  for (const std::string& item : SplitList(text.substr(colon + 1))) {
    const std::string_view number = std::string_view(item).substr(item.starts_with('p') ? 1 : 0);
    const std::int64_t millionths = ScaledAmount(number, 6);
    if (millionths < 0 || millionths > 100'000'000) {
      ThrowUsage("a percentile is from 0 to 100, with up to six decimals; not \"" + item + '"');
    }
    aggregates.push_back({Function::kPercentile, std::string(text.substr(0, colon)), millionths});
  }
}

std::vector<Flag> ListAggFlags(AggFlags& flags) {
  const auto aggregate = [&](std::string name, std::string help, Function function) {
    const auto add = [&flags, function](std::string_view list) {
      for (std::string& field : SplitList(list))
        flags.aggregates.push_back({function, std::move(field)});
    };
    return Flag{std::move(name), std::move(help), add, "FIELDS"};
  };
  const auto set_top = [&](std::string_view text) {
    const std::int64_t top = ScaledAmount(text, 0);
    if (top < 1)
      ThrowUsage("--top takes a whole number from 1 up, not \"" + std::string(text) + '"');
    flags.top = top;
  };
  return {
      ListFlag("--by", "Group by these; time/1h is the hour (also s, m, d, w, mo, y)", flags.by),
      {"--count", "The number of records (the default)", [&] { flags.aggregates.emplace_back(); }},
      aggregate("--sum", "The exact total", Function::kSum),
      aggregate("--min", "The least number or time", Function::kMin),
      aggregate("--max", "The greatest number or time", Function::kMax),
      aggregate("--mean", "The average", Function::kMean),
      {"--percentile", "Exact, by nearest rank",
       [&](std::string_view text) { AddPercentiles(text, flags.aggregates); }, "FIELD:P,..."},
      aggregate("--distinct", "The exact number of different values", Function::kDistinct),
      aggregate("--first", "The value in the earliest record", Function::kFirst),
      aggregate("--last", "The value in the latest record", Function::kLast),
      {"--order", "Order the rows by this column, not by key", &flags.order, "COLUMN[:desc]"},
      {"--top", "Keep the rows with the largest first aggregate", set_top, "N"},
      {"--per", "Apply --top within each value of this field", &flags.per, "FIELD"},
  };
}

Ranking ParseRanking(const AggPlan& plan, std::string_view order) {
  const bool descending = order.ends_with(":desc");
  if (descending || order.ends_with(":asc")) order = order.substr(0, order.rfind(':'));
  return {.column = plan.FindColumn(order), .descending = descending};
}

Stats RunAgg(RecordCommand& command, AggFlags flags) {
  if (flags.aggregates.empty()) flags.aggregates.emplace_back();
  std::optional<std::size_t> per;
  if (!flags.per.empty()) {
    if (!flags.top) ThrowUsage("--per goes with --top");
    const auto is_per = [&](const std::string& by) {
      return by == flags.per || by.starts_with(flags.per + '/');
    };
    if (std::ranges::none_of(flags.by, is_per)) flags.by.insert(flags.by.begin(), flags.per);
    per = std::ranges::find_if(flags.by, is_per) - flags.by.begin();
  }
  RecordReader reader(command.input(), command.MainOptions());
  const AggPlan plan(reader, flags.by, flags.aggregates);

  std::optional<Ranking> top;
  if (flags.top) top = {plan.key().size(), true, flags.top, per};
  Groups groups =
      plan.series().empty() ? TotalGroups(plan, reader, top) : SeriesGroups(plan, reader);
  if (top) groups = RankedGroups(plan, groups, *top);
  if (!flags.order.empty()) groups = RankedGroups(plan, groups, ParseRanking(plan, flags.order));
  return WithReadableHotKeys(groups.print(command, {plan, command.WriteRows(plan.columns())}),
                             plan.key(), {.has_series_item = !plan.series().empty()});
}

}  // namespace

int AggMain(int argc, char** argv) {
  AggFlags flags;
  const Program program{
      .name = "spillway agg",
      .description = "Groups records and prints exact aggregates, in the order of the flags.",
      .examples =
          "spillway agg --by status --count --sum bytes --include 'access.log*' /var/log/nginx/\n"
          "spillway agg --by path --top 10 --where 'status>=500' access.log*\n"
          "spillway agg --by time/1h --distinct ip --percentile bytes:50,99 --tz Asia/Shanghai "
          "logs/\n"
          "spillway agg --format jsonl --by request.host --mean duration app.jsonl.zst\n"
          "spillway agg --format fields --delimiter tab --by 2 --sum=-3 --sum=-2 traffic.tsv",
      .flags = ListAggFlags(flags)};
  return RecordMain(program, argc, argv,
                    [&](RecordCommand& command) { return RunAgg(command, flags); });
}

}  // namespace spillway::jobs
