// Reduces one key with 4 GiB of values, for bench/check-limits.
#include <array>
#include <cstdint>
#include <ranges>
#include <stdexcept>

#include <spillway/spillway.h>

namespace {

using Value = std::array<std::uint64_t, 8>;
constexpr std::uint64_t kValueCount = (std::uint64_t{4} << 30) / sizeof(Value);

Value ValueAt(std::uint64_t index) { return {index, ~index, 1, 2, 3, 4, 5, index * index}; }

spillway::Stats CountValues(const spillway::Command& command) {
  const auto count_in_order = [](int key, auto& values, auto& emit) {
    std::uint64_t count = 0;
    for (const Value& value : values) {
      if (value != ValueAt(count++)) throw std::logic_error("a value is wrong or out of order");
    }
    if (count != kValueCount) throw std::logic_error("values are missing");
    emit(key, count);
  };
  const auto job = spillway::Map<int, Value>([](std::uint64_t index, auto& emit) {
                     emit(0, ValueAt(index));
                   }).Reduce<int, std::uint64_t>(count_in_order);
  return spillway::Run(job, std::views::iota(std::uint64_t{0}, kValueCount), command.TextOutput(),
                       command.options);
}

}  // namespace

int main(int argc, char** argv) {
  return spillway::Main(
      {.description = "Reduces one key with 4 GiB of values.", .reads_input = false}, argc, argv,
      CountValues);
}
