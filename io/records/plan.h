#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/records.h>

#include "condition.h"
#include "let.h"
#include "pass.h"
#include "recipe.h"

namespace spillway::records {

// Turns names into columns, and adds to the recipe the stages that fill them. A stage is added when
// its column is first asked for, so whatever only the job needs is worked out after the filters.
class Plan {
 public:
  Plan(Files files, RecordOptions options);

  TextField Text(std::string_view name);
  TextField Line();
  NumberField Number(std::string_view name);
  TimeField Time(std::string_view name);
  TimeField RequiredTime(std::string_view name);

  bool IsTime(std::string_view name) const;
  bool IsOwnTime(std::string_view name) const;
  // The declared time, or else the field that is plainly one.
  std::optional<std::string> OwnTimeName() const;
  bool Has(std::string_view name) const;
  std::vector<std::string> Names() const;
  bool Resample(std::size_t bytes);
  void AddNames(std::span<const std::string> names);
  std::string RequireOneHeader();

  std::shared_ptr<Pass> MakePass() const;
  RecordCounts Preview(const VisitRows& visit) const;

  const Files& files() const { return files_; }
  const RecordOptions& options() const { return options_; }
  const Syntax& syntax() const { return *recipe_.syntax; }
  const TimeZone& zone() const { return zone_; }

 private:
  bool has_time() const { return !time_name_.empty(); }
  std::optional<std::string> UsualTimeName() const;
  void SampleField(std::string name, const std::function<void(std::string_view)>& visit) const;
  void SampleNames();
  void DeclareTime();
  void AddConditions();
  Stage TestFor(const Condition& condition);
  Instant ReadTime(std::string_view field, std::string_view text) const;

  // These see only the first `lets` of the lets.
  TextField Written(std::string_view name, std::size_t lets);
  TextField Text(std::string_view name, std::size_t lets);
  TimeField Time(std::string_view name, std::size_t lets);
  std::optional<std::size_t> FindLet(std::string_view name, std::size_t lets) const;
  bool IsDeclaredTime(std::string_view name, std::size_t lets) const;
  std::optional<TextField> LookedUp(std::string_view name);
  TextField Parsed(std::string_view name);
  bool InputHas(std::string_view name) const;
  std::string DefaultTimeName() const;

  // The column with this description, for which `make` gives the stage if it is new.
  template <class Field, class Make>
  Field Column(std::size_t ColumnCounts::* count, const std::string& description, Make make);

  Files files_;
  RecordOptions options_;
  TimeZone zone_;
  std::optional<char> decimal_mark_;
  FileStart sample_;
  Recipe recipe_;
  std::vector<std::string> input_names_;
  std::vector<Let> lets_;
  std::string time_name_, time_pattern_;
  std::map<std::string, std::size_t> columns_;
  std::size_t lookup_depth_ = 0;  // Keeps two lookups from waiting for each other's keys.
};

}  // namespace spillway::records
