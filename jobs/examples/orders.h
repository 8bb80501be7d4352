// The two tables of the join examples, and the command line that both have.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <spillway/main.h>

namespace spillway::jobs {

struct Order {
  std::string_view id;
  std::string_view product_id;
  std::uint64_t amount = 0;
};

struct Product {
  std::string_view id;
  std::string_view name;
};

// Both return nothing for a blank line, and throw for a bad one.
std::optional<Order> ParseOrder(std::string_view line);
std::optional<Product> ParseProduct(std::string_view line);

// What is printed after an order's id.
struct Purchase {
  std::string_view product_name;
  std::uint64_t amount = 0;
  SPILLWAY_FIELDS(product_name, amount)
};

void CountUnknownProduct(Context& context);

// Main for a join. The command's input is the orders.
int JoinExampleMain(std::string_view example, std::string_view method,
                    Stats (*join)(const Command& command, const Files& products), int argc,
                    char** argv);

}  // namespace spillway::jobs
