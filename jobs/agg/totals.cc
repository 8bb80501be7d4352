#include "totals.h"

namespace spillway::jobs {
namespace {

std::int64_t CountOf(Row, Totals::EachRecord) { return 1; }
std::int64_t CountOf(Row row, NumberField field) { return row[field].is_null() ? 0 : 1; }
std::int64_t CountOf(Row, auto) { return 0; }

Decimal NumberOf(Row row, NumberField field) { return row[field]; }
Decimal NumberOf(Row row, TimeField field) {
  return row[field] == kNoTime ? Decimal() : Decimal(row[field]);
}
Decimal NumberOf(Row, auto) { return {}; }

}  // namespace

Totals::Id Totals::Add(Kind kind, Source source) {
  std::vector<Source>& sources = sources_[static_cast<std::size_t>(kind)];
  sources.push_back(source);
  reads_records_ |= !std::holds_alternative<NoRecord>(source);

  empty_.assign(sources_[0].size() * sizeof(std::int64_t), '\0');
  for (std::size_t other = 1; other < kKinds; ++other) {
    starts_[other] = empty_.size();
    for (std::size_t left = sources_[other].size(); left != 0; --left) {
      empty_.resize(empty_.size() + sizeof(Decimal));
      TotalsShape::Set(&empty_[empty_.size() - sizeof(Decimal)], Decimal());
    }
  }
  return {kind, sources.size() - 1};
}

TotalsShape Totals::shape() const {
  return {sources_[0].size(), sources_[1].size(), sources_[2].size(), sources_[3].size()};
}

void Totals::Write(const Rows& batch, char* to) const {
  const Rows rows = batch;
  const std::size_t stride = bytes();
  const auto write_column = [&](const Source& source, auto value_of) {
    std::visit(
        [&](auto from) {
          char* at = to;
          for (std::size_t row = 0; row < rows.size(); ++row, at += stride) {
            TotalsShape::Set(at, value_of(rows[row], from));
          }
        },
        source);
    to += sizeof(value_of(rows[0], EachRecord()));
  };
  for (const Source& source : sources_[0]) {
    write_column(source, [](Row row, auto from) { return CountOf(row, from); });
  }
  for (std::size_t kind = 1; kind < kKinds; ++kind) {
    for (const Source& source : sources_[kind]) {
      write_column(source, [](Row row, auto from) { return NumberOf(row, from); });
    }
  }
}

}  // namespace spillway::jobs
