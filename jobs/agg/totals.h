#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <spillway/rows.h>

namespace spillway::jobs {

// Where the running totals of a group lie in a value of fixed size, and how two are folded: first
// the counts, then the sums, the minima and the maxima.
struct TotalsShape {
  std::size_t counts = 0, sums = 0, minima = 0, maxima = 0;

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

  std::size_t bytes() const {
    return counts * sizeof(std::int64_t) + (sums + minima + maxima) * sizeof(Decimal);
  }

  void operator()(char* into, const char* more) const {
    const TotalsShape shape = *this;  // A store through a char* might alter the members.
    const auto fold = [&]<class T>(std::size_t count, T, auto combine) {
      for (; count != 0; --count, into += sizeof(T), more += sizeof(T)) {
        Set<T>(into, combine(Get<T>(into), Get<T>(more)));
      }
    };
    fold(shape.counts, std::int64_t(), [](std::int64_t a, std::int64_t b) {
      asm("");  // There are too few for a vector loop to pay.
      return a + b;
    });
    fold(shape.sums, Decimal(), [](Decimal a, Decimal b) { return a + b; });
    if (shape.minima + shape.maxima == 0) return;
    fold(shape.minima, Decimal(),
         [](Decimal a, Decimal b) { return a.is_null() || (b < a && !b.is_null()) ? b : a; });
    fold(shape.maxima, Decimal(), [](Decimal a, Decimal b) { return a < b ? b : a; });
  }
};

// The totals that a command needs, and what each record adds to them. Add all before any other use.
class Totals {
 public:
  enum class Kind : std::uint8_t { kCount, kSum, kMin, kMax };
  struct Id {
    Kind kind = Kind::kCount;
    std::size_t index = 0;
  };
  // What a total takes from a record. A count of a NumberField is of its values that are not null.
  struct EachRecord {};
  struct NoRecord {};
  using Source = std::variant<EachRecord, NoRecord, NumberField, TimeField>;

  Id Add(Kind kind, Source source);

  TotalsShape shape() const;
  std::size_t bytes() const { return empty_.size(); }
  bool reads_records() const { return reads_records_; }
  // Those of no record.
  const std::string& empty() const { return empty_; }

  // Writes each row's totals, one after the other.
  void Write(const Rows& rows, char* to) const;

  std::int64_t Count(Id id, const char* totals) const {
    return TotalsShape::Get<std::int64_t>(totals + Offset(id));
  }
  void SetCount(Id id, char* totals, std::int64_t count) const {
    TotalsShape::Set(totals + Offset(id), count);
  }
  // A time is its nanoseconds.
  Decimal Number(Id id, const char* totals) const {
    return id.kind == Kind::kCount ? Decimal(Count(id, totals))
                                   : TotalsShape::Get<Decimal>(totals + Offset(id));
  }

 private:
  static constexpr std::size_t kKinds = 4;

  std::size_t Offset(Id id) const {
    return starts_[static_cast<std::size_t>(id.kind)] +
           id.index * (id.kind == Kind::kCount ? sizeof(std::int64_t) : sizeof(Decimal));
  }

  std::array<std::vector<Source>, kKinds> sources_;
  std::array<std::size_t, kKinds> starts_{};
  std::string empty_;
  bool reads_records_ = false;
};

}  // namespace spillway::jobs
