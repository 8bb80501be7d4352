#include "counters.h"

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>

#include "message.h"

namespace spillway::detail {
namespace {

using Field = std::uint64_t Counters::*;

constexpr auto kHadoopCounters = std::to_array<std::pair<Field, std::string_view>>({
    {&Counters::map_input_records, "MAP_INPUT_RECORDS"},
    {&Counters::map_output_records, "MAP_OUTPUT_RECORDS"},
    {&Counters::map_output_bytes, "MAP_OUTPUT_BYTES"},
    {&Counters::map_output_materialized_bytes, "MAP_OUTPUT_MATERIALIZED_BYTES"},
    {&Counters::map_skipped_records, "MAP_SKIPPED_RECORDS"},
    {&Counters::combine_input_records, "COMBINE_INPUT_RECORDS"},
    {&Counters::combine_output_records, "COMBINE_OUTPUT_RECORDS"},
    {&Counters::reduce_input_groups, "REDUCE_INPUT_GROUPS"},
    {&Counters::reduce_input_records, "REDUCE_INPUT_RECORDS"},
    {&Counters::reduce_output_records, "REDUCE_OUTPUT_RECORDS"},
    {&Counters::spilled_records, "SPILLED_RECORDS"},
    {&Counters::bytes_read, "BYTES_READ"},
    {&Counters::bytes_written, "BYTES_WRITTEN"},
    {&Counters::launched_maps, "TOTAL_LAUNCHED_MAPS"},
    {&Counters::failed_maps, "NUM_FAILED_MAPS"},
    {&Counters::launched_reduces, "TOTAL_LAUNCHED_REDUCES"},
    {&Counters::failed_reduces, "NUM_FAILED_REDUCES"},
});

constexpr auto kStatsFields = std::to_array<std::pair<Field, std::uint64_t Stats::*>>({
    {&Counters::runs, &Stats::runs},
    {&Counters::spills, &Stats::spills},
    {&Counters::spilled_bytes, &Stats::spilled_bytes},
    {&Counters::merge_passes, &Stats::merge_passes},
});

using ExportedCounters = std::pair<std::vector<std::uint64_t>, decltype(Counters::user)>;

}  // namespace

std::int64_t& Counters::User(const std::string& name) {
  if (user.size() == kMaxUserCounters && !user.contains(name)) {
    throw Error(ErrorCode::kLimit,
                fmt::format("counter {} is past the limit of {} counters", name, kMaxUserCounters));
  }
  return user[name];
}

void Counters::Add(const Counters& other) {
  for (const auto& [field, name] : kHadoopCounters) this->*field += other.*field;
  for (const auto& [field, target] : kStatsFields) this->*field += other.*field;
  for (const auto& [name, value] : other.user) User(name) += value;
}

void Counters::CopyTo(Stats& stats) const {
  stats.counters = user;
  for (const auto& [field, name] : kHadoopCounters) {
    stats.counters.emplace(name, static_cast<std::int64_t>(this->*field));
  }
  for (const auto& [field, target] : kStatsFields) stats.*target = this->*field;
}

std::string Counters::Export() const {
  ExportedCounters exported({}, user);
  for (const auto& [field, name] : kHadoopCounters) exported.first.push_back(this->*field);
  for (const auto& [field, target] : kStatsFields) exported.first.push_back(this->*field);
  return EncodeMessage(exported);
}

Counters Counters::Import(std::string_view exported) {
  auto [numbers, own] = DecodeMessage<ExportedCounters>(exported);
  Counters counters{.user = std::move(own)};
  auto number = numbers.begin();
  for (const auto& [field, name] : kHadoopCounters) counters.*field = *number++;
  for (const auto& [field, target] : kStatsFields) counters.*field = *number++;
  return counters;
}

}  // namespace spillway::detail
