// A job whose input is a range of numbers, and whose mapper keeps state.
#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>

#include "examples.h"
#include "tera_rows.h"

namespace spillway::jobs {
namespace {

// The benchmark's random numbers follow x -> multiplier * x + increment, from 0.
struct Step {
  Uint128 multiplier = Uint128{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645;
  Uint128 increment = Uint128{0x4a696d4772617952} << 64 | 0x4950202020202001;

  Uint128 operator()(Uint128 x) const { return multiplier * x + increment; }
  Step Twice() const { return {multiplier * multiplier, (*this)(increment)}; }
};

Uint128 RandomAfter(std::uint64_t steps) {
  Uint128 x = 0;
  for (Step step; steps != 0; steps /= 2, step = step.Twice()) {
    if (steps % 2 != 0) x = step(x);
  }
  return x;
}

char HexDigit(Uint128 number, int place) { return "0123456789ABCDEF"[(number >> 4 * place) & 15]; }

std::array<char, kRowBytes> MakeRow(std::uint64_t number, Uint128 random) {
  std::array<char, kRowBytes> row;
  char* to = row.data();
  for (std::size_t i = 0; i < kRowKeyBytes; ++i) *to++ = static_cast<char>(random >> (120 - 8 * i));
  to = std::copy_n("\x00\x11", 2, to);
  for (int place = 31; place >= 0; --place) *to++ = HexDigit(number, place);
  to = std::copy_n("\x88\x99\xAA\xBB", 4, to);
  for (int place = 11; place >= 0; --place) to = std::fill_n(to, 4, HexDigit(random, place));
  std::copy_n("\xCC\xDD\xEE\xFF", 4, to);
  return row;
}

class RowMaker {
 public:
  void operator()(std::uint64_t number, Emitter<std::string_view, std::string_view>& emit) {
    // Each task has its own copy, which jumps to the task's first row.
    if (number != next_number_) random_ = RandomAfter(number);
    next_number_ = number + 1;
    random_ = Step()(random_);
    EmitRow({MakeRow(number, random_).data(), kRowBytes}, emit);
  }

 private:
  std::uint64_t next_number_ = 0;
  Uint128 random_ = 0;
};

}  // namespace

int TeraGenMain(int argc, char** argv) {
  // An 8-byte number becomes a 100-byte row, and a task's rows wait in memory for their turn.
  constexpr std::uint64_t kRowsPerSplit = 16'384;
  std::uint64_t rows = 0;
  const Program program{
      .name = "spillway example teragen",
      .description = "Writes the binary 100-byte rows of the TeraSort benchmark.",
      .examples = "spillway example teragen --rows 10000000 -o rows.bin",
      .flags = {{.names = "--rows", .help = "Write this many", .value = &rows, .required = true}},
      .defaults = {.split_bytes = kRowsPerSplit * sizeof(rows)},
      .reads_input = false};
  return Main(program, argc, argv, [&](const Command& command) {
    return Run(Map<std::string_view, std::string_view>(RowMaker()).MapOnly(),
               std::views::iota(std::uint64_t{0}, rows), WriteRows(command), command.options);
  });
}

}  // namespace spillway::jobs
