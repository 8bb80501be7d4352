#include <spillway/main.h>

#include "jobs.h"
#include "sort/line_sort.h"
#include "sort/record_sort.h"

namespace spillway::jobs {

int SortMain(int argc, char** argv) {
  LineSortFlags flags;
  RecordSortFlags record_sort;
  RecordFlags records;
  std::vector<Flag> listed = ListFlags(flags);
  listed.push_back(
      ListFlag("--by", "Sort records by these; each may end in :num and :desc", record_sort.by));
  listed.push_back(
      ListFlag("--select", "Print these fields, not the record's own text", record_sort.select));
  listed = WithRecordFlags(std::move(listed), records);
  const Program program{
      .name = "spillway sort",
      .description = "Sorts lines as LC_ALL=C sort does, or with --by, records by their fields.",
      .examples =
          "spillway sort --memory 1G -o sorted.txt huge.txt\n"
          "cut -d ' ' -f 1 access.log | spillway sort -u\n"
          "spillway sort -t , -k 3,3nr -k 1,1 sales.csv\n"
          "spillway sort --format combined --by time -o merged.log.zst web1/ web2/\n"
          "spillway sort --output-dir parts --reducers 8 --partitioner range logs/",
      .flags = listed};
  bool is_sorted = true;
  const int exit_code = Main(program, argc, argv, [&](const Command& command) {
    if (!records.reading.format.empty() || !record_sort.by.empty()) {
      return RecordCommand::Perform(records, command, [&](RecordCommand& record_command) {
        return SortRecords(record_command, record_sort, flags);
      });
    }
    if (records.HasAny() || !record_sort.select.empty()) {
      ThrowUsage("the flags for records need --format or --by");
    }
    return flags.only_checks() ? CheckLines(flags, command, is_sorted) : SortLines(flags, command);
  });
  return is_sorted ? exit_code : 1;
}

}  // namespace spillway::jobs
