#include "file_lookup.h"

#include <array>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "packed_cells.h"
#include "record_flags.h"

namespace spillway::jobs {

LookupSpec LookupSpec::Parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::string_view keys = text.substr(colon + 1);
  const std::size_t equals = keys.find('=');
  LookupSpec spec{{std::string(text.substr(0, colon))},
                  std::string(keys.substr(0, equals)),
                  std::string(keys.substr(equals + 1))};
  if (colon == text.npos || colon == 0 || spec.input_key.empty() || spec.file_key.empty()) {
    ThrowUsage(fmt::format("--lookup takes FILE:KEY or FILE:KEY=KEY, not \"{}\"", text));
  }
  return spec;
}

FileLookup::FileLookup(const LookupSpec& spec, const RecordOptions& options)
    : spec_(spec), reader_(spec.files, options) {
  if (!reader_.Has(spec_.file_key) && reader_.Has(spec_.input_key)) {
    std::swap(spec_.input_key, spec_.file_key);
  }
  reader_.Text(spec_.file_key);
}

std::vector<std::string> FileLookup::Names() const {
  std::vector<std::string> names = reader_.Names();
  std::erase(names, spec_.file_key);
  return names;
}

std::size_t FileLookup::Use(std::string_view name) {
  cells_.push_back(reader_.Text(name));
  return cells_.size() - 1;
}

std::uint64_t FileLookup::Load(const Options& options, std::uint64_t max_bytes) {
  if (cells_.empty()) return 0;
  const GroupKey key(reader_, {&spec_.file_key, 1}, GroupKey::Form::kText);
  const std::string& path = spec_.files.paths[0];
  if (!table_.Load({reader_, key, cells_}, options, max_bytes)) {
    throw Error(ErrorCode::kLimit,
                path + " does not fit in half of the memory budget; raise --memory, or use join");
  }
  if (const RowTable::Entry* const entry = table_.FindConflict()) {
    throw Error(ErrorCode::kBadInput,
                fmt::format("{} has different rows for the key \"{}\"; join gives every pair", path,
                            entry->key().substr(0, 200)));
  }
  return table_.bytes();
}

void FileLookup::Find(std::span<const std::string_view> keys, std::size_t field,
                      std::span<std::string_view> values) const {
  std::array<const RowTable::Entry*, RowColumns::kMaxRows> found;
  table_.Find(keys, found);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    values[row] = {};
    if (found[row] == nullptr) continue;
    std::string_view cells = found[row]->cells();
    for (std::size_t cell = 0; cell <= field; ++cell) values[row] = TakeCell(cells);
  }
}

}  // namespace spillway::jobs
