#include <optional>
#include <string>

#include "jobs.h"
#include "join/join_plan.h"

namespace spillway::jobs {

int JoinMain(int argc, char** argv) {
  JoinFlags flags;
  const auto set_kind = [&](std::string_view kind) {
    if (kind != "inner" && kind != "left" && kind != "anti") {
      ThrowUsage("--type takes inner, left or anti, not \"" + std::string(kind) + '"');
    }
    flags.kind = kind == "inner"  ? JoinKind::kInner
                 : kind == "left" ? JoinKind::kLeft
                                  : JoinKind::kAnti;
  };
  const Program program{
      .name = "spillway join",
      .description =
          "Prints each pair of rows from two inputs, LEFT and RIGHT, with the same key,\n"
          "in the order of LEFT. Neither needs to be sorted or to fit in memory.",
      .examples =
          "spillway join --format csv --on product_id=id orders.csv products.csv\n"
          "spillway join --anti --on ip --select time,ip,path access.log known.csv",
      .flags = {
          ListFlag("--on", "The key's fields, as LEFT=RIGHT where the names differ", flags.on),
          {"--type", "The kind of join (default inner)", set_kind, "inner|left|anti"},
          {"--left", "Also print the left rows without a match", [&] { set_kind("left"); }},
          {"--anti", "Print only the left rows without a match", [&] { set_kind("anti"); }},
          ListFlag("--select", "Print these; right.NAME is the right side's", flags.select),
          {"--right-format", "RIGHT's format, if it differs from --format", &flags.right_format,
           "FORMAT"},
      }};
  return RecordMain(program, argc, argv, [&](RecordCommand& command) {
    JoinPlan plan(command, flags);
    std::optional<Stats> stats = TryMapSideJoin(command, plan);
    return stats ? std::move(*stats) : ReduceSideJoin(command, plan);
  });
}

}  // namespace spillway::jobs
