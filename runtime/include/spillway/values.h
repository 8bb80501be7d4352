#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <span>

#include <spillway/detail/encoding.h>
#include <spillway/detail/record.h>

namespace spillway {
namespace detail {

// Walks a stream record by record.
class RecordCursor {
 public:
  explicit RecordCursor(RecordStream& stream) : stream_(stream), batch_(stream.NextBatch()) {}

  bool at_end() const { return batch_.empty(); }
  const Record& record() const { return batch_.front(); }

  // Returns whether the new record continues the group.
  bool Advance() {
    batch_ = batch_.size() > 1 ? batch_.subspan(1) : stream_.NextBatch();
    return !at_end() && record().repeats_key();
  }

 private:
  RecordStream& stream_;
  std::span<const Record> batch_;
};

}  // namespace detail

// The values of one reduce call, as a range for one pass. They stream from the merge, so there may
// be more than fit in memory. Views in a value last until the iterator moves on.
template <class K, class V>
class Values {
 public:
  class Iterator {
   public:
    using value_type = V;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Values* values = nullptr) : values_(values) {}

    V operator*() const { return std::move(*detail::DecodedValue<V>(record().value())); }
    Iterator& operator++() {
      values_->has_more_ = values_->cursor_.Advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return !values_->has_more_; }

   private:
    const detail::Record& record() const { return values_->cursor_.record(); }

    Values* values_;
  };

  Values(detail::RecordCursor& cursor, bool keys_are_extended)
      : cursor_(cursor), keys_are_extended_(keys_are_extended) {}
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;

  Iterator begin() { return Iterator(this); }
  static std::default_sentinel_t end() { return {}; }

  // The key that the current value was emitted with. Under GroupBy it may differ from the group's
  // first key, which the reducer is given. Call it only while there is a current value.
  K key() {
    K key{};
    std::string_view bytes = cursor_.record().key();
    strings_.clear();
    if (keys_are_extended_) {
      detail::DecodeInto<detail::kKeyForm.Inner()>(key, bytes, strings_);
    } else {
      detail::DecodeInto<detail::kKeyForm>(key, bytes, strings_);
    }
    return key;
  }

 private:
  detail::RecordCursor& cursor_;
  bool keys_are_extended_;
  bool has_more_ = true;
  detail::DecodedStrings strings_;
};

}  // namespace spillway
