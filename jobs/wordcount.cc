#include <spillway/spillway.h>

#include "jobs.h"

namespace spillway::jobs {

int WordCountMain(int argc, char** argv) {
  const auto job = Map<std::string_view, std::uint64_t>([](std::string_view line, auto& emit) {
                     for (const std::string_view word : Words(line)) emit(word, 1);
                   }).Combine(std::plus{});
  return Main(job, argc, argv,
              {.name = "spillway wordcount",
               .description = "Prints each word, a tab and its count, in byte order of the words.\n"
                              "Words end at space, tab, CR, LF and FF.",
               .examples = "spillway wordcount books/\n"
                           "spillway wordcount --include '*.c,*.h' -o counts.tsv linux/\n"
                           "spillway wordcount --memory 256M old.txt.gz"});
}

}  // namespace spillway::jobs
