// spillway-generate: writes a seeded benchmark input to standard output.

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "generators.h"

namespace spillway::bench {
namespace {

constexpr char kUsage[] =
    "spillway-generate: %s\n"
    "usage: spillway-generate KIND BYTES [SEED]\n"
    "  KIND   %s\n"
    "  BYTES  like 4096, 64K, 256M or 1G; the last record is completed\n";

uint64_t ParseNumber(std::string_view text) {
  uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a whole number");
  }
  return number;
}

uint64_t ParseBytes(std::string_view text) {
  const size_t unit = text.empty() ? text.npos : std::string_view("KMGT").find(text.back());
  if (unit == text.npos) return ParseNumber(text);
  const uint64_t count = ParseNumber(text.substr(0, text.size() - 1));
  const size_t shift = 10 * (unit + 1);
  if (count > std::numeric_limits<uint64_t>::max() >> shift) {
    throw std::invalid_argument("'" + std::string(text) + "' is too large");
  }
  return count << shift;
}

void WriteRecords(Generator& generator, uint64_t bytes) {
  constexpr uint64_t kBlockBytes = 256 << 10;
  std::string block;
  for (uint64_t written = 0; written < bytes; written += block.size()) {
    block.clear();
    generator.Append(std::min(kBlockBytes, bytes - written), block);
    if (std::fwrite(block.data(), 1, block.size(), stdout) != block.size() ||
        std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "writing standard output");
    }
  }
}

int Main(int argc, char** argv) {
  try {
    if (argc != 3 && argc != 4) throw std::invalid_argument("expected two or three arguments");
    const uint64_t bytes = ParseBytes(argv[2]);
    const uint64_t seed = argc == 4 ? ParseNumber(argv[3]) : kDefaultSeed;
    WriteRecords(*MakeGenerator(argv[1], seed), bytes);
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, kUsage, error.what(), KindNames().c_str());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spillway-generate: %s\n", error.what());
    return 1;
  }
}

}  // namespace
}  // namespace spillway::bench

int main(int argc, char** argv) { return spillway::bench::Main(argc, argv); }
