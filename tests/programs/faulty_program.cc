// Some of spillway's commands, on a system that goes wrong at one step. The steps are the library's
// system calls and every large allocation.
//
//   spillway_faulty_program local|nfs FAULT STEP COMMAND ARGUMENT...
//
// FAULT is fail, keep-failing, terminate, interrupt (two Ctrl-Cs) or kill. With list, nothing goes
// wrong and each step's letter is printed.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>
#include <string_view>

#include "failing_system.h"
#include "jobs.h"

namespace {

using spillway::test::Call;
using spillway::test::FileSystem;

constexpr std::size_t kLargeBytes = 16 << 10;

std::string_view fault;
long faulty_step = -1;
std::atomic<long> next_step = 0;

bool Fails(Call call) {
  const long step = next_step++;
  if (fault == "list") std::putchar(static_cast<char>(call));
  if (fault == "keep-failing") return step >= faulty_step;
  if (step != faulty_step) return false;
  if (fault == "terminate") kill(getpid(), SIGTERM);
  if (fault == "kill") kill(getpid(), SIGKILL);
  for (int count = 0; fault == "interrupt" && count < 2; ++count) std::raise(SIGINT);
  return fault == "fail";
}

}  // namespace

// Each form is replaced, as a sanitizer has its own of each.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return bytes >= kLargeBytes && !fault.empty() && Fails(Call::kAllocate) ? nullptr
                                                                          : std::malloc(bytes);
}
void* operator new(std::size_t bytes) {
  if (void* const block = operator new(bytes, std::nothrow)) return block;
  throw std::bad_alloc();
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t& tag) noexcept {
  return operator new(bytes, tag);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t) noexcept { operator delete(block); }

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  namespace jobs = spillway::jobs;
  const std::map<std::string_view, int (*)(int, char**)> commands = {{"agg", jobs::AggMain},
                                                                     {"filter", jobs::FilterMain},
                                                                     {"join", jobs::JoinMain},
                                                                     {"sort", jobs::SortMain}};
  const spillway::test::FailingSystem system(
      Fails, std::string_view(argv[1]) == "nfs" ? FileSystem::kLikeNfs : FileSystem::kLocal);
  fault = argv[2];
  faulty_step = std::atol(argv[3]);
  return commands.at(argv[4])(argc - 4, argv + 4);
}
