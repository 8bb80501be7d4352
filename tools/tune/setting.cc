#include "setting.h"

#include <algorithm>
#include <cstddef>

#include <fmt/core.h>

#include "pages.h"
#include "program/job_flags.h"
#include "program/names.h"
#include "session.h"

namespace spillway::tune {
namespace {

constexpr auto kFlags = std::to_array<std::string_view>(
    {"--sort-mb", "--spill-percent", "--sort-factor", "--threads", "--reducers", "--split-size",
     "--spill-codec", "--combiner", "--spill"});

Value NumberValue(double number) { return {number, fmt::format("{}", number)}; }

Value SizeValue(std::uint64_t bytes) {
  constexpr std::array kUnits = {"", "K", "M", "G", "T"};
  std::uint64_t amount = bytes;
  std::size_t unit = 0;
  for (; amount != 0 && amount % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return {static_cast<double>(bytes), fmt::format("{}{}", amount, kUnits[unit])};
}

template <class Enum>
Value ChoiceValue(Enum choice) {
  return {static_cast<double>(choice), std::string(detail::NameOf(choice))};
}

}  // namespace

std::string_view FlagOf(Knob knob) { return kFlags[static_cast<std::size_t>(knob)]; }

std::string ColumnOf(Knob knob) {
  std::string name(FlagOf(knob).substr(2));
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string_view HadoopKeyOf(Knob knob) { return detail::JobFlagNamed(FlagOf(knob)).hadoop_key; }

bool TakesNumbers(Knob knob) { return knob < Knob::kSplitSize; }

Value ParseValue(Knob knob, std::string_view text) {
  const detail::FlagValue given(FlagOf(knob), text);
  Command command;
  detail::JobFlagNamed(FlagOf(knob)).set(command, given);
  const detail::Session checks_ranges(command.options);
  Value value = ValueIn(command.options, knob);
  // A fraction of a mebibyte does not come back from whole bytes as it was written.
  if (knob == Knob::kSortMb) value.text = NumberValue(given.Positive()).text;
  return value;
}

Value ValueIn(const Options& options, Knob knob) {
  switch (knob) {
    case Knob::kSortMb: {
      const auto bytes = static_cast<double>(options.ring_bytes);
      return {bytes, fmt::format("{:.4g}", bytes / detail::kMiB)};
    }
    case Knob::kSpillPercent:
      return NumberValue(options.spill_percent);
    case Knob::kSortFactor:
      return NumberValue(options.sort_factor);
    case Knob::kThreads:
      return NumberValue(options.threads);
    case Knob::kReducers:
      return NumberValue(options.reducers);
    case Knob::kSplitSize:
      return SizeValue(options.split_bytes);
    case Knob::kSpillCodec:
      return ChoiceValue(options.spill_codec);
    case Knob::kCombiner:
      return options.combines_in_map ? Value{0, "on"} : Value{1, "off"};
    case Knob::kSpill:
      break;
  }
  return ChoiceValue(options.spill);
}

std::string FlagsFor(const Setting& setting) {
  std::string flags;
  for (const auto& [knob, value] : setting) {
    flags += fmt::format("{}{} {}", flags.empty() ? "" : " ", FlagOf(knob), value.text);
  }
  return flags;
}

Setting Without(Setting setting, Knob knob) {
  setting.erase(knob);
  return setting;
}

}  // namespace spillway::tune
