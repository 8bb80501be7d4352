// Reads logs, CSV and JSON lines as records with named fields. Link spillway::records.
//
//   RecordReader log("logs/", {.format = "combined", .where = {"status>=500"}});
//   const TextField path = log.Text("path");
//   auto job = Map<std::string_view, int>([=](Row row, auto& emit) { emit(row[path], 1); });
//   Collect(job.Combine(std::plus{}), log.rows());
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/files.h>
#include <spillway/framing.h>
#include <spillway/inputs.h>
#include <spillway/rows.h>
#include <spillway/sink.h>

namespace spillway {

// Fields that are found by the value of another, as in a map-side join.
class Lookup {
 public:
  virtual ~Lookup() = default;

  virtual std::vector<std::string> Names() const = 0;
  // Returns the field's number. All calls come before the first Find.
  virtual std::size_t Use(std::string_view name) = 0;
  // Sets each value, which is empty where there is none. Any threads may call this at once.
  virtual void Find(std::span<const std::string_view> keys, std::size_t field,
                    std::span<std::string_view> values) const = 0;
};

// What became of the records: read = used + filtered + blank + rejected.
struct RecordCounts {
  static constexpr std::size_t kShownRejects = 5;

  std::uint64_t used = 0;
  std::uint64_t filtered = 0;
  std::uint64_t blank = 0;
  std::uint64_t rejected = 0;
  // The first few in input order, as "file:line: reason", safe to print.
  std::vector<std::string> first_rejects = {};

  std::uint64_t read() const { return used + filtered + blank + rejected; }
  // Of records that come after these.
  void Add(const RecordCounts& more);
};

// Each text is written as the flag of the same name takes it; see docs/records.md.
struct RecordOptions {
  struct KeyedLookup {
    std::string key;  // A field of the records.
    std::shared_ptr<Lookup> lookup;
  };

  std::string format = {};  // If empty, one that is unmistakable.
  std::string delimiter = {};
  std::vector<std::string> columns = {};
  std::uint64_t header_line = 0;
  std::string decimal = {};
  std::string record_start = {};
  std::string time = {};
  std::string tz = "UTC";

  // The stages, in the order in which they apply.
  std::vector<std::string> let = {};
  std::vector<KeyedLookup> lookups = {};
  std::vector<std::string> where = {};
  std::string since = {};
  std::string until = {};

  // Is given every rejected record, in input order, once the input has been read. The caller opens
  // and commits it. Until then they wait in `temp_dir`.
  SinkPtr rejects = nullptr;
  std::string temp_dir = {};
  // Called once the input has been read, before any output is committed. Without it, a rejected
  // record fails the job.
  std::function<void(const RecordCounts&)> on_read = {};
};

namespace records {
class Plan;
class Pass;
}  // namespace records

// An input format that gives the mapper several rows at a time.
class RowsFormat {
 public:
  using Record = Rows;

  explicit RowsFormat(std::shared_ptr<records::Pass> pass) : pass_(std::move(pass)) {}

  FramingPtr framing() const;
  void Finish() const;

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    ForEachBatch(block, [&](const Rows& rows) { map(rows, rows[0].offset()); });
  }

 protected:
  void ForEachBatch(const Block& block, const std::function<void(const Rows&)>& visit) const;

 private:
  std::shared_ptr<records::Pass> pass_;
};

class RowFormat : public RowsFormat {
 public:
  using Record = Row;
  using RowsFormat::RowsFormat;

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    ForEachBatch(block, [&](const Rows& rows) {
      for (std::size_t index = 0; index < rows.size(); ++index) {
        map(rows[index], rows[index].offset());
      }
    });
  }
};

// Ask for the fields that a job needs, and then for its input. Only those fields are parsed, and a
// record is rejected if one of them is not the number or time that it was asked for as. Mistakes
// in options and names throw Error(kUsage); where only reading can show one, the job does.
class RecordReader {
 public:
  // Reads the start of the input.
  explicit RecordReader(Files files, RecordOptions options = {});

  // A time is ISO 8601 as text.
  TextField Text(std::string_view name);
  // The record's own text. This is "_line", unless the input has a field of that name.
  TextField Line();
  NumberField Number(std::string_view name);
  // "NAME/1h" is the start of the hour. The default is the records' own time.
  TimeField Time(std::string_view name = {});
  // The same, but a record without one is rejected.
  TimeField RequiredTime(std::string_view name = {});

  const std::string& format() const;
  const std::string& record_start() const;
  const TimeZone& zone() const;
  // Whether the name is a bucket, or the time that the format or the options declare.
  bool IsTime(std::string_view name) const;
  // These two also count an undeclared field that has a time's usual name and holds dates.
  bool has_time() const;
  bool OrdersAsTime(std::string_view name) const;
  // Whether the field is known to exist.
  bool Has(std::string_view name) const;
  // The fields that a record is made of, then those that the stages add. Where records name their
  // own, as in JSON, these are the ones at the start of the input, and any more that were added.
  std::vector<std::string> Names() const;
  bool records_name_fields() const;
  // There, the field "_fields" has each record's names, with a NUL after each.
  void AddNames(std::span<const std::string> names);
  // Takes the names anew from so much of the first file, and returns whether that is all of it.
  // Unlike a job, this does not use up a pipe.
  bool Resample(std::size_t bytes);
  // The header line of a CSV or TSV input, if it has one. Files with another then fail the job.
  std::string RequireOneHeader();

  FileInput<RowFormat> rows();
  FileInput<RowsFormat> batches();
  const Files& files() const;
  // Visits the records at the start of the input, here and now.
  RecordCounts Preview(const std::function<void(Row)>& visit);

 private:
  std::shared_ptr<records::Plan> plan_;
};

// The field that a condition such as "status>=500" tests, as a view of it.
std::string_view ConditionField(std::string_view condition);

// The format that the start of the input is most likely to have.
std::string GuessFormat(Files& files);

}  // namespace spillway
