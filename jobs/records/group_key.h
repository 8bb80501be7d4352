#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/key_fields.h>
#include <spillway/records.h>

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
  // The padded keys of all rows, which last until this thread's next call.
  std::span<const std::string_view> OfAll(const Rows& rows) const;
  // The same, with what `extend(row, key)` appends to each.
  template <class Extend>
  std::span<const std::string_view> OfAll(const Rows& rows, Extend extend) const {
    Keys& keys = Keys::OfThisThread();
    std::array<std::size_t, RowColumns::kMaxRows + 1> ends;
    keys.bytes.Truncate(ends[0] = 0);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Append(rows[row], keys.bytes);
      extend(rows[row], keys.bytes);
      ends[row + 1] = keys.bytes.size();
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      keys.views[row] = {keys.bytes.data() + ends[row], ends[row + 1] - ends[row]};
    }
    return std::span(keys.views).first(rows.size());
  }

  [[gnu::always_inline]] void Append(Row row, ByteBuffer& key) const {
    for (const Field& field : fields_) {
      if (field.time) {
        AppendKeyField(key, row[*field.time]);
      } else if (field.is_open) {
        AppendPadded(key, row[field.text]);
      } else {
        AppendPaddedKeyField(key, row[field.text]);
      }
    }
  }
  bool HasNull(Row row) const;

  // Both take the key from the front of `key`.
  void AddCells(KeyFields& key, OpenRow& cells) const;
  std::vector<std::string> Texts(KeyFields& key) const;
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

  struct Keys {
    static Keys& OfThisThread();

    std::array<std::string_view, RowColumns::kMaxRows> views;
    ByteBuffer bytes;
  };

  template <class Visit>
  void TakeFields(KeyFields& key, Visit visit) const;

  std::vector<Field> fields_;
  TimeZone zone_;
  bool is_one_text_ = false;
};

}  // namespace spillway::jobs
