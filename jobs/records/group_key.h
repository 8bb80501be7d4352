#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/key_fields.h>
#include <spillway/records.h>

#include "cell_list.h"
#include "row_writer.h"

namespace spillway::jobs {

// The fields that records are grouped or joined by, as a job's key: text by bytes, and times by
// time. Null comes first.
class GroupKey {
 public:
  enum class Form : std::uint8_t {
    kClosed,  // More may follow the key.
    kOpen,    // Nothing does, so its last text needs no end mark.
    kText,    // The same, and times are text too, so that any two inputs' keys can be compared.
  };

  GroupKey(RecordReader& reader, std::span<const std::string> names, Form form);

  std::size_t size() const { return fields_.size(); }
  std::vector<OutputColumn> columns() const;

  // The view is of the row or of `scratch`.
  std::string_view Of(Row row, ByteBuffer& scratch) const {
    if (is_one_text_) return row[fields_[0].text];
    scratch.Truncate(0);
    Append(row, scratch);
    return scratch.view();
  }
  void Append(Row row, ByteBuffer& key) const;
  bool HasNull(Row row) const;

  // Takes the key from the front of `key`.
  void AddCells(KeyFields& key, CellList& cells) const;
  // The length of the closed key at the front of `bytes`.
  std::size_t Length(std::string_view bytes) const;
  // Appends one field of a key, closed, to another key.
  void CopyField(std::string_view key, std::size_t index, bool descending, ByteBuffer& to) const;

 private:
  struct Field {
    std::string name;
    TextField text = {};
    std::optional<TimeField> time = {};
    bool is_open = false;
  };

  template <class Visit>
  void TakeFields(KeyFields& key, Visit visit) const;

  std::vector<Field> fields_;
  TimeZone zone_;
  bool is_one_text_ = false;
};

}  // namespace spillway::jobs
