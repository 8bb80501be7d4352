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

  shape_ = {sources_[0].size(), sources_[1].size(), sources_[2].size(), sources_[3].size(),
            sources_[4].size()};
  for (std::size_t later = 1; later < kKinds; ++later) {
    starts_[later] = starts_[later - 1] + sources_[later - 1].size();
  }
  empty_.assign(shape_.bytes(), '\0');
  for (std::size_t number = 0; number < shape_.numbers(); ++number) {
    shape_.SetNumber(&empty_[Offset({Kind::kSum, number})], Decimal());
  }
  return {kind, sources.size() - 1};
}

void Totals::Write(const Rows& batch, char* to, std::size_t stride) const {
  const Rows rows = batch;
  const TotalsShape shape = shape_;
  for (std::size_t kind = 0; kind < static_cast<std::size_t>(Kind::kPick); ++kind) {
    for (const Source& source : sources_[kind]) {
      const auto write_column = [=](auto from) {
        char* at = to;
        for (std::size_t row = 0; row < rows.size(); ++row, at += stride) {
          kind == 0 ? TotalsShape::Set(at, CountOf(rows[row], from))
                    : shape.SetNumber(at, NumberOf(rows[row], from));
        }
      };
      std::visit(write_column, source);
      to += TotalsShape::kWordBytes;
    }
  }
}

}  // namespace spillway::jobs
