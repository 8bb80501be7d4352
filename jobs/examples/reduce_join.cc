// Two inputs, each with its own mapper, meet in the reducer. Neither has to fit in memory.
#include <stdexcept>
#include <string>

#include <spillway/spillway.h>

#include "examples.h"
#include "orders.h"

namespace spillway::jobs {
namespace {

struct TaggedRow {
  bool is_product = false;
  std::string_view text;  // A product's name, or an order's id.
  std::uint64_t amount = 0;
  SPILLWAY_FIELDS(is_product, text, amount)
};

void TagProduct(std::string_view line, Emitter<std::string_view, TaggedRow>& emit) {
  if (const auto product = ParseProduct(line)) emit(product->id, {true, product->name});
}

void MapOrder(std::string_view line, Emitter<std::string_view, TaggedRow>& emit) {
  if (const auto order = ParseOrder(line))
    emit(order->product_id, {false, order->id, order->amount});
}

void JoinRows(std::string_view /*product_id*/, Values<std::string_view, TaggedRow>& rows,
              Emitter<std::string_view, Purchase>& emit) {
  std::string name;  // A copy, since a row lasts only until the next.
  for (const TaggedRow& row : rows) {
    if (row.is_product) {
      if (!name.empty()) throw std::runtime_error("the product is listed twice");
      name = row.text;
    } else {
      if (name.empty()) CountUnknownProduct(emit.context());
      emit(row.text, {name, row.amount});
    }
  }
}

Stats JoinInReducer(const Command& command, const Files& products) {
  const auto job = Map<std::string_view, TaggedRow>().Reduce<std::string_view, Purchase>(JoinRows);
  // Values arrive in input order, so a product comes before its orders and they can stream past.
  return Run(
      job,
      Inputs(WithMapper(Read(products), TagProduct), WithMapper(Read(command.input), MapOrder)),
      command.TextOutput(), command.options);
}

}  // namespace

int ReduceJoinMain(int argc, char** argv) {
  return JoinExampleMain("reduce-join",
                         "Joins orders to products by sorting both. Rows come by product id.",
                         JoinInReducer, argc, argv);
}

}  // namespace spillway::jobs
