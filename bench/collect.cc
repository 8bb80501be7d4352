// Times Collect over integer pairs that are already in memory, for the race.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/spillway.h>

namespace {

struct Sale {
  std::int64_t shop, cents;
};

struct Till {
  std::int32_t branch = 0;
  std::int64_t number = 0;
  SPILLWAY_FIELDS(branch, number);
};

std::vector<Sale> ReadSales(const char* path) {
  std::vector<Sale> sales(std::filesystem::file_size(path) / sizeof(Sale));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(sales.data()),
            static_cast<std::streamsize>(sales.size() * sizeof(Sale)));
  return sales;
}

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Job>
void Time(const Job& job, const std::vector<Sale>& sales, const spillway::Options& options,
          const char* output_path) {
  const auto start = std::chrono::steady_clock::now();
  const auto results = spillway::Collect(job, sales, options);
  std::cout << SecondsSince(start) << '\n';

  std::ofstream output(output_path);
  output.exceptions(std::ios::failbit | std::ios::badbit);
  for (const auto& result : results) output << spillway::ToText(result) << '\n';
  output.close();
}

// For small inputs, in a program that has run jobs before.
template <class Job>
void TimeWarm(const Job& job, const std::vector<Sale>& sales, const spillway::Options& options) {
  std::vector<double> seconds(1001);
  for (double& one : seconds) {
    const auto start = std::chrono::steady_clock::now();
    spillway::Collect(job, sales, options);
    one = SecondsSince(start);
  }
  std::ranges::sort(seconds);
  std::cout << seconds[seconds.size() / 2] << '\n';
}

struct LowerMedian {
  void operator()(std::int64_t shop, auto& values, auto& emit) const {
    thread_local std::vector<std::int64_t> all;
    all.clear();
    for (const std::int64_t cents : values) all.push_back(cents);
    const auto middle = all.begin() + static_cast<std::ptrdiff_t>((all.size() - 1) / 2);
    std::ranges::nth_element(all, middle);
    emit(shop, *middle);
  }
};

void TimeJob(std::string_view name, const std::vector<Sale>& sales, spillway::Options options,
             const char* output_path) {
  const auto time = [&](const auto& job) { Time(job, sales, options, output_path); };
  const auto by_shop = spillway::Map<std::int64_t, std::int64_t>(
      [](const Sale& sale, auto& emit) { emit(sale.shop, sale.cents); });
  const auto by_till = spillway::Map<Till, std::int64_t>([](const Sale& sale, auto& emit) {
    emit({static_cast<std::int32_t>(sale.shop % 1000), sale.shop / 1000}, sale.cents);
  });
  if (name == "reducers") options.reducers = 1000;

  if (name == "sum" || name == "reducers") return time(by_shop.Combine(std::plus{}));
  if (name == "warm") return TimeWarm(by_shop.Combine(std::plus{}), sales, options);
  if (name == "struct") return time(by_till.Combine(std::plus{}));
  if (name == "comparator") return time(by_shop.Combine(std::plus{}).SortKeysBy(std::greater{}));
  if (name == "median") return time(by_shop.Reduce(LowerMedian()));
  throw std::invalid_argument("there is no job " + std::string(name));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: spillway-bench-collect sum|warm|struct|comparator|median|reducers "
                 "PAIRS_FILE THREADS OUTPUT_FILE\n";
    return 2;
  }
  try {
    TimeJob(argv[1], ReadSales(argv[2]), {.threads = std::stoi(argv[3])}, argv[4]);
  } catch (const std::exception& error) {
    std::cerr << "spillway-bench-collect: " << error.what() << '\n';
    return 1;
  }
}
