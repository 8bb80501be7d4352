#include "pass.h"

#include <algorithm>
#include <utility>

#include "message.h"
#include "text_tools.h"

namespace spillway {
namespace records {

Pass::Pass(Recipe recipe, const RecordOptions& options, std::vector<std::string> known_names)
    : recipe_(std::move(recipe)),
      options_(options),
      known_names_(std::move(known_names)),
      ledger_(std::make_unique<Ledger>(options.rejects, options.temp_dir)) {}

FramingPtr Pass::ForFile(const FileStart& start) const {
  FileLayout layout;
  std::string_view text = OpeningText(start, layout.dialect);
  if (!recipe_.syntax->LayOut(start, text, recipe_.wanted, layout)) return nullptr;
  const std::optional<FileLayout>& only = recipe_.only_layout;
  if (only && !layout.names.empty() &&
      (layout.dialect.separator != only->dialect.separator ||
       !std::ranges::equal(layout.names, only->names, EqualIgnoringCase))) {
    ThrowUsage(
        "{} has other columns or separators than the first file, so their lines cannot be mixed; "
        "name the fields with --select",
        start.name);
  }
  return std::make_shared<RecordFile>(start, text, std::move(layout), recipe_.record_start);
}

std::unique_ptr<Scanner> Pass::BorrowScanner() {
  {
    const std::scoped_lock lock(mutex_);
    if (!idle_.empty()) {
      std::unique_ptr<Scanner> scanner = std::move(idle_.back());
      idle_.pop_back();
      return scanner;
    }
  }
  return std::make_unique<Scanner>(recipe_, *ledger_);
}

// A scanner that an exception passes through is dropped. Its block is read again or fails the job.
void Pass::Scan(const Block& block, const VisitRows& visit) {
  std::unique_ptr<Scanner> scanner = BorrowScanner();
  scanner->Scan(block, visit);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(scanner));
}

RecordCounts Pass::ScanStart(const FileStart& start, const VisitRows& visit) {
  if (const FramingPtr file = start.bytes.empty() ? nullptr : ForFile(start)) {
    std::string_view bytes = start.bytes;
    bytes.remove_prefix(file->first_record_offset() - start.offset);
    if (!start.is_whole) bytes = bytes.substr(0, file->WholeRecords(bytes));
    Scan({.bytes = bytes, .file = start.name, .framing = file.get()}, visit);
  }
  return ledger_->Close();
}

Pass::Sightings Pass::AllSightings() const {
  Sightings all = imported_;
  for (const auto& scanner : idle_) {
    all.has_parsed_any |= scanner->has_parsed_any();
    for (std::size_t index = 0; index < recipe_.wanted.size(); ++index) {
      if (scanner->parser().HasSeen(index)) all.fields.insert(index);
    }
  }
  return all;
}

void Pass::CheckFieldsWereSeen() const {
  const Sightings seen = AllSightings();
  for (std::size_t index = 0; seen.has_parsed_any && index < recipe_.wanted.size(); ++index) {
    if (!seen.fields.contains(index)) {
      ThrowNoField("the input", recipe_.wanted[index].name, known_names_);
    }
  }
}

void Pass::Export(const Write& write) {
  write(detail::EncodeMessage(AllSightings()));
  ledger_->Export(write);
}

void Pass::Import(const ReadNext& read) {
  auto more = detail::DecodeMessage<Sightings>(read());
  imported_.has_parsed_any |= more.has_parsed_any;
  imported_.fields.merge(more.fields);
  ledger_->Import(read);
}

void Pass::Finish() {
  const RecordCounts counts = ledger_->Close();
  CheckFieldsWereSeen();
  const bool has_parsed_any = AllSightings().has_parsed_any;
  // The same input may be given to another job.
  idle_.clear();
  imported_ = {};
  ledger_ = std::make_unique<Ledger>(options_.rejects, options_.temp_dir);

  if (recipe_.syntax->is_selective() && !has_parsed_any && counts.filtered != 0) {
    ThrowUsage("the format's pattern matches no line of the input");
  }
  if (options_.on_read) return options_.on_read(counts);
  if (counts.rejected != 0) {
    throw Error(ErrorCode::kBadInput, fmt::format("{} ({} rejected in all)",
                                                  counts.first_rejects.front(), counts.rejected));
  }
}

}  // namespace records

FramingPtr RowsFormat::framing() const { return pass_; }
void RowsFormat::Finish() const { pass_->Finish(); }

void RowsFormat::ForEachBatch(const Block& block, const records::VisitRows& visit) const {
  pass_->Scan(block, visit);
}

}  // namespace spillway
