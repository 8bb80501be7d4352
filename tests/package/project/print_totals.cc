#include "totals_by_shop.cc"

#include <iostream>

int main() {
  for (const auto& [shop, cents] : TotalsByShop({{7, 250}, {-1, 5}, {7, 50}})) {
    std::cout << shop << ' ' << cents << '\n';
  }
}
