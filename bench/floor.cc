// Does only what no contender can avoid, for the race: it looks at the input, with every thread,
// and then prints as many bytes as the answer has. For an input in memory it prints the seconds
// instead.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

namespace {

namespace fs = std::filesystem;

constexpr std::size_t kCacheLineBytes = 64;
constexpr std::size_t kPieceBytes = 2 << 20;
constexpr std::size_t kBufferBytes = 512 << 10;

template <class Result>
Result Checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

void ForEach(std::size_t count, int threads, const auto& visit) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t item = next++; item < count; item = next++) visit(item);
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min<std::size_t>(threads, count)) others.emplace_back(work);
  work();
}

void Touch(std::span<const char> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kCacheLineBytes) {
    __builtin_prefetch(bytes.data() + at + 4096);
    asm volatile("" : : "r"(bytes[at]));
  }
}

void ForEachPiece(std::span<char> bytes, int threads, const auto& visit) {
  ForEach((bytes.size() + kPieceBytes - 1) / kPieceBytes, threads, [&](std::size_t piece) {
    const std::span<char> rest = bytes.subspan(piece * kPieceBytes);
    visit(rest.first(std::min(rest.size(), kPieceBytes)));
  });
}

std::span<char> Map(const fs::path& path) {
  const std::size_t bytes = fs::file_size(path);
  const int file = Checked(open(path.c_str(), O_RDONLY));
  void* const data = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0);
  Checked(data == MAP_FAILED ? -1 : close(file));
  return {static_cast<char*>(data), bytes};
}

void ReadThrough(const fs::path& path) {
  thread_local std::vector<char> buffer(kBufferBytes);
  const int file = Checked(open(path.c_str(), O_RDONLY));
  fcntl(file, F_SETPIPE_SZ, 1 << 20);  // If it is a pipe.
  while (Checked(read(file, buffer.data(), buffer.size())) != 0) {
  }
  close(file);
}

void LookAt(const fs::path& path, int threads) {
  if (fs::is_directory(path)) {
    const std::vector<fs::path> files{fs::directory_iterator(path), {}};
    ForEach(files.size(), threads, [&](std::size_t file) { ReadThrough(files[file]); });
  } else if (fs::is_regular_file(path)) {
    ForEachPiece(Map(path), threads, [](std::span<char> piece) {
      Touch(piece);
      madvise(piece.data(), piece.size(), MADV_DONTNEED);
    });
  } else {
    ReadThrough(path);
  }
}

void Print(std::uint64_t bytes) {
  const std::string text(std::min<std::uint64_t>(bytes, kBufferBytes), '.');
  fallocate(STDOUT_FILENO, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
  while (bytes != 0) {
    bytes -=
        Checked(write(STDOUT_FILENO, text.data(), std::min<std::uint64_t>(bytes, text.size())));
  }
}

void TimeInMemory(const fs::path& path, int threads) {
  const std::span<char> mapped = Map(path);
  std::vector<char> bytes(mapped.begin(), mapped.end());
  const auto start = std::chrono::steady_clock::now();
  ForEachPiece(bytes, threads, Touch);
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: spillway-bench-floor THREADS OUTPUT_BYTES|in-memory INPUT...\n";
    return 2;
  }
  try {
    const int threads = std::stoi(argv[1]);
    if (std::string_view(argv[2]) == "in-memory") {
      TimeInMemory(argv[3], threads);
      return 0;
    }
    for (const char* path : std::span(argv + 3, argv + argc)) LookAt(path, threads);
    Print(std::stoull(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << "spillway-bench-floor: " << error.what() << '\n';
    return 1;
  }
}
