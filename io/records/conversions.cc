#include "conversions.h"

#include <utility>

#include "decimal_mark.h"
#include "short_number.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

bool IsNull(std::string_view text) { return text.empty() || text == "-"; }

// For padded times, which tend to differ at their ends.
bool AreSame(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || a.size() < 8) return a == b;
  return detail::Load<std::uint64_t>(a.end() - 8) == detail::Load<std::uint64_t>(b.end() - 8) &&
         detail::CommonPrefix(a, b) == a.size();
}

std::string NumberComplaint(std::string_view name, std::string_view text) {
  std::string_view fault = "is not a number";
  if (Decimal::LooksLikeOne(text)) {
    fault = "has more than 35 digits or 99 decimal places";
  } else if (IsGroupedNumber(text)) {
    fault = "is not a plain number; give --decimal point or --decimal comma";
  } else if (static const TimeParser times(TimeZone(), ""); times.Parse(text, 0) != kNoTime) {
    fault = "is not a number; --min, --max and --where take times from the field that --time names";
  }
  return fmt::format("{}: {} {}", name, Excerpt(text), fault);
}

}  // namespace

Stage ReadNumbers(std::string name, TextField from, NumberField to) {
  return [name = std::move(name), from, to](Batch& batch) {
    const std::string_view* const texts = batch[from];
    Decimal* const numbers = batch[to];
    // Each kind is read from all rows that are left, so a mix of kinds costs no misprediction. It
    // takes in the kinds before it, so one that the first row is not of can be left out.
    PerRow<std::uint16_t> left;
    const auto read = [&](std::span<const std::uint16_t> rows,
                          auto parse) -> std::span<const std::uint16_t> {
      if (rows.empty() || !parse(texts[rows[0]], numbers[rows[0]])) return rows;
      std::size_t count = 0;
      for (const std::uint16_t row : rows) {
        left[count] = row;
        count += parse(texts[row], numbers[row]) ? 0 : 1;
      }
      return std::span(left).first(count);
    };
    auto rows =
        read(batch.live(), [](auto text, auto& number) { return ParseShortNumber(text, number); });
    rows = read(rows, [](auto text, auto& number) { return ParseLongNumber(text, number); });
    rows = read(rows, [](auto text, auto& number) { return ParseMediumNumber(text, number); });
    for (const std::size_t row : rows) {
      if (ParsePlainNumber(texts[row], numbers[row])) continue;
      const std::optional<Decimal> number =
          IsNull(Trimmed(texts[row])) ? Decimal() : Decimal::Parse(texts[row]);
      if (!number) batch.Reject(row, NumberComplaint(name, texts[row]));
      numbers[row] = number.value_or(Decimal());
    }
  };
}

Stage ReadTimes(std::string name, TextField from, TimeField to, TimeParser parser) {
  return [name = std::move(name), from, to, parser = std::move(parser)](Batch& batch) {
    // A busy log has many lines in each second.
    std::string_view known;
    Instant time = kNoTime;
    for (const std::size_t row : batch.live()) {
      const std::string_view text = batch[from][row];
      if (!AreSame(text, known)) time = parser.Parse(text, batch.file->modified_seconds);
      known = text;
      if (time == kNoTime && !IsNull(Trimmed(text))) {
        batch.Reject(row, fmt::format("{}: {}", name, parser.Complaint(text)));
      }
      batch[to][row] = time;
    }
  };
}

Stage RequireTimes(std::string name, TimeField times) {
  return [name = std::move(name), times](Batch& batch) {
    for (const std::size_t row : batch.live()) {
      if (batch[times][row] == kNoTime) batch.Reject(row, name + " is missing");
    }
  };
}

Stage BucketTimes(TimeField from, TimeField to, TimeBuckets buckets) {
  return [from, to, buckets = std::move(buckets)](Batch& batch) mutable {
    for (const std::size_t row : batch.live()) batch[to][row] = buckets.Start(batch[from][row]);
  };
}

Stage WriteTimes(TimeField from, TextField to, TimeZone zone) {
  return [from, to, zone = std::move(zone)](Batch& batch) {
    ByteBuffer buffer;
    Instant known = kNoTime;
    std::string_view text;
    for (const std::size_t row : batch.live()) {
      if (std::exchange(known, batch[from][row]) != batch[from][row]) {
        buffer.Truncate(0);
        zone.AppendText(buffer, known);
        text = batch.Store(buffer.view());
      }
      batch[to][row] = text;
    }
  };
}

Stage CopyLines(TextField to) {
  return [to](Batch& batch) {
    for (const std::size_t row : batch.live()) batch[to][row] = batch.line(row);
  };
}

Stage CopyFileName(TextField to) {
  return
      [to](Batch& batch) { std::fill_n(batch[to], batch.size(), batch.Store(batch.file->name)); };
}

Stage LookUp(TextField keys, TextField to, std::shared_ptr<const Lookup> lookup,
             std::size_t field) {
  return [keys, to, lookup = std::move(lookup), field](Batch& batch) {
    const std::span<const std::uint16_t> live = batch.live();
    PerRow<std::string_view> wanted, found;
    for (std::size_t index = 0; index < live.size(); ++index)
      wanted[index] = batch[keys][live[index]];
    lookup->Find(std::span(wanted).first(live.size()), field, std::span(found).first(live.size()));
    for (std::size_t index = 0; index < live.size(); ++index) {
      batch[to][live[index]] = batch.Store(found[index]);
    }
  };
}

}  // namespace spillway::records
