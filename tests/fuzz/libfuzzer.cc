// spillway_fuzz --TARGET CORPUS [LIBFUZZER FLAG...] adds the target's seeds to the directory and
// fuzzes it. With a file in place of the directory, it runs that input. Alone, it lists the
// targets.
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "support/scratch_directory.h"
#include "targets.h"

namespace {

const spillway::fuzz::Target* chosen_target = nullptr;

}  // namespace

// libFuzzer passes over flags that begin with two dashes.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const spillway::fuzz::Target& target : spillway::fuzz::Targets()) {
    if (*argc == 1) fmt::print("{}\n", target.name);
    if (*argc > 2 && (*argv)[1] == "--" + target.name) chosen_target = &target;
  }
  if (chosen_target == nullptr) {
    if (*argc > 1) fmt::print(stderr, "there is no target {}\n", (*argv)[1]);
    std::exit(*argc == 1 ? 0 : 2);
  }
  if (const std::filesystem::path corpus = (*argv)[2]; is_directory(corpus)) {
    int number = 0;
    for (const std::string& seed : chosen_target->Seeds()) {
      spillway::test::WriteFile(corpus / fmt::format("seed-{}", ++number), seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
