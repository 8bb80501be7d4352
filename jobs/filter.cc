#include <string>
#include <vector>

#include "jobs.h"
#include "records/record_command.h"
#include "records/selection.h"

namespace spillway::jobs {

int FilterMain(int argc, char** argv) {
  std::vector<std::string> select;
  const Program program{
      .name = "spillway filter",
      .description = "Prints the records that meet the conditions, in input order.",
      .examples =
          "spillway filter --where 'status>=500' --since 2026-09-01 /var/log/nginx/access.log*\n"
          "spillway filter --format combined --where 'agent~[Bb]ot' --select time,ip,path -O csv "
          "logs/",
      .flags = {ListFlag("--select", "Print these fields, not the record's own text", select)}};
  return RecordMain(program, argc, argv, [&](RecordCommand& command) {
    RecordReader reader(command.input(), command.MainOptions());
    const Selection selection(command, reader, select);
    const auto job = Map<Nothing, std::string_view>([&](const Rows& rows, auto& emit) {
      thread_local ByteBuffer line;
      for (std::size_t row = 0; row < rows.size(); ++row) emit({}, selection.Line(rows[row], line));
    });
    return command.Run(job.MapOnly(), reader.batches(), selection.format());
  });
}

}  // namespace spillway::jobs
