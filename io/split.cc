#include "split.h"

#include <fmt/core.h>
#include <spillway/error.h>

#include "printable.h"

namespace spillway::detail {

std::unique_ptr<Split> SplitSource::Next(ByteBuffer& scratch) {
  Lock lock(mutex_);
  std::unique_ptr<Split> split = Claim(scratch, lock);
  if (split) split->sequence_ = handed_out_++;
  return split;
}

void ThrowRecordTooLarge(std::string_view what, std::size_t max_record_bytes) {
  throw Error(ErrorCode::kLimit,
              fmt::format("{} is larger than the record size limit of {}, which is a sixth of the "
                          "memory budget and at most 1 GiB",
                          what, PrintableSize(max_record_bytes)));
}

void ThrowRecordTooLarge(std::string_view file, std::uint64_t offset,
                         std::size_t max_record_bytes) {
  ThrowRecordTooLarge(fmt::format("the record at byte {} of {}", offset, file), max_record_bytes);
}

void RequireOpenQuotes(const Framing& framing, std::string_view bytes, std::string_view file,
                       std::uint64_t offset, const SplitSettings& settings) {
  if (framing.HasQuotes() && framing.EndsInQuotes(bytes, false)) return;
  ThrowRecordTooLarge(file, offset, settings.max_record_bytes);
}

}  // namespace spillway::detail
