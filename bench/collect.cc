// Times Collect over integer pairs that are already in memory, for the race.
#include <chrono>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <spillway/spillway.h>

namespace {

struct Sale {
  std::int64_t shop, cents;
};

std::vector<Sale> ReadSales(const char* path) {
  std::vector<Sale> sales(std::filesystem::file_size(path) / sizeof(Sale));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(sales.data()),
            static_cast<std::streamsize>(sales.size() * sizeof(Sale)));
  return sales;
}

void TimeTotals(const char* pairs_path, int threads, const char* output_path) {
  const std::vector<Sale> sales = ReadSales(pairs_path);
  const auto job = spillway::Map<std::int64_t, std::int64_t>([](const Sale& sale, auto& emit) {
                     emit(sale.shop, sale.cents);
                   }).Combine(std::plus{});

  const auto start = std::chrono::steady_clock::now();
  const auto totals = spillway::Collect(job, sales, {.threads = threads});
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';

  std::ofstream output(output_path);
  output.exceptions(std::ios::failbit | std::ios::badbit);
  for (const auto& [shop, cents] : totals) output << shop << '\t' << cents << '\n';
  output.close();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: spillway-bench-collect PAIRS_FILE THREADS OUTPUT_FILE\n";
    return 2;
  }
  try {
    TimeTotals(argv[1], std::stoi(argv[2]), argv[3]);
  } catch (const std::exception& error) {
    std::cerr << "spillway-bench-collect: " << error.what() << '\n';
    return 1;
  }
}
