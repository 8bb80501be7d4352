// The engine sorts each key's values, so the reducer holds none of them.
#include <cstdint>
#include <limits>
#include <string_view>

#include <spillway/spillway.h>

#include "examples.h"
#include "fields.h"

namespace spillway::jobs {
namespace {

struct Item {
  std::string_view product;
  std::string_view price_as_written;
  double price = 0;
  SPILLWAY_FIELDS(product, price_as_written, price)
};

void MapItem(std::string_view line, Emitter<std::string_view, Item>& emit) {
  const Fields fields(line, "order, product, price");
  if (fields.is_blank()) return;
  fields.RequireSize(3);
  const std::string_view order = fields.Text(0, "order");
  emit(order, {fields.Text(1, "product"), fields[2], fields.Decimal(2, "price")});
}

auto DearestItems(std::uint64_t most_items) {
  using ProductAndPrice = std::pair<std::string_view, std::string_view>;
  return Map<std::string_view, Item>(MapItem)
      .SortValuesBy([](const Item& item) { return Descending<double>(item.price); })
      .Reduce<std::string_view, ProductAndPrice>(
          [=](std::string_view order, auto& items, auto& emit) {
            std::uint64_t rank = 0;
            for (const Item& item : items) {
              if (++rank > most_items) break;
              emit(order, {item.product, item.price_as_written});
            }
          });
}

}  // namespace

int SecondarySortMain(int argc, char** argv) {
  std::uint64_t most_items = std::numeric_limits<std::uint64_t>::max();
  const Program program{
      .name = "spillway example secondary-sort",
      .description =
          "Lists each order's items, highest price first. Ties stay in input order.\n\n"
          "Reads and prints: order, product, price (tab-separated)",
      .examples =
          "spillway example secondary-sort examples/items.tsv\n"
          "spillway example secondary-sort --top 1 examples/items.tsv",
      .flags = {{"--top", "Print only this many items of each order", &most_items}}};
  return Main(program, argc, argv, [&](const Command& command) {
    return Run(DearestItems(most_items), Read(command.input), command.TextOutput(),
               command.options);
  });
}

}  // namespace spillway::jobs
