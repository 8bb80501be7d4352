#include "orders.h"

#include <algorithm>
#include <string>

#include "fields.h"

namespace spillway::jobs {

std::optional<Order> ParseOrder(std::string_view line) {
  const Fields fields(line, "order id, product id, amount");
  if (fields.is_blank()) return std::nullopt;
  fields.RequireSize(3);
  return Order{fields.Text(0, "order id"), fields.Text(1, "product id"),
               fields.WholeNumber(2, "amount")};
}

std::optional<Product> ParseProduct(std::string_view line) {
  const Fields fields(line, "product id, name");
  if (fields.is_blank()) return std::nullopt;
  fields.RequireSize(2);
  return Product{fields.Text(0, "product id"), fields.Text(1, "name")};
}

void CountUnknownProduct(Context& context) { ++context.Counter("Join", "UNKNOWN_PRODUCTS"); }

int JoinExampleMain(std::string_view example, std::string_view method,
                    Stats (*join)(const Command&, const Files&), int argc, char** argv) {
  const std::string name = "spillway example " + std::string(example);
  std::string products;
  const Program program{
      .name = name,
      .description =
          std::string(method) +
          "\n\n"
          "Reads:  order id, product id, amount (tab-separated)\n"
          "Prints: order id, product name, amount\n\n"
          "An order for an unknown product gets an empty name, and a warning counts such\n"
          "orders. A product that is listed twice is an error.",
      .examples = name + " --products examples/products.tsv examples/orders.tsv",
      .flags = {{.names = "--products",
                 .help = "Lines of product id, tab, name",
                 .value = &products,
                 .value_name = "PATH",
                 .required = true}}};
  return Main(program, argc, argv, [&](const Command& command) {
    if (products == "-" && std::ranges::contains(command.input.paths, "-")) {
      throw Error(ErrorCode::kUsage, "standard input cannot be both the orders and the products");
    }
    command.add_input(products);
    Stats stats = join(command, products);
    if (const std::int64_t orders = stats.counters["Join.UNKNOWN_PRODUCTS"]; orders != 0) {
      command.warn("orders whose product is not in " + products + ": " + std::to_string(orders));
    }
    return stats;
  });
}

}  // namespace spillway::jobs
