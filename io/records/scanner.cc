#include "scanner.h"

#include <algorithm>
#include <utility>

#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::size_t kRejectFlushBytes = 256 << 10;

bool IsVisible(char byte) { return static_cast<unsigned char>(byte) > ' '; }

// Drops what is no part of a record: line ends, and the NULs and byte-order marks that truncating
// and joining files leave. Returns false if the row is blank.
bool TrimRow(std::string_view& row) {
  while (row.ends_with('\r') || row.ends_with('\n')) row.remove_suffix(1);
  TakeWhile(row, [](char byte) { return byte == '\0'; });
  Consume(row, kByteOrderMark);
  return std::ranges::any_of(row, IsVisible);
}

void RejectWideRows(Batch& batch) {
  for (const std::size_t row : batch.live()) {
    if (batch.separators[row].size() <= kMaxFields) continue;
    batch.Reject(row, fmt::format("more than {} fields", kMaxFields));
  }
}

}  // namespace

struct Scanner::BlockState {
  const Block& block;
  const RecordFile& file;
  const VisitRows& visit;
  RecordCounts counts = {};
  std::size_t reject_pieces = 0;

  std::uint64_t chunk_offset = 0;
  std::uint64_t lines_before_chunk = 0;
  // How far into the chunk lines have been counted for rejects.
  std::size_t counted_bytes = 0;
  std::uint64_t counted_lines = 0;

  Ledger::BlockId id() const { return {file.number, block.offset}; }
};

Scanner::Scanner(const Recipe& recipe, Ledger& ledger)
    : ledger_(ledger),
      cutter_(recipe.record_start.get()),
      parser_(recipe.syntax->MakeParser(recipe.wanted)),
      stages_(recipe.stages),
      batch_(recipe.columns) {}

void Scanner::Scan(const Block& block, const VisitRows& visit) {
  BlockState state{block, static_cast<const RecordFile&>(*block.framing), visit};
  batch_.file = &state.file;
  rejects_.Truncate(0);
  for (std::string_view rest = block.bytes; !rest.empty();) {
    TakeWhile(rest, [](char byte) { return byte == '\0'; });
    const std::string_view text = rest.substr(0, FindHole(rest));
    for (std::size_t begin = 0; begin < text.size();) {
      const Chunk chunk = cutter_.Cut(text, begin, state.file.layout.dialect);
      state.chunk_offset = block.offset + (block.bytes.size() - rest.size()) + begin;
      ScanChunk(chunk, state);
      state.lines_before_chunk += chunk.line_ends;
      begin += chunk.source_bytes;
    }
    rest.remove_prefix(text.size());
  }
  FlushRejects(state);
  ledger_.AddBlock(state.file, block.offset, state.lines_before_chunk, state.counts);
}

void Scanner::ScanChunk(const Chunk& chunk, BlockState& state) {
  state.counted_bytes = state.counted_lines = 0;
  batch_.text = chunk.text.data();
  batch_.has_text_after_quote = chunk.has_text_after_quote;
  for (std::size_t row = 0; row < chunk.row_ends.size();) {
    row = FillBatch(chunk, row, state);
    if (batch_.size() != 0) RunBatch(chunk, state);
  }
}

// Returns the first row that is left.
std::size_t Scanner::FillBatch(const Chunk& chunk, std::size_t first_row, BlockState& state) {
  const char* const text = chunk.text.data();
  const std::uint32_t* const marks = chunk.marks.data();
  const auto row_ends =
      chunk.row_ends.subspan(first_row, std::min(kMaxRows, chunk.row_ends.size() - first_row));
  std::size_t first_mark = first_row == 0 ? 0 : chunk.row_ends[first_row - 1] + 1;
  std::size_t next_start = first_row == 0 ? 0 : marks[first_mark - 1] + 1;
  const bool has_separator = state.file.layout.dialect.has_separator;
  std::size_t count = 0;
  for (const std::size_t last_mark : row_ends) {
    const std::size_t mark = marks[last_mark];
    std::size_t start = std::exchange(next_start, mark + 1);
    if (has_separator) {
      batch_.separators[count] = {marks + std::exchange(first_mark, last_mark + 1),
                                  marks + last_mark + 1};
    }
    std::size_t end = mark - ((text + mark)[-1] == '\r' ? 1 : 0);
    // One signed comparison finds both controls and the start of a byte-order mark.
    if (static_cast<signed char>(text[start]) <= ' ' || !IsVisible((text + end)[-1])) [[unlikely]] {
      std::string_view row(text + start, text + mark);
      if (!TrimRow(row)) {
        // The end of a hole is not a line.
        if (mark < chunk.text.size() ||
            chunk.text.find_first_not_of('\0', start) != chunk.text.npos) {
          ++state.counts.blank;
        }
        continue;
      }
      start = static_cast<std::size_t>(row.data() - text);
      end = start + row.size();
    }
    batch_.starts[count] = static_cast<std::uint32_t>(start);
    batch_.ends[count++] = static_cast<std::uint32_t>(end);
  }
  batch_.Begin(count);
  return first_row + row_ends.size();
}

void Scanner::RunBatch(const Chunk& chunk, BlockState& state) {
  if (chunk.ends_in_quotes) {
    batch_.Reject(0,
                  state.block.is_cut_short
                      ? "a quote opens here and does not close within the record size limit"
                      : "a quote opens here and never closes",
                  true);
  } else {
    if (chunk.marks.size() - chunk.row_ends.size() >= kMaxFields) RejectWideRows(batch_);
    parser_->Parse(batch_);
  }
  batch_.DropLeavers();
  has_parsed_any_ |= !batch_.live().empty();
  for (const Stage& stage : stages_) {
    stage(batch_);
    batch_.DropLeavers();
  }

  const std::size_t used = batch_.live().size();
  const std::size_t rejected = batch_.rejections().size();
  if (rejected != 0) NoteRejections(state);
  state.counts.used += used;
  state.counts.blank += batch_.blanks();
  state.counts.filtered += batch_.size() - used - batch_.blanks() - rejected;
  if (used != 0) state.visit(batch_.rows(state.file.number, state.chunk_offset));
}

void Scanner::NoteRejections(BlockState& state) {
  std::ranges::sort(batch_.rejections(), {}, &Batch::Rejection::row);
  for (const Batch::Rejection& rejection : batch_.rejections()) {
    const bool is_listed =
        state.counts.rejected++ < RecordCounts::kShownRejects || ledger_.keeps_rejects();
    if (!is_listed && !rejection.is_fatal) continue;
    const std::size_t start = batch_.starts[rejection.row];
    state.counted_lines += std::count(batch_.text + std::exchange(state.counted_bytes, start),
                                      batch_.text + start, state.file.layout.dialect.terminator);
    const std::uint64_t line = state.lines_before_chunk + state.counted_lines;
    if (rejection.is_fatal) {
      ledger_.AddFatal(state.id(), line, rejection.reason);
    } else {
      Ledger::AppendReject(rejects_, line, rejection.reason,
                           ledger_.keeps_rejects() ? batch_.line(rejection.row) : "");
    }
  }
  if (rejects_.size() >= kRejectFlushBytes) FlushRejects(state);
}

void Scanner::FlushRejects(BlockState& state) {
  if (rejects_.size() == 0) return;
  ledger_.AddRejects(state.id(), state.reject_pieces++, rejects_.view());
  rejects_.Truncate(0);
}

}  // namespace spillway::records
