#include "group_key.h"

#include <algorithm>

namespace spillway::jobs {

GroupKey::GroupKey(RecordReader& reader, std::span<const std::string> names, Form form)
    : zone_(reader.zone()) {
  for (const std::string& name : names) {
    if (form != Form::kText && reader.IsTime(name)) {
      // A bucket's column is named after its field, unless another would be too.
      const auto field_of = [](const std::string& key) { return key.substr(0, key.rfind('/')); };
      const bool is_shared = std::ranges::count(names, field_of(name), field_of) > 1;
      fields_.push_back({.name = reader.Has(name) || is_shared ? name : field_of(name),
                         .time = reader.Time(name)});
    } else {
      fields_.push_back({.name = name,
                         .text = reader.Text(name),
                         .is_open = form != Form::kClosed && &name == &names.back()});
    }
  }
  is_one_text_ = fields_.size() == 1 && fields_[0].is_open;
}

std::vector<OutputColumn> GroupKey::columns() const {
  std::vector<OutputColumn> columns;
  columns.reserve(fields_.size());
  for (const Field& field : fields_) columns.push_back({field.name});
  return columns;
}

GroupKey::Keys& GroupKey::Keys::OfThisThread() {
  thread_local Keys keys;
  return keys;
}

std::span<const std::string_view> GroupKey::OfAll(const Rows& rows) const {
  if (!is_one_text_) return OfAll(rows, [](Row, ByteBuffer&) {});
  const auto views = std::span(Keys::OfThisThread().views).first(rows.size());
  const TextField text = fields_[0].text;
  for (std::size_t row = 0; row < views.size(); ++row) views[row] = rows[row][text];
  return views;
}

bool GroupKey::HasNull(Row row) const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    return field.time ? row[*field.time] == kNoTime : row[field.text].empty();
  });
}

template <class Visit>
void GroupKey::TakeFields(KeyFields& key, Visit visit) const {
  for (const Field& field : fields_) {
    if (field.time) {
      visit(key.Take<Instant>());
    } else {
      visit(field.is_open ? key.rest() : key.Take<std::string_view>());
    }
  }
}

void GroupKey::AddCells(KeyFields& key, OpenRow& cells) const {
  TakeFields(key, [&]<class Value>(Value value) {
    if constexpr (std::same_as<Value, Instant>) {
      cells.Add(value, zone_);
    } else {
      cells.Add(value);
    }
  });
}

std::vector<std::string> GroupKey::Texts(KeyFields& key) const {
  std::vector<std::string> texts;
  TakeFields(key, [&]<class Value>(Value value) {
    ByteBuffer text;
    if constexpr (std::same_as<Value, Instant>) {
      zone_.AppendText(text, value);
    } else {
      text.Append(value);
    }
    texts.emplace_back(text.view());
  });
  return texts;
}

std::size_t GroupKey::Length(std::string_view bytes) const {
  KeyFields key(bytes);
  TakeFields(key, [](auto) {});
  return bytes.size() - key.rest().size();
}

void GroupKey::CopyField(std::string_view key, std::size_t index, bool descending,
                         ByteBuffer& to) const {
  KeyFields fields(key);
  TakeFields(fields, [&, at = std::size_t{0}](auto value) mutable {
    if (at++ == index) AppendKeyField(to, value, descending);
  });
}

}  // namespace spillway::jobs
