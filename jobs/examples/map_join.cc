// A small table, loaded once and shared by all threads, spares the large one a sort.
#include <stdexcept>
#include <string>
#include <unordered_map>

#include <spillway/spillway.h>

#include "examples.h"
#include "orders.h"

namespace spillway::jobs {
namespace {

void MapProduct(std::string_view line, Emitter<std::string_view, std::string_view>& emit) {
  if (const auto product = ParseProduct(line)) emit(product->id, product->name);
}

Stats JoinInMapper(const Command& command, const Files& product_files) {
  const auto products = Collect(Map<std::string_view, std::string_view>(MapProduct).MapOnly(),
                                Read(product_files), command.options);
  std::unordered_map<std::string_view, std::string_view, KeyedHash> names;
  for (const auto& [id, name] : products) {
    if (!names.emplace(id, name).second) {
      throw Error(ErrorCode::kBadInput,
                  "product \"" + id + "\" is listed twice in " + product_files.paths.front());
    }
  }

  const auto job = Map<std::string_view, Purchase>([&names](std::string_view line, auto& emit) {
    const auto order = ParseOrder(line);
    if (!order) return;
    const auto found = names.find(order->product_id);
    if (found == names.end()) CountUnknownProduct(emit.context());
    emit(order->id, {found == names.end() ? "" : found->second, order->amount});
  });
  return Run(job.MapOnly(), Read(command.input), command.TextOutput(), command.options);
}

}  // namespace

int MapJoinMain(int argc, char** argv) {
  return JoinExampleMain(
      "map-join", "Joins orders to products, which must fit in memory. Rows come in input order.",
      JoinInMapper, argc, argv);
}

}  // namespace spillway::jobs
