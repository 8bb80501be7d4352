#include "part_reader.h"

#include <algorithm>
#include <utility>

#include "pages.h"
#include "split.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kFirstPeekBytes = 4 * kKiB;
constexpr std::size_t kSmallPeekBytes = 64 * kKiB;

}  // namespace

PartReader::PartReader(SharedFile& shared, const ReadContext& context, ByteBuffer& scratch)
    : file_(*shared.file()),
      framing_(*shared.layout().framing),
      context_(context),
      scratch_(scratch),
      first_record_(std::min(shared.layout().first_record_offset, file_.size())) {}

PartReader::PartReader(SharedFile& shared, const FilePart& part, const ReadContext& context,
                       ByteBuffer& scratch)
    : PartReader(shared, context, scratch) {
  const bool is_only_part = part.begin == 0 && part.end == file_.size();
  if (is_only_part || !framing_.IsSplittable()) {
    position_ = first_record_;
    end_ = part.begin == 0 ? file_.size() : position_;
  } else if (!framing_.HasQuotes()) {
    FindStretch(part);
  } else {
    const bool has_end = FindStretch(part);
    const QuoteEffect effect = has_end ? EffectOfStretch() : kLosesQuotes;
    shared.quotes().Publish(part.index, effect);
    if (position_ != end_) {
      const QuoteState state =
          shared.quotes().StateBefore(part.index, context_.settings.check_cancelled);
      LeaveQuotes(state, effect.After(state), has_end ? end_ : part.end);
    }
  }
  released_ = position_;
}

PartReader::~PartReader() {
  if (released_ != position_) file_.Release(released_, position_);
}

QuoteEffect PartReader::EffectOf(SharedFile& shared, const FilePart& part,
                                 const ReadContext& context, ByteBuffer& scratch) {
  PartReader reader(shared, context, scratch);
  return reader.FindStretch(part) ? reader.EffectOfStretch() : kLosesQuotes;
}

bool PartReader::FindStretch(const FilePart& part) {
  if (part.end <= first_record_) return true;
  const auto begin =
      part.begin <= first_record_ ? first_record_ : RecordAfter(part.begin, part.end - part.begin);
  // A part in the middle of a long record finds no start of its own, and is empty.
  if (!begin) return true;
  const auto end = RecordAfter(part.end, context_.settings.max_record_bytes);
  released_ = position_ = *begin;
  // With no end in reach, reading on finds the record that is too large, and names it.
  end_ = end.value_or(file_.size());
  return end.has_value();
}

QuoteEffect PartReader::EffectOfStretch() {
  const std::size_t piece_bytes = context_.settings.block_bytes;
  bool from_outside = false;
  bool from_inside = true;
  // A long stretch goes piece by piece, to stay within the budget.
  for (std::uint64_t at = position_; at < end_;) {
    context_.settings.check_cancelled();
    std::uint64_t next = end_;
    if (end_ - at > 2 * piece_bytes) {
      next = std::min(
          RecordAfter(at + piece_bytes, context_.settings.max_record_bytes).value_or(end_), end_);
    }
    // Only a record past the limit makes a piece this long, and reading will come upon it.
    if (next - at > 2 * piece_bytes + context_.settings.max_block_bytes()) {
      return kLosesQuotes;
    }
    // With a little more, the same bytes usually serve for the record that crosses the end.
    const std::string_view piece = View(at, next - at + kFirstPeekBytes).substr(0, next - at);
    const bool have_met = from_outside == from_inside;
    from_outside = framing_.EndsInQuotes(piece, from_outside);
    from_inside = have_met ? from_outside : framing_.EndsInQuotes(piece, from_inside);
    file_.Release(at, next);
    at = next;
  }
  return {from_outside ? QuoteState::kInside : QuoteState::kOutside,
          from_inside ? QuoteState::kInside : QuoteState::kOutside};
}

void PartReader::LeaveQuotes(QuoteState at_begin, QuoteState at_end, std::uint64_t stretch_end) {
  if (at_begin == QuoteState::kLost) position_ = end_;
  if (at_begin == QuoteState::kInside) {
    // Only the part in which a record begins looks past its own stretch for that record's end.
    const std::uint64_t reach = stretch_end - std::min(position_, stretch_end);
    position_ = std::min(RecordAfter(position_, reach, at_begin).value_or(end_), end_);
  }
  if (at_end == QuoteState::kInside && position_ != end_) {
    end_ = RecordAfter(end_, context_.settings.max_record_bytes, at_end).value_or(file_.size());
  }
}

std::optional<std::uint64_t> PartReader::RecordAfter(std::uint64_t offset, std::uint64_t reach,
                                                     QuoteState state) {
  // A record that is longer fails in the part where it begins.
  reach = std::min<std::uint64_t>(reach, context_.settings.max_record_bytes) +
          Framing::kMaxDelimiterBytes;
  std::optional<std::uint64_t> found;
  for (std::uint64_t wanted = kFirstPeekBytes; !found; wanted *= 2) {
    const std::string_view bytes = Peek(offset, std::min(wanted, reach));
    const auto distance = state == QuoteState::kInside ? framing_.RecordAfterQuotes(bytes)
                                                       : framing_.NextRecord(bytes, offset);
    if (distance) {
      found = std::min(offset + *distance, file_.size());
    } else if (offset + bytes.size() == file_.size()) {
      found = file_.size();
    } else if (wanted >= reach) {
      break;
    }
  }
  return found;
}

bool PartReader::NextBlock(Block& block) {
  if (position_ == end_) {
    file_.CheckUnchanged();
    return false;
  }
  file_.CheckNoFault();
  if (const std::uint64_t behind = RoundDown(position_, kHugePageBytes);
      behind > released_ + context_.settings.release_bytes) {
    file_.Release(std::exchange(released_, behind), behind);
  }
  block = {.bytes = {}, .file = file_.name(), .offset = position_, .framing = &framing_};
  ViewWholeRecords(block);
  // If the job is to survive a change, no block from after it may be mapped.
  if (context_.files.on_damaged) file_.CheckUnchanged();
  framing_.Inspect(block);
  position_ += block.bytes.size();
  if (block.is_cut_short) end_ = position_;
  return true;
}

void PartReader::ViewWholeRecords(Block& block) {
  const SplitSettings& settings = context_.settings;
  const std::size_t most = settings.max_block_bytes();
  // Cutting costs a scan where there are quotes, so a small remainder is not left over.
  const bool takes_rest = framing_.HasQuotes() && end_ - position_ < 2 * settings.block_bytes;
  for (std::size_t wanted = settings.block_bytes * (takes_rest ? 2 : 1);; wanted *= 2) {
    block.bytes = View(position_, std::min<std::uint64_t>({wanted, most, end_ - position_}));
    if (position_ + block.bytes.size() == end_) return;
    if (const std::size_t whole = framing_.WholeRecords(block.bytes); whole != 0) {
      block.bytes = block.bytes.substr(0, whole);
      return;
    }
    file_.CheckUnchanged();
    if (wanted >= most) {
      RequireOpenQuotes(framing_, block.bytes, file_.name(), position_, settings);
      block.is_cut_short = true;
      return;
    }
  }
}

std::string_view PartReader::View(std::uint64_t offset, std::size_t bytes) {
  if (offset < viewed_offset_ || offset + bytes > viewed_offset_ + viewed_.size()) {
    viewed_ = file_.View(viewed_offset_ = offset, bytes, scratch_);
  }
  return viewed_.substr(offset - viewed_offset_, bytes);
}

std::string_view PartReader::Peek(std::uint64_t offset, std::size_t bytes) {
  if (bytes <= kSmallPeekBytes) return file_.Copy(offset, bytes, peeked_);
  // A second buffer as large as a record would be more than the budget allows for.
  viewed_ = {};
  return file_.Copy(offset, bytes, scratch_);
}

}  // namespace spillway::detail
