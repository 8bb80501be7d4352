#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/rows.h>

namespace spillway::records {

class RecordFile;

inline constexpr std::size_t kMaxRows = RowColumns::kMaxRows;
template <class T>
using PerRow = std::array<T, kMaxRows>;

struct ColumnCounts {
  std::size_t texts = 0;
  std::size_t numbers = 0;
  std::size_t times = 0;
};

// Records on their way from text to the mapper. Each step runs over all of them before the next
// begins, so a job's plan is looked at once for a batch. Every text in it is padded.
class Batch {
 public:
  struct Rejection {
    std::size_t row;
    std::string reason;
    bool is_fatal = false;  // It puts the records around it in doubt.
  };

  explicit Batch(ColumnCounts counts);

  // Makes rows 0 to `rows` - 1 live.
  void Begin(std::size_t rows);

  std::size_t size() const { return size_; }
  std::string_view line(std::size_t row) const { return {text + starts[row], text + ends[row]}; }
  std::span<const std::uint16_t> live() const { return std::span(live_).first(live_count_); }

  std::string_view* operator[](TextField field) { return &texts_[field.column * kMaxRows]; }
  Decimal* operator[](NumberField field) { return &numbers_[field.column * kMaxRows]; }
  Instant* operator[](TimeField field) { return &times_[field.column * kMaxRows]; }
  Rows rows(std::uint64_t file_number, std::uint64_t offset);

  // Padded space that lasts as long as these records.
  char* Allocate(std::size_t bytes);
  std::string_view Store(std::string_view bytes);

  // Filters out the live rows that fail the test.
  template <class Test>
  void Keep(Test test) {
    std::size_t kept = 0;
    for (const std::uint16_t row : live()) {
      live_[kept] = row;
      kept += test(row) ? 1 : 0;
    }
    live_count_ = kept;
  }

  // The row stays live until DropLeavers. Only the first of these calls for a row counts.
  void Reject(std::size_t row, std::string reason, bool is_fatal = false);
  void MarkBlank(std::size_t row);
  bool is_leaving(std::size_t row) const { return is_leaving_[row]; }
  void DropLeavers();

  std::vector<Rejection>& rejections() { return rejections_; }
  std::size_t blanks() const { return blanks_; }

  const RecordFile* file = nullptr;
  const char* text = nullptr;
  PerRow<std::uint32_t> starts, ends;
  // Where the file has a separator: the places of a row's separators, and then one more entry.
  PerRow<std::span<const std::uint32_t>> separators;
  bool has_text_after_quote = false;  // Perhaps.

 private:
  std::size_t size_ = 0;
  PerRow<std::uint16_t> live_;
  std::size_t live_count_ = 0;
  PerRow<bool> is_leaving_{};
  bool has_leavers_ = false;
  std::vector<Rejection> rejections_;
  std::size_t blanks_ = 0;

  std::vector<std::string_view> texts_;
  std::vector<Decimal> numbers_;
  std::vector<Instant> times_;
  std::array<char, 32 << 10> first_space_;
  std::pmr::monotonic_buffer_resource space_{first_space_.data(), first_space_.size()};
};

}  // namespace spillway::records
