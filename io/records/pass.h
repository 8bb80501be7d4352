#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "ledger.h"
#include "recipe.h"
#include "scanner.h"
#include "tallying.h"

namespace spillway::records {

// One reading of the input, which all of a job's threads share. As the format's framing, it gives
// each file one of its own.
class Pass final : public Framing, public detail::Tallying {
 public:
  // `known_names` are for the message about a field that no record has.
  Pass(Recipe recipe, const RecordOptions& options, std::vector<std::string> known_names);

  std::size_t WholeRecords(std::string_view) const override { return 0; }
  bool IsSplittable() const override { return true; }
  bool HasQuotes() const override { return recipe_.syntax->may_have_quotes(); }
  bool VariesByFile() const override { return true; }
  FramingPtr ForFile(const FileStart& start) const override;

  void Scan(const Block& block, const VisitRows& visit);
  // Reports on the whole input, and throws Error if it did not have what was asked for.
  void Finish();

  void Export(const Write& write) override;
  void Import(const ReadNext& read) override;

  // Reads the whole records at the start of a file, in place of a job.
  RecordCounts ScanStart(const FileStart& start, const VisitRows& visit);
  void CheckFieldsWereSeen() const;

 private:
  struct Sightings {
    bool has_parsed_any = false;
    std::set<std::size_t> fields;  // By their places among the wanted ones.
    SPILLWAY_FIELDS(has_parsed_any, fields)
  };

  std::unique_ptr<Scanner> BorrowScanner();
  Sightings AllSightings() const;

  Recipe recipe_;
  RecordOptions options_;
  std::vector<std::string> known_names_;
  std::unique_ptr<Ledger> ledger_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Scanner>> idle_;
  Sightings imported_;
};

}  // namespace spillway::records
