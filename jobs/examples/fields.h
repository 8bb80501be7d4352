#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spillway::jobs {

// The tab-separated fields of a line, as views of it. What editors and spreadsheets add is left
// out: spaces or quotes around a field, and empty fields at the end.
//
// A bad line throws. The library adds the file and offset, or skips the line under --max-skipped.
class Fields {
 public:
  // `layout` names the fields, for messages.
  Fields(std::string_view line, std::string_view layout);

  bool is_blank() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  std::string_view operator[](std::size_t index) const { return fields_[index]; }

  void RequireSize(std::size_t size) const {
    if (size_ != size) RejectLayout();
  }

  // None of these accepts an empty field.
  std::string_view Text(std::size_t index, std::string_view name) const;
  std::uint64_t WholeNumber(std::size_t index, std::string_view name) const;
  double Decimal(std::size_t index, std::string_view name) const;

  [[noreturn]] void RejectLayout() const;
  [[noreturn]] void Reject(std::string_view reason) const;

 private:
  [[noreturn]] void RejectField(std::size_t index, std::string_view name,
                                std::string_view fault) const;

  std::string_view line_;
  std::string_view layout_;
  std::array<std::string_view, 12> fields_;
  std::size_t size_ = 0;
};

}  // namespace spillway::jobs
