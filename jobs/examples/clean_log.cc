// A map-only job, with a mapper class and counters.
#include <cstdint>
#include <string_view>

#include <spillway/spillway.h>

#include "examples.h"

namespace spillway::jobs {
namespace {

constexpr int kLeastFields = 12;

bool HasEnoughFields(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  int fields = 0;
  char previous = ' ';
  for (const char letter : line) {
    if (previous == ' ' && letter != ' ' && ++fields == kLeastFields) return true;
    previous = letter;
  }
  return false;
}

class KeepWholeLines {
 public:
  void Setup(Emitter<std::string_view, Nothing>& emit) {
    kept_ = &emit.context().Counter("CleanLog", "KEPT");
    dropped_ = &emit.context().Counter("CleanLog", "DROPPED");
  }

  void operator()(std::string_view line, Emitter<std::string_view, Nothing>& emit) const {
    const bool is_whole = HasEnoughFields(line);
    ++*(is_whole ? kept_ : dropped_);
    if (is_whole) emit(line);
  }

 private:
  std::int64_t* kept_ = nullptr;
  std::int64_t* dropped_ = nullptr;
};

}  // namespace

int CleanLogMain(int argc, char** argv) {
  return Main(
      Map<std::string_view>(KeepWholeLines()).MapOnly(), argc, argv,
      {.name = "spillway example clean-log",
       .description = "Prints, in input order, the lines that have more than 11 fields. One or\n"
                      "more spaces separate fields. --stats has the number of each kind of line,\n"
                      "as the counters CleanLog.KEPT and CleanLog.DROPPED.",
       .examples = "spillway example clean-log examples/access.log\n"
                   "spillway example clean-log -o clean.log --stats - examples/access.log"});
}

}  // namespace spillway::jobs
