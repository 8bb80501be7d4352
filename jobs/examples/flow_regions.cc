// A partitioner of the job's own.
#include "examples.h"
#include "flow.h"

namespace spillway::jobs {

int FlowRegionsMain(int argc, char** argv) {
  const auto job =
      FlowJob().PartitionBy([](std::string_view phone, int) { return RegionOf(phone); });
  return Main(
      job, argc, argv,
      {.name = "spillway example flow-regions",
       .description = "Totals each phone's traffic as flow does, in five parts: phones that start\n"
                      "with 136, 137, 138 and 139, and the rest. Without --output-dir, the parts\n"
                      "follow one another.",
       .examples = "spillway example flow-regions --output-dir regions examples/traffic.tsv",
       .defaults = {.reducers = kRegions}});
}

}  // namespace spillway::jobs
