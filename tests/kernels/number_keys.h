// Shared by the tests of the two tables that fold number keys.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>

#include <spillway/detail/total_finder.h>

#include "fold_layout.h"
#include "support/packed_records.h"

namespace spillway::detail {

using NumberTotals = std::map<std::uint64_t, std::uint64_t>;

inline void AddNumber(char* total, std::uint64_t more) {
  Store(total, Load<std::uint64_t>(total) + more);
}

// Sums values of eight bytes.
inline FoldLayout SumLayout(std::size_t key_bytes) {
  return {key_bytes, sizeof(std::uint64_t), nullptr, [](const void*, std::span<const Fold> folds) {
            for (const Fold& fold : folds) AddNumber(fold.into, Load<std::uint64_t>(fold.from));
          }};
}

inline void AddNumberRecord(test::PackedRecords& records, std::uint64_t key, std::size_t key_bytes,
                            std::string_view value) {
  std::array<char, sizeof key> bytes{};
  records.Add({bytes.data(), StoreNumberKey(bytes.data(), key, key_bytes)}, value);
}

// Gives each record a value of its own, and adds that to `totals`.
inline test::PackedRecords NumberRecords(std::span<const std::uint64_t> keys, std::size_t key_bytes,
                                         NumberTotals& totals) {
  test::PackedRecords records;
  for (const std::uint64_t key : keys) {
    const std::uint64_t value = records.bytes().size() + 1;
    AddNumberRecord(records, key, key_bytes, {reinterpret_cast<const char*>(&value), sizeof value});
    totals[key] += value;
  }
  return records;
}

inline std::uint64_t NumberKeyOf(const Record& record) {
  return LoadNumberKey(record.key_data, record.key_bytes);
}

inline void AddUp(std::string_view packed, NumberTotals& totals) {
  for (const Record& record : test::Unpack(packed)) {
    totals[NumberKeyOf(record)] += Load<std::uint64_t>(record.value_data);
  }
}

}  // namespace spillway::detail
