#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <spillway/job.h>
#include <spillway/rows.h>

#include "pick.h"

namespace spillway::jobs {

// Where the running totals of a group lie in a value of fixed size, and how two are folded: first
// the counts, then the sums, the minima and the maxima. The second words of all those numbers come
// after, as they are nearly always zero, and the engine does not store zeros at a value's end. Any
// picks come last.
struct TotalsShape {
  std::size_t counts = 0, sums = 0, minima = 0, maxima = 0, picks = 0;

  template <class T>
  static T Get(const char* from) {
    T value;
    std::memcpy(static_cast<void*>(&value), from, sizeof value);
    return value;
  }

  template <class T>
  static void Set(char* to, T value) {
    std::memcpy(to, &value, sizeof value);
  }

  static constexpr std::size_t kWordBytes = sizeof(std::int64_t);

  std::size_t numbers() const { return sums + minima + maxima; }
  std::size_t pick_offset(std::size_t pick) const {
    return (counts + 2 * numbers()) * kWordBytes + pick * Pick::kBytes;
  }
  std::size_t bytes() const { return pick_offset(picks); }

  // Both take the place of the first word.
  Decimal GetNumber(const char* from) const {
    return Decimal::FromWords(Get<std::int64_t>(from),
                              Get<std::int64_t>(from + numbers() * kWordBytes));
  }
  void SetNumber(char* to, Decimal number) const {
    Set(to, number.words()[0]);
    Set(to + numbers() * kWordBytes, number.words()[1]);
  }

  void operator()(Folds folds) const;
  void operator()(char* into, const char* more) const {
    (*this)(std::array<Folds::value_type, 1>{{{into, more}}});
  }
};

// The totals that a command needs, and what each record adds to them. Add all before any other use.
class Totals {
 public:
  enum class Kind : std::uint8_t { kCount, kSum, kMin, kMax, kPick };
  struct Id {
    Kind kind = Kind::kCount;
    std::size_t index = 0;
  };
  // What a total takes from a record. A count of a NumberField is of its values that are not null.
  struct EachRecord {};
  struct NoRecord {};
  using Source = std::variant<EachRecord, NoRecord, NumberField, TimeField>;

  Id Add(Kind kind, Source source);

  const TotalsShape& shape() const { return shape_; }
  std::size_t bytes() const { return empty_.size(); }
  bool reads_records() const { return reads_records_; }
  // Those of no record.
  const std::string& empty() const { return empty_; }

  // Writes each row's totals, but for the picks, so many bytes apart.
  void Write(const Rows& batch, char* to, std::size_t stride) const;

  std::int64_t Count(Id id, const char* totals) const {
    return TotalsShape::Get<std::int64_t>(totals + Offset(id));
  }
  void SetCount(Id id, char* totals, std::int64_t count) const {
    TotalsShape::Set(totals + Offset(id), count);
  }
  template <class Byte>
  Byte* PickIn(Id id, Byte* totals) const {
    return totals + shape_.pick_offset(id.index);
  }
  // A time is its nanoseconds.
  Decimal Number(Id id, const char* totals) const {
    return id.kind == Kind::kCount ? Decimal(Count(id, totals))
                                   : shape_.GetNumber(totals + Offset(id));
  }

 private:
  static constexpr std::size_t kKinds = 5;

  std::size_t Offset(Id id) const {
    return (starts_[static_cast<std::size_t>(id.kind)] + id.index) * TotalsShape::kWordBytes;
  }

  std::array<std::vector<Source>, kKinds> sources_;
  std::array<std::size_t, kKinds> starts_{};
  TotalsShape shape_;
  std::string empty_;
  bool reads_records_ = false;
};

}  // namespace spillway::jobs
