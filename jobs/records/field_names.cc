#include "field_names.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include <spillway/records.h>
#include <spillway/run.h>

#include "record_flags.h"

namespace spillway::jobs {
namespace {

constexpr std::size_t kMaxNames = 10'000;

// The file, the offset and the place within the record.
using Appearance = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>;

struct NameMapper {
  void operator()(Row row, Emitter<std::string_view, Appearance>& emit) {
    std::string_view names = row[field];
    if (names == previous) return;
    previous = names;
    for (std::uint32_t place = 0; !names.empty(); ++place) {
      const std::string_view name = names.substr(0, names.find('\0'));
      emit(name, {row.file_number(), row.offset(), place});
      names.remove_prefix(name.size() + 1);
    }
  }

  TextField field;
  std::string previous = {};
};

}  // namespace

std::vector<std::string> ListFieldNames(const Files& files, std::string format,
                                        std::string record_start, Options options) {
  Files input = files;

  // The job proper reports what is damaged or rejected.
  if (input.on_damaged) input.on_damaged = [](const auto&) {};
  RecordReader reader(input, {.format = std::move(format),
                              .record_start = std::move(record_start),
                              .on_read = [](const RecordCounts&) {}});
  const auto job =
      Map<std::string_view, Appearance>(NameMapper{reader.Text("_fields")})
          .Combine([](const Appearance& a, const Appearance& b) { return std::min(a, b); });
  std::vector<std::pair<Appearance, std::string>> found;
  const auto keep = [&](std::string_view name, Appearance first) {
    if (found.size() == kMaxNames)
      ThrowUsage("the input has over 10,000 fields; choose with --select");
    found.emplace_back(first, name);
  };
  options.reducers = 1;
  Run(job, reader.rows(), Callback(keep), options);

  std::ranges::sort(found);
  std::vector<std::string> names;
  names.reserve(found.size());
  for (auto& [first, name] : found) names.push_back(std::move(name));
  return names;
}

}  // namespace spillway::jobs
