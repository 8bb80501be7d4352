#include "shuffle.h"

#include <array>
#include <cstring>
#include <cwchar>
#include <locale>

#include <fmt/core.h>

#include "java_classes.h"

namespace spillway::jobs::streaming {
namespace {

using KeySize = std::uint32_t;

std::uint32_t HashBytes(std::uint32_t hash, std::string_view bytes) {
  for (const char byte : bytes)
    hash = 31 * hash + static_cast<std::uint32_t>(int{static_cast<signed char>(byte)});
  return hash;
}

// Java's String.hashCode(), which is over UTF-16.
std::uint32_t HashString(std::string_view text) {
  using Converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  static const auto& converter = std::use_facet<Converter>(std::locale::classic());
  std::uint32_t hash = 0;
  const auto* at = reinterpret_cast<const char8_t*>(text.data());
  for (const char8_t* const end = at + text.size(); at != end;) {
    std::array<char16_t, 64> units{};
    char16_t* units_end = nullptr;
    std::mbstate_t state{};
    converter.in(state, at, end, at, units.begin(), units.end(), units_end);
    if (units_end == units.begin()) {
      *units_end++ = u'\uFFFD';
      ++at;
    }
    for (const char16_t unit : std::span(units.begin(), units_end)) hash = 31 * hash + unit;
  }
  return hash;
}

}  // namespace

Shuffle::Shuffle(const HadoopFlags& flags, const JobConf& conf) {
  const std::string separator = conf.Text("mapreduce.map.output.key.field.separator", "\t");
  const std::string& partitioner = flags.partitioner;
  if (IsClass(partitioner, "KeyFieldBasedPartitioner")) {
    const std::int64_t fields = conf.Whole("num.key.fields.for.partition", 0, 0);
    partitioner_.emplace(fields != 0 ? fmt::format("-k1,{}", fields)
                                     : conf.Text("mapreduce.partition.keypartitioner.options"),
                         separator);
  } else if (!partitioner.empty() && !IsClass(partitioner, "HashPartitioner")) {
    RefuseClass("partitioner", partitioner);
  }

  const std::string comparator = conf.Word("mapreduce.job.output.key.comparator.class");
  if (IsClass(comparator, "KeyFieldBasedComparator")) {
    comparator_.emplace(conf.Text("mapreduce.partition.keycomparator.options"), separator);
    if (comparator_->specs().empty()) comparator_.reset();
  } else if (!comparator.empty() && !IsClass(comparator, "Text$Comparator")) {
    RefuseClass("comparator", comparator);
  }
  const std::string grouping = conf.Word("mapreduce.job.output.group.comparator.class", comparator);
  if (grouping != comparator)
    ThrowUsage(fmt::format("keys are grouped as they are sorted, so not by {}", grouping));
}

void Shuffle::EmitWithSortKey(TextPair record, TextEmitter& emit) const {
  thread_local ByteBuffer bytes;
  bytes.Truncate(0);
  if (comparator_) comparator_->AppendSortKey(record.first, bytes);
  const std::size_t sort_key_bytes = bytes.size();
  const auto key_bytes = static_cast<KeySize>(record.first.size());
  bytes.Append({reinterpret_cast<const char*>(&key_bytes), sizeof key_bytes});
  bytes.Append(record.first);
  bytes.Append(record.second);
  emit.Padded(bytes.view().substr(0, sort_key_bytes), bytes.view().substr(sort_key_bytes));
}

TextPair Shuffle::Unpacked(std::string_view value) {
  KeySize key_bytes = 0;
  std::memcpy(&key_bytes, value.data(), sizeof key_bytes);
  return {value.substr(sizeof key_bytes, key_bytes), value.substr(sizeof key_bytes + key_bytes)};
}

int Shuffle::Partition(std::string_view key, int count) const {
  std::uint32_t hash = 0;
  if (!partitioner_) {
    hash = HashBytes(1, key);
  } else if (partitioner_->specs().empty()) {
    hash = HashString(key);
  } else {
    for (const KeyDefinition& spec : partitioner_->specs())
      hash = HashBytes(hash, partitioner_->Find(key, spec).value_or(""));
  }
  return static_cast<int>(hash & 0x7FFFFFFF) % count;
}

}  // namespace spillway::jobs::streaming
