#include <spillway/main.h>

#include "jobs.h"
#include "sort/line_sort.h"

namespace spillway::jobs {

int SortMain(int argc, char** argv) {
  LineSortFlags flags;
  const Program program{
      .name = "spillway sort",
      .description = "Sorts lines as LC_ALL=C sort does.",
      .examples =
          "spillway sort --memory 1G -o sorted.txt huge.txt\n"
          "cut -d ' ' -f 1 access.log | spillway sort -u\n"
          "spillway sort -t , -k 3,3nr -k 1,1 sales.csv\n"
          "spillway sort --output-dir parts --reducers 8 --partitioner range logs/",
      .flags = ListFlags(flags)};
  bool is_sorted = true;
  const int exit_code = Main(program, argc, argv, [&](const Command& command) {
    return flags.only_checks() ? CheckLines(flags, command, is_sorted) : SortLines(flags, command);
  });
  return is_sorted ? exit_code : 1;
}

}  // namespace spillway::jobs
