#include "totals.h"

#include <functional>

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

// Most columns have one scale. Sums that need no aligning are ready in half the time, and the next
// record of a common key has to wait for that. Returns the folds that are left.
Folds AddWhileAlike(TotalsShape shape, Folds folds, std::size_t at) {
  auto fold = folds.begin();
  for (; fold != folds.end(); ++fold) {
    Decimal total = shape.GetNumber(fold->into + at);
    if (!total.AddIfAlike(shape.GetNumber(fold->from + at))) break;
    TotalsShape::Set(fold->into + at, total.words()[0]);
  }
  return {fold, folds.end()};
}

}  // namespace

// One total at a time, so that no loop looks at the shape.
void TotalsShape::operator()(Folds folds) const {
  const TotalsShape shape = *this;  // A store through a char* might alter the members.
  std::size_t at = 0;
  for (; at != shape.counts * kWordBytes; at += kWordBytes) {
    for (const auto [into, from] : folds) {
      Set(into + at, Get<std::int64_t>(into + at) + Get<std::int64_t>(from + at));
    }
  }
  const auto fold_numbers = [&](Folds pairs, auto combine) {
    for (const auto [into, from] : pairs) {
      shape.SetNumber(into + at, combine(shape.GetNumber(into + at), shape.GetNumber(from + at)));
    }
  };
  for (std::size_t left = shape.sums; left != 0; --left, at += kWordBytes) {
    fold_numbers(AddWhileAlike(shape, folds, at), std::plus());
  }
  for (std::size_t left = shape.minima; left != 0; --left, at += kWordBytes) {
    fold_numbers(
        folds, [](Decimal a, Decimal b) { return a.is_null() || (b < a && !b.is_null()) ? b : a; });
  }
  for (std::size_t left = shape.maxima; left != 0; --left, at += kWordBytes) {
    fold_numbers(folds, [](Decimal a, Decimal b) { return a < b ? b : a; });
  }
  for (at = shape.pick_offset(0); at != shape.bytes(); at += Pick::kBytes) {
    for (const auto [into, from] : folds) Pick::Fold(into + at, from + at);
  }
}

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
