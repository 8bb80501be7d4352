// Parsed records, as a mapper sees them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <spillway/decimal.h>
#include <spillway/instant.h>

namespace spillway {

// Handles that a RecordReader gives out, for use with its own rows.
struct TextField {
  std::size_t column = 0;
};
struct NumberField {
  std::size_t column = 0;
};
struct TimeField {
  std::size_t column = 0;
};

// The values of a batch of records, field by field.
struct RowColumns {
  static constexpr std::size_t kMaxRows = 256;

  std::string_view* texts = nullptr;
  Decimal* numbers = nullptr;
  Instant* times = nullptr;
  const std::uint32_t* starts = nullptr;
  std::uint64_t file_number = 0;
  std::uint64_t offset = 0;
};

// One record. It and its views last for one call of the mapper.
class Row {
 public:
  Row(const RowColumns& columns, std::size_t index) : columns_(columns), index_(index) {}

  // A null is an empty text, a null Decimal, or kNoTime. Any other text has 64 readable bytes after
  // its end.
  std::string_view operator[](TextField field) const { return columns_.texts[At(field.column)]; }
  Decimal operator[](NumberField field) const { return columns_.numbers[At(field.column)]; }
  Instant operator[](TimeField field) const { return columns_.times[At(field.column)]; }

  // Together these two rise in input order.
  std::uint64_t file_number() const { return columns_.file_number; }
  std::uint64_t offset() const { return columns_.offset + columns_.starts[index_]; }

 private:
  std::size_t At(std::size_t column) const { return column * RowColumns::kMaxRows + index_; }

  const RowColumns& columns_;
  std::size_t index_;
};

// Up to RowColumns::kMaxRows records of one file, in order.
class Rows {
 public:
  Rows() = default;
  Rows(const RowColumns& columns, std::span<const std::uint16_t> indexes)
      : columns_(columns), indexes_(indexes) {}

  std::size_t size() const { return indexes_.size(); }
  std::uint64_t input_records() const { return size(); }
  Row operator[](std::size_t index) const { return {columns_, indexes_[index]}; }

 private:
  RowColumns columns_;
  std::span<const std::uint16_t> indexes_;
};

}  // namespace spillway
