#include "plan.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "conversions.h"
#include "decimal_mark.h"
#include "format_guess.h"
#include "listing.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::size_t kMaxConditionsAndLets = 1000;
constexpr std::ptrdiff_t kMaxBucketDepth = 100;

// "time/1h" as its two parts; without a width, the second is empty.
std::pair<std::string_view, std::string_view> SplitBucket(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  if (slash == name.npos || !TimeBuckets::IsWidth(name.substr(slash + 1))) return {name, {}};
  return {name.substr(0, slash), name.substr(slash + 1)};
}

// Like 1,000 or 10k, which would otherwise be compared as text.
bool IsMeantAsNumber(std::string_view text) {
  if (text.contains(',')) return IsGroupedNumber(text);
  constexpr auto kUnits =
      std::to_array<std::string_view>({"k", "kb", "m", "mb", "g", "gb", "ms", "s", "h", "%"});
  const std::string_view number =
      TakeWhile(text, [](char byte) { return IsDigit(byte) || byte == '.'; });
  return Decimal::LooksLikeOne(number) &&
         std::ranges::any_of(kUnits, [&](auto unit) { return EqualIgnoringCase(text, unit); });
}

}  // namespace

Plan::Plan(Files files, RecordOptions options)
    : files_(std::move(files)), options_(std::move(options)), zone_(options_.tz) {
  if (options_.let.size() + options_.where.size() > kMaxConditionsAndLets) {
    ThrowUsage("there may be at most {} of --let and --where", kMaxConditionsAndLets);
  }
  decimal_mark_ = ParseDecimalMark(options_.decimal);
  for (const std::string& text : options_.let) lets_.emplace_back(text);
  sample_ = SampleStart(files_, Framing::kStartBytes);
  // A header or a record may be longer than that.
  constexpr std::size_t kMaxSampleBytes = 8 << 20;
  while (!sample_.is_whole && !sample_.bytes.empty() && sample_.bytes.size() < kMaxSampleBytes &&
         std::ranges::count(sample_.bytes, '\n') + std::ranges::count(sample_.bytes, '\r') < 4) {
    sample_ = SampleStart(files_, 4 * sample_.bytes.size());
  }
  if (options_.format.empty()) options_.format = UnmistakableFormat(sample_);
  recipe_.syntax = MakeSyntax(options_, sample_);
  if (!options_.record_start.empty()) {
    recipe_.record_start = std::make_shared<Regex>(options_.record_start);
  }
  SampleNames();
  DeclareTime();

  // A mistake in a stage that nothing uses is still one.
  for (std::size_t index = 0; index < lets_.size(); ++index) {
    const std::string_view source = SplitBucket(lets_[index].source()).first;
    if (!FindLet(source, index) && !syntax().Find(source) && !IsDeclaredTime(source, index) &&
        source != "_line" && source != "_file") {
      ThrowNoField("the input", source, input_names_);
    }
  }
  for (const RecordOptions::KeyedLookup& keyed : options_.lookups) {
    if (!Has(keyed.key) && !syntax().Find(keyed.key)) ThrowNoField("the input", keyed.key, Names());
  }
  AddConditions();
}

void Plan::SampleField(std::string name, const std::function<void(std::string_view)>& visit) const {
  const Recipe recipe{.syntax = recipe_.syntax,
                      .record_start = recipe_.record_start,
                      .wanted = {{std::move(name), {}}},
                      .columns = {.texts = 1}};
  Pass(recipe, {}, {}).ScanStart(sample_, [&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) visit(rows[row][TextField()]);
  });
}

void Plan::SampleNames() {
  input_names_ = syntax().Names();
  if (!syntax().records_name_fields()) return;
  std::set<std::string, std::less<>> known;
  SampleField(std::string(kFieldNames), [&](std::string_view names) {
    while (!names.empty()) {
      const auto [name, is_new] = known.emplace(TakeUntil(names, '\0'));
      if (is_new) input_names_.push_back(*name);
    }
  });
}

bool Plan::Resample(std::size_t bytes) {
  sample_ = SampleStart(files_, bytes);
  SampleNames();
  return sample_.is_whole;
}

void Plan::AddNames(std::span<const std::string> names) {
  std::set<std::string> known(input_names_.begin(), input_names_.end());
  for (const std::string& name : names) {
    if (known.insert(name).second) input_names_.push_back(name);
  }
}

void Plan::DeclareTime() {
  const std::string declared = options_.time.empty() ? syntax().time() : options_.time;
  std::string_view pattern = declared;
  time_name_ = Has(declared) ? std::exchange(pattern, {}) : TakeUntil(pattern, ':');
  time_pattern_ = pattern;
  if (has_time() && !Has(time_name_) && !syntax().Find(time_name_)) {
    ThrowNoField("the input", time_name_, Names());
  }
}

std::optional<std::string> Plan::UsualTimeName() const {
  const std::vector<std::string> names = Names();
  std::vector<std::string> likely;
  for (const std::string_view usual :
       {"time", "timestamp", "@timestamp", "ts", "datetime", "date"}) {
    if (const auto place = FindName(names, usual)) likely.push_back(names[*place]);
  }
  return likely.size() == 1 ? std::optional(likely.front()) : std::nullopt;
}

// A field called "time" may also hold how long something took.
std::optional<std::string> Plan::OwnTimeName() const {
  if (has_time()) return time_name_;
  const std::optional<std::string> name = UsualTimeName();
  if (!name || !InputHas(*name)) return std::nullopt;
  bool has_date = false;
  const TimeParser parser(zone_, "");
  SampleField(*syntax().Find(*name), [&](std::string_view value) {
    const auto is_date_mark = [](char byte) { return byte == '/' || byte == '.' || byte == '-'; };
    has_date = has_date || std::ranges::count_if(value, is_date_mark) >= 2 ||
               parser.Parse(value, 0) != kNoTime;
  });
  return has_date ? name : std::nullopt;
}

bool Plan::IsOwnTime(std::string_view name) const {
  const std::optional<std::string> usual = has_time() ? std::nullopt : UsualTimeName();
  return IsTime(name) || (usual && EqualIgnoringCase(name, *usual) && OwnTimeName());
}

std::string Plan::DefaultTimeName() const {
  if (has_time()) return time_name_;
  if (const std::optional<std::string> name = UsualTimeName()) return *name;
  if (sample_.bytes.empty() && syntax().Find("time")) return "time";
  ThrowUsage("say which field is the time with --time FIELD; the input has {}",
             fmt::join(Names(), ", "));
}

void Plan::AddConditions() {
  std::vector<Condition> conditions;
  for (const std::string& text : options_.where) {
    Condition& condition = conditions.emplace_back(Condition::Parse(text));
    if (!condition.is_pattern() && condition.value == "-" && syntax().dash_is_null()) {
      condition.value.clear();
    }
  }
  if (!options_.since.empty()) {
    conditions.push_back({DefaultTimeName(), Relation::kAtLeast, options_.since, true});
  }
  if (!options_.until.empty()) {
    conditions.push_back({DefaultTimeName(), Relation::kLess, options_.until, true});
  }
  for (Condition& condition : conditions) {
    condition.is_of_time |= IsTime(condition.field) && !condition.is_pattern();
    condition.is_of_time |=
        condition.is_ordering() && !Decimal::Parse(condition.value) && IsOwnTime(condition.field);
  }
  // Tests of text come first and spare the rest some values to judge. Within each kind all values
  // are read before any is tested, so the order of the flags does not decide what is rejected.
  for (const bool judges_values : {false, true}) {
    std::vector<Stage> tests;
    for (const Condition& condition : conditions) {
      if ((condition.is_of_time || condition.is_ordering()) == judges_values) {
        tests.push_back(TestFor(condition));
      }
    }
    recipe_.stages.append_range(tests);
  }
}

Stage Plan::TestFor(const Condition& condition) {
  if (condition.is_of_time) {
    return condition.Test(Time(condition.field), ReadTime(condition.field, condition.value));
  }
  const std::optional<Decimal> number = Decimal::Parse(condition.value);
  if (condition.is_ordering() && number) return condition.Test(Number(condition.field), *number);
  if (condition.is_ordering() && IsMeantAsNumber(condition.value)) {
    ThrowUsage("--where takes a plain number such as 1250.5, not {}", Excerpt(condition.value));
  }
  return condition.Test(Text(condition.field));
}

Instant Plan::ReadTime(std::string_view field, std::string_view text) const {
  if (text.empty()) return kNoTime;
  for (const std::string& pattern : {std::string(), time_pattern_}) {
    const Instant time = TimeParser(zone_, pattern).Parse(text, sample_.modified_seconds);
    if (time != kNoTime) return time;
  }
  ThrowUsage(
      "{} is compared with {}, which is not a time such as 2026-09-01 or 2026-09-01T10:00:00Z",
      field, Excerpt(text));
}

template <class Field, class Make>
Field Plan::Column(std::size_t ColumnCounts::* count, const std::string& description, Make make) {
  if (const auto known = columns_.find(description); known != columns_.end())
    return {known->second};
  const Field field{(recipe_.columns.*count)++};
  if (Stage stage = make(field)) recipe_.stages.push_back(std::move(stage));
  columns_.emplace(description, field.column);
  return field;
}

std::optional<std::size_t> Plan::FindLet(std::string_view name, std::size_t lets) const {
  while (lets-- > 0) {
    if (lets_[lets].name() == name) return lets;
  }
  return std::nullopt;
}

bool Plan::InputHas(std::string_view name) const {
  if (syntax().records_name_fields()) return std::ranges::contains(input_names_, name);
  return !input_names_.empty() && syntax().Find(name).has_value();
}

bool Plan::Has(std::string_view name) const {
  return InputHas(name) || FindName(Names(), name) || name == "_line" || name == "_file";
}

std::vector<std::string> Plan::Names() const {
  std::vector<std::string> names = input_names_;
  for (const Let& let : lets_) {
    if (!std::ranges::contains(names, let.name())) names.push_back(let.name());
  }
  for (const RecordOptions::KeyedLookup& keyed : options_.lookups) {
    for (const std::string& name : keyed.lookup->Names()) {
      names.push_back(FindName(names, name) ? "lookup." + name : name);
    }
  }
  return names;
}

TextField Plan::Line() { return Column<TextField>(&ColumnCounts::texts, "line", CopyLines); }

TextField Plan::Parsed(std::string_view name) {
  // Our own output may have columns of these names.
  if (name == "_line" && !InputHas(name)) return Line();
  if (name == "_file" && !InputHas(name))
    return Column<TextField>(&ColumnCounts::texts, "file", CopyFileName);
  const std::optional<std::string> found = syntax().Find(name);
  if (!found) ThrowNoField("the input", name, Names());
  return Column<TextField>(&ColumnCounts::texts, "parsed " + *found, [&](TextField column) {
    recipe_.wanted.push_back({*found, column});
    return Stage();
  });
}

// A name that the input has too is the input's, unless it is written lookup.NAME.
std::optional<TextField> Plan::LookedUp(std::string_view name) {
  if (InputHas(name)) return std::nullopt;
  const bool has_prefix = Consume(name, "lookup.");
  for (std::size_t index = 0; index < options_.lookups.size(); ++index) {
    const auto [key, lookup] = options_.lookups[index];
    const std::vector<std::string> names = lookup->Names();
    const std::optional<std::size_t> place = FindName(names, name);
    if (!place || (name == key && !has_prefix)) continue;
    const TextField keys = Text(key);
    return Column<TextField>(
        &ColumnCounts::texts, fmt::format("lookup {} {}", index, *place),
        [&](TextField to) { return LookUp(keys, to, lookup, lookup->Use(names[*place])); });
  }
  return std::nullopt;
}

TextField Plan::Written(std::string_view name, std::size_t lets) {
  if (const std::optional<std::size_t> index = FindLet(name, lets)) {
    const Let& let = lets_[*index];
    const TextField from = Text(let.source(), *index);
    return Column<TextField>(&ColumnCounts::texts, fmt::format("let {}", *index),
                             [&](TextField to) { return let.MakeStage(from, to); });
  }
  if (lets == lets_.size() && lookup_depth_ < options_.lookups.size()) {
    ++lookup_depth_;
    const std::optional<TextField> found = LookedUp(name);
    --lookup_depth_;
    if (found) return *found;
  }
  return Parsed(name);
}

// "time" also stands for a time field of another name.
bool Plan::IsDeclaredTime(std::string_view name, std::size_t lets) const {
  if (!has_time()) return false;
  const std::optional<std::size_t> time_let = FindLet(time_name_, lets_.size());
  if (const std::optional<std::size_t> let = FindLet(name, lets)) return let == time_let;
  if (name == "time" && !InputHas(name)) return !time_let || *time_let < lets;
  return !time_let && (name == time_name_ ||
                       (InputHas(name) && syntax().Find(name) == syntax().Find(time_name_)));
}

bool Plan::IsTime(std::string_view name) const {
  return IsDeclaredTime(name, lets_.size()) || (!Has(name) && !SplitBucket(name).second.empty());
}

TextField Plan::Text(std::string_view name) { return Text(name, lets_.size()); }

TextField Plan::Text(std::string_view name, std::size_t lets) {
  if (!IsDeclaredTime(name, lets) && (Has(name) || SplitBucket(name).second.empty())) {
    return Written(name, lets);
  }
  const TimeField from = Time(name, lets);
  return Column<TextField>(&ColumnCounts::texts, fmt::format("text of {}", from.column),
                           [&](TextField to) { return WriteTimes(from, to, zone_); });
}

NumberField Plan::Number(std::string_view name) {
  const TextField written = Written(name, lets_.size());
  TextField from = written;
  if (decimal_mark_) {
    from = Column<TextField>(
        &ColumnCounts::texts, fmt::format("plain {}", written.column), [&](TextField to) {
          return MakeNumbersPlain(std::string(name), written, to, *decimal_mark_);
        });
  } else if (syntax().may_have_quotes()) {
    recipe_.stages.push_back(RejectDoubtfulPoints(std::string(name), written));
  }
  return Column<NumberField>(
      &ColumnCounts::numbers, fmt::format("number in {}", from.column),
      [&](NumberField to) { return ReadNumbers(std::string(name), from, to); });
}

TimeField Plan::Time(std::string_view name) { return Time(name, lets_.size()); }

TimeField Plan::Time(std::string_view name, std::size_t lets) {
  if (const auto [field, width] = SplitBucket(name); !width.empty() && !Has(name)) {
    if (std::ranges::count(name, '/') > kMaxBucketDepth) {
      ThrowUsage("{} has more than {} buckets of buckets", Excerpt(name), kMaxBucketDepth);
    }
    const TimeField from = Time(field, lets);
    return Column<TimeField>(&ColumnCounts::times, fmt::format("{} of {}", width, from.column),
                             [&](TimeField to) { return BucketTimes(from, to, {zone_, width}); });
  }
  const bool is_default =
      name.empty() || IsDeclaredTime(name, lets) || (name == "time" && !Has(name));
  const std::string field = is_default ? DefaultTimeName() : std::string(name);
  const TextField from = Written(field, lets);
  return Column<TimeField>(
      &ColumnCounts::times, fmt::format("time in {}", from.column), [&](TimeField to) {
        return ReadTimes(field, from, to, {zone_, is_default ? time_pattern_ : ""});
      });
}

TimeField Plan::RequiredTime(std::string_view name) {
  const TimeField field = Time(name);
  recipe_.stages.push_back(RequireTimes(name.empty() ? "the time" : std::string(name), field));
  return field;
}

std::string Plan::RequireOneHeader() {
  FileStart start = sample_;
  start.is_whole = true;
  const FramingPtr file = Pass({.syntax = recipe_.syntax}, {}, {}).ForFile(start);
  const FileLayout& layout = static_cast<const RecordFile&>(*file).layout;
  if (!layout.names.empty()) recipe_.only_layout = layout;
  return layout.header_line;
}

std::shared_ptr<Pass> Plan::MakePass() const {
  // Where the sample is all there is, a mistyped name is caught before any output.
  if (sample_.is_whole && detail::ListFiles(files_, 2).size() == 1) {
    Recipe parse_only = recipe_;
    parse_only.stages.clear();
    Pass trial(std::move(parse_only), {}, Names());
    trial.ScanStart(sample_, [](const Rows&) {});
    trial.CheckFieldsWereSeen();
  }
  return std::make_shared<Pass>(recipe_, options_, Names());
}

RecordCounts Plan::Preview(const VisitRows& visit) const {
  return Pass(recipe_, {}, {}).ScanStart(sample_, visit);
}

}  // namespace spillway::records
