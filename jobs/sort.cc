#include <spillway/spillway.h>

#include "jobs.h"

namespace spillway::jobs {
namespace {

struct SortFlags {
  bool unique = false;
  bool reverse = false;
  bool zero_terminated = false;
};

template <class Key>
Stats SortLines(const SortFlags& flags, const Command& command) {
  const char terminator = flags.zero_terminated ? '\0' : '\n';
  const auto run = [&](const auto& job) {
    return Run(job, Read(command.input, DelimitedFormat{std::string(1, terminator)}),
               Formatted(command.sink, TextFormat{.terminator = terminator}), command.options);
  };
  const auto job = Map<Key>([](std::string_view line, auto& emit) { emit(line); });
  return flags.unique ? run(job.Combine([](Nothing&, Nothing) {})) : run(job);
}

}  // namespace

int SortMain(int argc, char** argv) {
  SortFlags flags;
  const Program program{
      .name = "spillway sort",
      .description = "Sorts lines by their bytes, as LC_ALL=C sort does.",
      .examples =
          "spillway sort --memory 1G -o sorted.txt huge.txt\n"
          "cut -d ' ' -f 1 access.log | spillway sort -u\n"
          "spillway sort --output-dir parts --reducers 8 --partitioner range logs/",
      .flags = {{"-u,--unique", "Print each distinct line once", &flags.unique},
                {"-r,--reverse", "Sort in descending order", &flags.reverse},
                {"-z,--zero-terminated", "Lines end with NUL, not LF", &flags.zero_terminated}}};
  return Main(program, argc, argv, [&](const Command& command) {
    return flags.reverse ? SortLines<Descending<std::string_view>>(flags, command)
                         : SortLines<std::string_view>(flags, command);
  });
}

}  // namespace spillway::jobs
