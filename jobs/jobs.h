// The bundled jobs. Each is a whole program, written against the public API alone.
#pragma once

#include <span>
#include <string_view>

namespace spillway::jobs {

struct BundledJob {
  std::string_view name;
  std::string_view summary;
  int (*main)(int argc, char** argv);
};

int AggMain(int argc, char** argv);
int FilterMain(int argc, char** argv);
int JoinMain(int argc, char** argv);
int SessionsMain(int argc, char** argv);
int PeekMain(int argc, char** argv);
int WordCountMain(int argc, char** argv);
int SortMain(int argc, char** argv);
int StreamingMain(int argc, char** argv);

// What `spillway example NAME` runs.
std::span<const BundledJob> Examples();

}  // namespace spillway::jobs
