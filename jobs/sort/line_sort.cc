#include "line_sort.h"

#include <spillway/spillway.h>

#include "keyed_lines.h"
#include "line_order.h"

namespace spillway::jobs {
namespace {

// Runs jobs from the command's lines to its output.
class LineRunner {
 public:
  LineRunner(const Command& command, char terminator)
      : command_(command), terminator_(terminator) {}

  DelimitedFormat lines() const { return {std::string(1, terminator_)}; }

  // `append_line(key, value, out)` writes a line without its terminator.
  template <class J, class Format, class AppendLine>
  Stats operator()(const J& job, Format input_format, AppendLine append_line) const {
    const auto format = [append_line, terminator = terminator_](const auto& key, const auto& value,
                                                                ByteBuffer& out) {
      append_line(key, value, out);
      out.Append(terminator);
    };
    return Run(job, Read(command_.input, std::move(input_format)), Formatted(command_.sink, format),
               command_.options);
  }

 private:
  const Command& command_;
  char terminator_;
};

template <class Key>
Stats SortWholeLines(const LineRunner& run, bool unique) {
  const auto job = Map<Key>([](std::string_view line, auto& emit) { emit(line); });
  const auto append = [](const Key& line, Nothing, ByteBuffer& out) { AppendText(out, line); };
  return unique ? run(job.Combine([](Nothing&, Nothing) {}), run.lines(), append)
                : run(job, run.lines(), append);
}

// The line is the last part of its own sort key, so it travels only once.
Stats SortByKeysThenLine(const LineRunner& run, const LineOrder& order) {
  const auto job = Map<std::string_view>([](const KeyedLines& batch, auto& emit) {
    for (const std::string_view key : batch.sort_keys) emit.Padded(key, Nothing());
  });
  return run(job, KeyedLineFormat{run.lines(), order},
             [&](std::string_view key, Nothing, ByteBuffer& out) { order.AppendLineOf(key, out); });
}

// The engine keeps the values of a key in input order.
Stats SortStably(const LineRunner& run, const LineOrder& order, bool unique) {
  const auto job = Map<std::string_view, std::string_view>([](const KeyedLines& batch, auto& emit) {
    for (std::size_t index = 0; index < batch.lines.size(); ++index) {
      emit.Padded(batch.sort_keys[index], batch.lines[index]);
    }
  });
  const KeyedLineFormat format{run.lines(), order};
  const auto keep_first = [](std::string_view, auto& lines, auto& emit) {
    emit(Nothing(), *lines.begin());
  };
  const auto append = [](auto, std::string_view line, ByteBuffer& out) { out.Append(line); };
  return unique ? run(job.Reduce<Nothing>(keep_first), format, append) : run(job, format, append);
}

}  // namespace

std::vector<Flag> ListFlags(LineSortFlags& flags) {
  KeyModifiers& modifiers = flags.modifiers;
  return {
      {"-k,--key", "Sort by F[.C][bdfinr][,F[.C][bdfinr]]: from one field and character to another",
       &flags.keys, "KEYDEF"},
      {"-t,--field-separator", "Fields end at this byte, not where blanks begin", &flags.separators,
       "CHAR"},
      {"-n,--numeric-sort", "Compare decimal numbers", &modifiers.numeric},
      {"-r,--reverse", "Sort in descending order", &modifiers.reverse},
      {"-b,--ignore-leading-blanks", "Pass over the blanks before a key", &modifiers.skip_blanks},
      {"-f,--ignore-case", "Compare a to z as A to Z", &modifiers.fold_case},
      {"-d,--dictionary-order", "Compare only blanks, letters and digits", &modifiers.dictionary},
      {"-i,--ignore-nonprinting", "Compare only printable ASCII", &modifiers.printable},
      {"-s,--stable", "Keep lines with equal keys in input order", &flags.stable},
      {"-u,--unique", "Print only the first of the lines with equal keys", &flags.unique},
      {"-z,--zero-terminated", "Lines end with NUL, not LF", &flags.zero_terminated},
      {"-m,--merge", "Merge sorted inputs; any that are not get sorted", &flags.merge},
      {"-c,--check", "Only check the order; name the first line out of it and exit with 1",
       &flags.check},
      {"-C", "The same, without a message", &flags.check_quietly},
  };
}

// Sorted inputs merge to what they sort to, ties included, so -m needs nothing of its own.
Stats SortLines(const LineSortFlags& flags, const Command& command) {
  const LineOrder order(flags);
  const LineRunner run(command, flags.terminator());
  if (!order.has_keys()) {
    return flags.modifiers.reverse ? SortWholeLines<Descending<std::string_view>>(run, flags.unique)
                                   : SortWholeLines<std::string_view>(run, flags.unique);
  }
  return order.ends_with_line() ? SortByKeysThenLine(run, order)
                                : SortStably(run, order, flags.unique);
}

}  // namespace spillway::jobs
