// Each block is checked on its own, and passes on only its first line, the last that is in order,
// and the one after that. These few lines hold the same first disorder as the whole input.
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/spillway.h>

#include "line_order.h"
#include "line_sort.h"

namespace spillway::jobs {
namespace {

class OrderChecker {
 public:
  OrderChecker(const LineOrder& order, bool strict) : order_(order), strict_(strict) {}

  // Whether `line` may follow the one before, which must still be in place.
  bool Accepts(std::string_view line) {
    // The buffers take turns, as the previous key may lie in one.
    const std::string_view key = order_.SortKey(line, buffers_[++turn_ % 2]);
    const std::optional<std::string_view> previous = std::exchange(previous_key_, key);
    return !previous || (strict_ ? *previous < key : *previous <= key);
  }

 private:
  const LineOrder& order_;
  bool strict_;
  ByteBuffer buffers_[2];
  unsigned turn_ = 0;
  std::optional<std::string_view> previous_key_;
};

struct Landmark {
  std::string_view file;
  std::uint64_t offset = 0;
  std::uint64_t lines = 0;  // Since the previous landmark, with this one.
  std::string_view line;
  SPILLWAY_FIELDS(file, offset, lines, line)

  std::uint64_t input_records() const { return lines; }
};

struct LandmarkFormat {
  using Record = Landmark;

  DelimitedFormat lines;
  const LineOrder& order;
  bool strict;

  FramingPtr framing() const { return lines.framing(); }

  void Parse(const Block& block, auto&& map) const {
    OrderChecker checker(order, strict);
    Landmark latest;
    const auto pass_on = [&] {
      if (latest.lines != 0) map(latest, latest.offset);
      latest.lines = 0;
    };
    bool is_first = true;
    bool is_sorted = true;
    lines.Parse(block, [&](std::string_view line, std::uint64_t offset) {
      if (!is_sorted) return;
      is_sorted = checker.Accepts(line);
      if (!is_sorted) pass_on();
      latest = {block.file, offset, latest.lines + 1, line};
      if (std::exchange(is_first, false)) pass_on();
    });
    pass_on();
  }
};

}  // namespace

Stats CheckLines(const LineSortFlags& flags, const Command& command, bool& is_sorted) {
  if (flags.check && flags.check_quietly) {
    throw Error(ErrorCode::kUsage, "-c cannot be combined with -C");
  }
  if (command.input.paths.size() > 1) {
    throw Error(ErrorCode::kUsage, "a check takes one input: a file, a directory or a glob");
  }
  const LineOrder order(flags);
  OrderChecker checker(order, flags.unique);
  const LandmarkFormat format{{std::string(1, flags.terminator())}, order, flags.unique};

  std::string lines[2];  // The current one and the one before.
  std::uint64_t landmarks = 0;
  std::uint64_t line_number = 0;
  std::optional<std::string> disorder;
  const auto check = [&](Nothing, const Landmark& landmark) {
    line_number = (landmark.offset == 0 ? 0 : line_number) + landmark.lines;
    if (checker.Accepts(lines[++landmarks % 2] = landmark.line)) return;
    disorder = std::string(landmark.file) + ':' + std::to_string(line_number) +
               ": disorder: " + std::string(landmark.line);
    throw std::runtime_error("the rest of the input need not be read");
  };
  const auto job = Map<Nothing, Landmark>([](const Landmark& landmark, auto& emit) {
                     emit(Nothing(), landmark);
                   }).MapOnly();
  try {
    return Run(job, Read(command.input, format), Callback(check), command.options);
  } catch (const Error&) {
    if (!disorder) throw;
  }
  is_sorted = false;
  if (flags.check) command.warn(*disorder);
  return {};
}

}  // namespace spillway::jobs
