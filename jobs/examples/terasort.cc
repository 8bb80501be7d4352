// Binary records in and out. Range partitioning puts the parts themselves in order.
#include "examples.h"
#include "tera_rows.h"

namespace spillway::jobs {

int TeraSortMain(int argc, char** argv) {
  const Program program{
      .name = "spillway example terasort",
      .description = "Sorts 100-byte rows by their first 10 bytes, within and across the parts.",
      .examples =
          "spillway example terasort --memory 1G -o sorted.bin rows.bin\n"
          "spillway example terasort --output-dir sorted --reducers 8 rows.bin",
      .defaults = {.partitioner = Partitioner::kRange}};
  return Main(program, argc, argv, [](const Command& command) {
    const auto job = Map<std::string_view, std::string_view>(
        [](std::string_view row, auto& emit) { EmitRow(row, emit); });
    return Run(job, ReadRows(command), WriteRows(command), command.options);
  });
}

}  // namespace spillway::jobs
