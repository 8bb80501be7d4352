#include "batch.h"

#include <numeric>

namespace spillway::records {

Batch::Batch(ColumnCounts counts)
    : texts_(counts.texts * kMaxRows),
      numbers_(counts.numbers * kMaxRows),
      times_(counts.times * kMaxRows) {}

void Batch::Begin(std::size_t rows) {
  size_ = live_count_ = rows;
  std::iota(live_.begin(), live_.begin() + rows, std::uint16_t{0});
  is_leaving_ = {};
  has_leavers_ = false;
  rejections_.clear();
  blanks_ = 0;
  space_.release();
}

Rows Batch::rows(std::uint64_t file_number, std::uint64_t offset) {
  return {{texts_.data(), numbers_.data(), times_.data(), starts.data(), file_number, offset},
          live()};
}

char* Batch::Allocate(std::size_t bytes) {
  return static_cast<char*>(space_.allocate(bytes + detail::kPaddingBytes, 1));
}

std::string_view Batch::Store(std::string_view bytes) {
  char* const to = Allocate(bytes.size());
  return {to, detail::Copy(to, bytes)};
}

void Batch::Reject(std::size_t row, std::string reason, bool is_fatal) {
  if (std::exchange(is_leaving_[row], true)) return;
  has_leavers_ = true;
  rejections_.push_back({row, std::move(reason), is_fatal});
}

void Batch::MarkBlank(std::size_t row) {
  if (std::exchange(is_leaving_[row], true)) return;
  has_leavers_ = true;
  ++blanks_;
}

void Batch::DropLeavers() {
  if (std::exchange(has_leavers_, false)) Keep([&](std::size_t row) { return !is_leaving_[row]; });
}

}  // namespace spillway::records
