// Sorts by a value by making it the key, and partitions by a field of the value.
#include "examples.h"
#include "fields.h"
#include "flow.h"

namespace spillway::jobs {
namespace {

using LargestFirst = Descending<std::uint64_t>;

struct Phone {
  std::string_view number;
  Traffic traffic;
  SPILLWAY_FIELDS(number, traffic)
};

void MapTotals(std::string_view line, Emitter<LargestFirst, Phone>& emit) {
  const Fields fields(line, "phone, up, down, sum, as flow prints them");
  if (fields.is_blank()) return;
  fields.RequireSize(4);
  const Phone phone{fields.Text(0, "phone"),
                    {fields.WholeNumber(1, "up"), fields.WholeNumber(2, "down")}};
  const std::uint64_t sum = fields.WholeNumber(3, "sum");
  if (phone.traffic.up > sum || sum - phone.traffic.up != phone.traffic.down) {
    fields.Reject("the sum is not up plus down");
  }
  emit(sum, phone);
}

Stats SortBySum(Command command, bool by_region) {
  const auto run = [&](const auto& job) {
    return Run(job, Read(command.input), command.TextOutput(), command.options);
  };
  const auto job = Map<LargestFirst, Phone>(MapTotals).Reduce<std::string_view, TrafficTotals>(
      [](LargestFirst sum, auto& phones, auto& emit) {
        for (const Phone& phone : phones) emit(phone.number, {phone.traffic, sum});
      });
  if (!by_region) return run(job);

  if (command.options.reducers == 1) command.options.reducers = kRegions;
  return run(job.PartitionBy(
      [](LargestFirst, const Phone& phone, int) { return RegionOf(phone.number); }));
}

}  // namespace

int FlowSortMain(int argc, char** argv) {
  bool by_region = false;
  const Program program{
      .name = "spillway example flow-sort",
      .description =
          "Orders flow's output by its sums, largest first. Ties stay in input order.\n\n"
          "Reads and prints: phone, up, down, sum (tab-separated)",
      .examples =
          "spillway example flow examples/traffic.tsv | spillway example flow-sort\n"
          "spillway example flow-sort --regions --output-dir ranked totals.tsv",
      .flags = {{"--regions", "Sort within each of flow-regions' five parts", &by_region}}};
  return Main(program, argc, argv,
              [&](const Command& command) { return SortBySum(command, by_region); });
}

}  // namespace spillway::jobs
