#include "ledger.h"

#include <iterator>
#include <tuple>
#include <vector>

#include <fmt/core.h>
#include <spillway/detail/append_encoded.h>
#include <spillway/error.h>

#include "message.h"
#include "printable.h"

namespace spillway::records {
namespace {

using Entry = std::tuple<std::uint64_t, std::string_view, std::string_view>;
constexpr detail::Form kEntryForm = detail::kValueForm.Inner();

}  // namespace

Ledger::Ledger(SinkPtr rejects, const std::string& temp_dir)
    : rejects_(std::move(rejects)), scratch_(temp_dir) {}

void Ledger::AppendReject(ByteBuffer& entries, std::uint64_t line_in_block, std::string_view reason,
                          std::string_view text) {
  detail::AppendEncoded<kEntryForm>(entries, Entry(line_in_block, reason, text));
}

void Ledger::AddRejects(BlockId block, std::size_t sequence, std::string_view entries) {
  Piece piece = keeps_rejects() ? Piece{{}, scratch_.Keep(entries)} : Piece{std::string(entries)};
  const std::scoped_lock lock(mutex_);
  pieces_[{block, sequence}] = std::move(piece);
  if (!keeps_rejects() && pieces_.size() > RecordCounts::kShownRejects)
    pieces_.erase(std::prev(pieces_.end()));
}

void Ledger::AddFatal(BlockId block, std::uint64_t line_in_block, std::string reason) {
  const std::scoped_lock lock(mutex_);
  if (!fatal_ || block < fatal_->block) fatal_ = {block, line_in_block, std::move(reason)};
}

void Ledger::AddBlock(const RecordFile& file, std::uint64_t offset, std::uint64_t line_ends,
                      const RecordCounts& counts) {
  const std::scoped_lock lock(mutex_);
  if (counts.rejected != 0) files_.try_emplace(file.number, File{file.name, file.header_lines});
  blocks_[{file.number, offset}] = {line_ends, counts};
}

std::string Ledger::EntriesOf(const Piece& piece) const {
  std::string entries = piece.entries;
  if (keeps_rejects()) scratch_.Fetch(piece.kept, entries);
  return entries;
}

// The entries of the pieces follow it one by one, as they need not fit in memory.
struct Ledger::Exported {
  std::map<std::uint64_t, File> files;
  std::map<BlockId, Tally> blocks;
  std::optional<Fatal> fatal;
  std::vector<std::pair<BlockId, std::size_t>> pieces = {};
  SPILLWAY_FIELDS(files, blocks, fatal, pieces)
};

void Ledger::Export(const detail::Tallying::Write& write) const {
  Exported exported{files_, blocks_, fatal_};
  for (const auto& [place, piece] : pieces_) exported.pieces.push_back(place);
  write(detail::EncodeMessage(exported));
  for (const auto& [place, piece] : pieces_) write(EntriesOf(piece));
}

void Ledger::Import(const detail::Tallying::ReadNext& read) {
  auto more = detail::DecodeMessage<Exported>(read());
  files_.merge(more.files);
  blocks_.merge(more.blocks);
  if (more.fatal) AddFatal(more.fatal->block, more.fatal->line_in_block, more.fatal->reason);
  for (const auto& [block, sequence] : more.pieces) AddRejects(block, sequence, read());
}

std::string Ledger::Describe(BlockId block, std::uint64_t line_in_block,
                             std::string_view reason) const {
  const File& file = files_.at(block.file_number);
  const std::uint64_t line = file.header_lines + blocks_.at(block).first_line + line_in_block + 1;
  return detail::Printable(fmt::format("{}:{}: {}", file.name, line, reason));
}

RecordCounts Ledger::Close() {
  RecordCounts total;
  std::uint64_t file_number = 0;
  std::uint64_t lines = 0;
  for (auto& [block, tally] : blocks_) {
    if (std::exchange(file_number, block.file_number) != block.file_number) lines = 0;
    tally.first_line = std::exchange(lines, lines + tally.line_ends);
    total.Add(tally.counts);
  }
  if (fatal_) {
    throw Error(ErrorCode::kBadInput,
                Describe(fatal_->block, fatal_->line_in_block, fatal_->reason));
  }

  for (const auto& [place, piece] : pieces_) {
    const std::string entries = EntriesOf(piece);
    std::string written;
    for (std::string_view rest = entries; !rest.empty();) {
      detail::Decoded<Entry, kEntryForm> entry(rest);
      rest = entry.rest();
      const auto& [line_in_block, reason, text] = *entry;
      const std::string description = Describe(place.first, line_in_block, reason);
      total.Add({.first_rejects = {description}});
      written += fmt::format("{}\t{}\n", description, text);
    }
    if (keeps_rejects()) rejects_->Write({}, "", written);
  }
  return total;
}

}  // namespace spillway::records

void spillway::RecordCounts::Add(const RecordCounts& more) {
  used += more.used;
  filtered += more.filtered;
  blank += more.blank;
  rejected += more.rejected;
  for (const std::string& reject : more.first_rejects) {
    if (first_rejects.size() < kShownRejects) first_rejects.push_back(reject);
  }
}
