#include "record_sort.h"

#include <variant>

#include <spillway/key_fields.h>

#include "records/selection.h"

namespace spillway::jobs {
namespace {

struct SortField {
  std::variant<TextField, NumberField, TimeField> field;
  bool descending = false;

  void Append(Row row, ByteBuffer& key) const {
    std::visit(
        [&]<class Field>(Field column) {
          if constexpr (std::same_as<Field, NumberField>) {
            row[column].AppendKey(key, descending);
          } else {
            AppendKeyField(key, row[column], descending);
          }
        },
        field);
  }
};

// FIELD[:num][:desc]
SortField ParseSortField(RecordReader& reader, std::string_view name,
                         const KeyModifiers& defaults) {
  bool is_number = defaults.numeric;
  bool descending = defaults.reverse;
  while (!reader.Has(name) && name.contains(':')) {
    const std::string_view suffix = name.substr(name.rfind(':') + 1);
    if (suffix == "num" || suffix == "n") {
      is_number = true;
    } else if (suffix == "desc" || suffix == "asc") {
      descending = suffix == "desc";
    } else {
      break;
    }
    name.remove_suffix(suffix.size() + 1);
  }
  if (reader.IsTime(name) ||
      (!is_number && (reader.OrdersAsTime(name) || (name == "time" && !reader.Has(name))))) {
    return {reader.Time(name), descending};
  }
  if (is_number) return {reader.Number(name), descending};
  return {reader.Text(name), descending};
}

void RefuseLineFlags(const LineSortFlags& flags) {
  KeyModifiers others = flags.modifiers;
  others.numeric = others.reverse = false;
  if (!flags.keys.empty() || !flags.separators.empty() || flags.zero_terminated || flags.merge ||
      flags.only_checks() || others != KeyModifiers()) {
    ThrowUsage("records are sorted with --by, -n, -r and -u; the other flags are for plain lines");
  }
}

}  // namespace

Stats SortRecords(RecordCommand& command, const RecordSortFlags& flags,
                  const LineSortFlags& line_flags) {
  RefuseLineFlags(line_flags);
  RecordReader reader(command.input(), command.MainOptions());
  std::vector<SortField> fields;
  fields.reserve(flags.by.size());
  for (const std::string& name : flags.by) {
    fields.push_back(ParseSortField(reader, name, line_flags.modifiers));
  }
  if (fields.empty()) {
    if (!reader.has_time()) ThrowUsage("say what to sort the records by, with --by FIELDS");
    fields.push_back({reader.Time(), line_flags.modifiers.reverse});
  }
  const Selection selection(command, reader, flags.select);

  const auto job = Map<std::string_view, std::string_view>([&](const Rows& rows, auto& emit) {
    thread_local ByteBuffer key, line;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      key.Truncate(0);
      for (const SortField& field : fields) field.Append(rows[row], key);
      emit(key.view(), selection.Line(rows[row], line));
    }
  });
  if (!line_flags.unique) return command.Run(job, reader.batches(), selection.format());
  const auto keep_first = [](std::string_view key, auto& lines, auto& emit) {
    emit(key, *lines.begin());
  };
  return command.Run(job.Reduce(keep_first), reader.batches(), selection.format());
}

}  // namespace spillway::jobs
