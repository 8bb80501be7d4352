#pragma once

#include <cstdint>
#include <optional>

namespace spillway::detail {

// Forecasts, from how fast a combine table has been gaining keys, whether a larger one would pay.
// `remaining` is how many records are still to come, where that is known.
class KeyTrend {
 public:
  std::uint64_t records() const { return now_.records; }
  std::uint64_t keys() const { return now_.keys; }

  void Add(std::uint64_t records, std::uint64_t new_keys);

  // Whether the table removes enough duplicates to be worth its probes.
  bool IsUseful() const;
  // Whether new keys are getting so rare that keeping all beats emptying the table when it fills.
  bool IsSlowing(std::optional<double> remaining) const;
  // The number of keys there are, if duplicates are becoming common as they do among keys drawn
  // evenly from a set.
  std::optional<double> EvenSetSize() const;
  // About how many keys the table would hold in the end; errs on the low side.
  double LikelyKeys(std::optional<double> remaining) const;

 private:
  struct Tally {
    std::uint64_t records = 0;
    std::uint64_t keys = 0;

    double hit_rate() const;
  };

  Tally recent() const { return {now_.records - earlier_.records, now_.keys - earlier_.keys}; }
  double SetSize() const;

  Tally now_;
  // As it stood at the last two doublings of the number of keys.
  Tally later_;
  Tally earlier_;
};

}  // namespace spillway::detail
