// Time is cut into slots as long as the gap. Records in one slot are surely in one session, so the
// combiner folds them into a span, and the reducer has only to join neighbouring spans.
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "jobs.h"
#include "records/group_key.h"
#include "records/hot_keys.h"
#include "records/record_command.h"

namespace spillway::jobs {
namespace {

struct Span {
  Instant start = 0, end = 0;
  std::int64_t records = 0;
  SPILLWAY_FIELDS(start, end, records)
};

void Extend(Span& span, const Span& more) {
  span = {std::min(span.start, more.start), std::max(span.end, more.end),
          span.records + more.records};
}

// A difference of instants may not fit a signed number.
std::uint64_t Between(Instant earlier, Instant later) {
  return static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier);
}

struct SessionFormat {
  std::string header() const { return writer.header(); }

  void operator()(std::string_view group, const Span& session, ByteBuffer& out) const {
    OpenRow cells(writer, out);
    KeyFields fields(group);
    key.AddCells(fields, cells);
    cells.Add(session.start, zone);
    cells.Add(session.end, zone);
    const std::uint64_t nanos = Between(session.start, session.end);
    const Decimal seconds(static_cast<std::int64_t>(nanos / kNanosPerSecond));
    const auto fraction = static_cast<std::int64_t>(nanos % kNanosPerSecond);
    cells.Add(fraction == 0 ? seconds : seconds + Decimal(fraction, 9));
    cells.Add(Decimal(session.records));
    cells.Close();
  }

  const GroupKey& key;
  const TimeZone& zone;
  RowWriter writer;
};

Stats FindSessions(RecordCommand& command, std::span<const std::string> by, std::uint64_t gap) {
  RecordReader reader(command.input(), command.MainOptions());
  const GroupKey key(reader, by, GroupKey::Form::kClosed);
  const TimeField time = reader.RequiredTime();

  const auto map = [&](const Rows& rows, auto& emit) {
    const auto slotted = key.OfAll(rows, [&](Row row, ByteBuffer& bytes) {
      AppendKeyField(bytes, Between(kNoTime, row[time]) / std::max<std::uint64_t>(gap, 1));
    });
    for (std::size_t row = 0; row < rows.size(); ++row) {
      emit.Padded(slotted[row], Span{rows[row][time], rows[row][time], 1});
    }
  };
  const auto without_slot = [](std::string_view slotted) {
    return slotted.substr(0, slotted.size() - sizeof(std::uint64_t));
  };
  const auto reduce = [=](std::string_view slotted, auto& spans, auto& emit) {
    Span session;
    for (const Span span : spans) {
      if (session.records != 0 && Between(session.end, span.start) > gap) {
        emit(without_slot(slotted), std::exchange(session, {}));
      }
      session.records == 0 ? void(session = span) : Extend(session, span);
    }
    emit(without_slot(slotted), session);
  };

  std::vector<OutputColumn> columns = key.columns();
  columns.insert(columns.end(), {{"start"}, {"end"}, {"duration", true}, {"records", true}});
  Stats stats =
      command.Run(Map<std::string_view, Span>(map)
                      .Combine([](Span& span, const Span& more) { Extend(span, more); })
                      .GroupBy(without_slot)
                      .Reduce(reduce),
                  reader.batches(), SessionFormat{key, reader.zone(), command.WriteRows(columns)});
  return WithReadableHotKeys(std::move(stats), key);
}

}  // namespace

int SessionsMain(int argc, char** argv) {
  std::vector<std::string> by;
  std::string gap = "30m";
  const Program program{
      .name = "spillway sessions",
      .description =
          "Prints each session's key, start, end, duration in seconds and record count.\n"
          "Records go by their time, in whatever order the files and lines are.",
      .examples =
          "spillway sessions --format combined --by ip --gap 30m logs/\n"
          "spillway sessions --format jsonl --by user.id --time ts --gap 10s events.jsonl",
      .flags = {
          ListFlag("--by", "The fields that identify a visitor, such as ip", by),
          {"--gap", "A longer silence starts a new session (default 30m)", &gap, "DURATION"}}};
  return RecordMain(program, argc, argv, [&](RecordCommand& command) {
    return FindSessions(command, by, static_cast<std::uint64_t>(ParseDuration(gap)));
  });
}

}  // namespace spillway::jobs
