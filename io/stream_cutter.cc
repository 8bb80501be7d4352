#include "stream_cutter.h"

#include <algorithm>
#include <utility>

#include "activity_log.h"
#include "file_start.h"
#include "split.h"

namespace spillway::detail {

Block StreamCutter::Cut::Inspected(std::string_view bytes, std::string_view file) const {
  const Block block{.bytes = bytes,
                    .file = file,
                    .offset = offset,
                    .framing = framing.get(),
                    .is_cut_short = is_cut_short};
  framing->Inspect(block);
  return block;
}

StreamCutter::StreamCutter(const ListedFile& listed, const ReadContext& context,
                           std::shared_ptr<const InputFile> file)
    : context_(context), content_(listed, context, std::move(file)) {}

std::optional<StreamCutter::Cut> StreamCutter::Next(ByteBuffer& to) {
  const Doing reading(Activity::kRead);
  if (!framing_ && !has_ended_) {
    FileLayout layout = ReadLayout(content_, context_);
    framing_ = std::move(layout.framing);
    offset_ = layout.first_record_offset;
    has_ended_ = !framing_;
  }
  to.Truncate(0);
  std::size_t whole = rest_.empty() ? 0 : framing_->WholeRecords(rest_);
  if (whole != 0) {
    to.Append(rest_.substr(0, whole));
    rest_.remove_prefix(whole);
    return CutOff(whole);
  }

  to.Append(std::exchange(rest_, {}));
  const SplitSettings& settings = context_.settings;
  const std::size_t wanted =
      std::min<std::uint64_t>({settings.split_bytes, settings.block_bytes, kMaxBlockBytes});
  while (whole == 0) {
    if (to.size() >= settings.max_block_bytes()) {
      RequireOpenQuotes(*framing_, to.view(), content_.listed().name(), offset_, settings);
      has_ended_ = true;
      return CutOff(to.size(), true);
    }
    Fill(to, std::min(std::max(wanted, 2 * to.size()), settings.max_block_bytes()));
    if (to.size() == 0) return std::nullopt;
    whole = framing_->WholeRecords(to.view());
    if (whole == 0 && has_ended_) {
      // What damage leaves of a record does not count.
      if (content_.is_damaged()) return std::nullopt;
      whole = to.size();
    }
  }
  rest_ = carried_ = to.view().substr(whole);
  to.Truncate(whole);
  return CutOff(whole);
}

void StreamCutter::Fill(ByteBuffer& to, std::size_t bytes) {
  while (to.size() < bytes && !has_ended_) {
    char* const at = to.Reserve(bytes - to.size());
    const std::size_t more = content_.Read({at, bytes - to.size()});
    has_ended_ = more == 0;
    to.SetEnd(at + more);
  }
}

StreamCutter::Cut StreamCutter::CutOff(std::size_t bytes, bool is_cut_short) {
  const std::uint64_t stored_before = std::exchange(stored_bytes_, content_.stored_bytes());
  return {framing_, std::exchange(offset_, offset_ + bytes), stored_bytes_ - stored_before,
          is_cut_short};
}

}  // namespace spillway::detail
