#include "conversions.h"

#include <utility>

#include "decimal_mark.h"
#include "long_number.h"
#include "number_scan.h"
#include "text_tools.h"
#include "time_sequence.h"

namespace spillway::records {
namespace {

using detail::NumberKind;

static_assert(kMaxRows <= detail::kMaxScannedNumbers);

bool IsNull(std::string_view text) { return text.empty() || text == "-"; }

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
    // Each kind is read from all rows that are left, so a mix of kinds costs no misprediction.
    PerRow<std::uint16_t> left;
    std::span<const std::uint16_t> rows = batch.live();
    for (const NumberKind kind : {NumberKind::kShortWhole, NumberKind::kPlain}) {
      // It takes in the kinds before it, so one that the first row is not of can be left out.
      detail::NumberWords words;
      if (rows.empty() || !detail::ScanNumbers(kind, texts, rows.first(1), words)) continue;
      const bool are_all_read = detail::ScanNumbers(kind, texts, rows, words);
      for (std::size_t index = 0; index < rows.size(); ++index) {
        numbers[rows[index]] = Decimal::FromWords(words[index], 0);
      }
      if (are_all_read) return;
      std::size_t count = 0;
      for (std::size_t index = 0; index < rows.size(); ++index) {
        left[count] = rows[index];
        count += words[index] == detail::kUnreadWord ? 1 : 0;
      }
      rows = std::span(left).first(count);
    }
    for (const std::size_t row : rows) {
      if (ParseLongNumber(texts[row], numbers[row])) continue;
      const std::optional<Decimal> number =
          IsNull(Trimmed(texts[row])) ? Decimal() : Decimal::Parse(texts[row]);
      if (!number) batch.Reject(row, NumberComplaint(name, texts[row]));
      numbers[row] = number.value_or(Decimal());
    }
  };
}

Stage ReadTimes(std::string name, TextField from, TimeField to, TimeParser parser) {
  return [name = std::move(name), from, to, parser = std::move(parser)](Batch& batch) {
    TimeSequence times(parser, batch.file->modified_seconds);
    const std::string_view* const texts = batch[from];
    Instant* const instants = batch[to];
    for (const std::size_t row : batch.live()) {
      const std::string_view text = texts[row];
      const Instant time = instants[row] = times.Read(text);
      if (time == kNoTime && !IsNull(Trimmed(text))) {
        batch.Reject(row, fmt::format("{}: {}", name, parser.Complaint(text)));
      }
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
    const Instant* const times = batch[from];
    Instant* const starts = batch[to];
    for (const std::size_t row : batch.live()) starts[row] = buckets.Start(times[row]);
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
