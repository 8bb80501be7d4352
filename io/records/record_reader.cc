#include <utility>

#include <spillway/records.h>

#include "format_guess.h"
#include "plan.h"

namespace spillway {

RecordReader::RecordReader(Files files, RecordOptions options)
    : plan_(std::make_shared<records::Plan>(std::move(files), std::move(options))) {}

TextField RecordReader::Text(std::string_view name) { return plan_->Text(name); }
TextField RecordReader::Line() { return plan_->Line(); }
NumberField RecordReader::Number(std::string_view name) { return plan_->Number(name); }
TimeField RecordReader::Time(std::string_view name) { return plan_->Time(name); }
TimeField RecordReader::RequiredTime(std::string_view name) { return plan_->RequiredTime(name); }

const std::string& RecordReader::format() const { return plan_->options().format; }
const std::string& RecordReader::record_start() const { return plan_->options().record_start; }
const TimeZone& RecordReader::zone() const { return plan_->zone(); }
bool RecordReader::IsTime(std::string_view name) const { return plan_->IsTime(name); }
bool RecordReader::has_time() const { return plan_->OwnTimeName().has_value(); }
bool RecordReader::OrdersAsTime(std::string_view name) const { return plan_->IsOwnTime(name); }
bool RecordReader::Has(std::string_view name) const { return plan_->Has(name); }
std::vector<std::string> RecordReader::Names() const { return plan_->Names(); }
bool RecordReader::records_name_fields() const { return plan_->syntax().records_name_fields(); }
void RecordReader::AddNames(std::span<const std::string> names) { plan_->AddNames(names); }
bool RecordReader::Resample(std::size_t bytes) { return plan_->Resample(bytes); }
std::string RecordReader::RequireOneHeader() { return plan_->RequireOneHeader(); }

FileInput<RowFormat> RecordReader::rows() { return {files(), RowFormat(plan_->MakePass())}; }
FileInput<RowsFormat> RecordReader::batches() { return {files(), RowsFormat(plan_->MakePass())}; }
const Files& RecordReader::files() const { return plan_->files(); }

RecordCounts RecordReader::Preview(const std::function<void(Row)>& visit) {
  return plan_->Preview([&](const Rows& rows) {
    for (std::size_t index = 0; index < rows.size(); ++index) visit(rows[index]);
  });
}

std::string GuessFormat(Files& files) {
  return records::GuessFormat(SampleStart(files, Framing::kStartBytes)).format;
}

}  // namespace spillway
