#include "generators.h"

#include <charconv>
#include <stdexcept>
#include <utility>

#include "kinds.h"

namespace spillway::bench {
namespace {

constexpr std::pair<std::string_view, GeneratorPtr (*)(uint64_t)> kKinds[] = {
    {"zipf-words", MakeZipfWords}, {"random-lines", MakeRandomLines},
    {"access-log", MakeAccessLog}, {"nginx-log", MakeNginxLog},
    {"json-log", MakeJsonLog},     {"service-log", MakeServiceLog},
    {"traffic", MakeTraffic},      {"orders", MakeOrders},
    {"customers", MakeCustomers},  {"products", MakeProducts},
    {"reviews", MakeReviews},      {"json-events", MakeJsonEvents},
    {"logfmt-log", MakeLogfmtLog}, {"escaped-reviews", MakeEscapedReviews},
    {"payments", MakePayments},    {"survey", MakeSurvey},
    {"syslog", MakeSyslog},
};

}  // namespace

void Generator::Append(size_t bytes, std::string& out) {
  const size_t start = out.size();
  while (out.size() - start < bytes) AppendRecord(out);
}

GeneratorPtr MakeGenerator(std::string_view kind, uint64_t seed) {
  for (const auto& [name, make] : kKinds) {
    if (kind == name) return make(seed);
  }
  if (constexpr std::string_view kKeysPrefix = "keys-"; kind.starts_with(kKeysPrefix)) {
    if (GeneratorPtr keys = MakeKeyLines(kind.substr(kKeysPrefix.size()), seed)) return keys;
  }
  constexpr std::string_view kPairsPrefix = "pairs-";
  if (kind.starts_with(kPairsPrefix)) {
    const char* end = kind.data() + kind.size();
    int64_t key_count = 0;
    if (std::from_chars(kind.data() + kPairsPrefix.size(), end, key_count).ptr == end &&
        key_count > 0) {
      return MakePairs(static_cast<uint64_t>(key_count), seed);
    }
  }
  throw std::invalid_argument("unknown kind of input '" + std::string(kind) + "'");
}

std::string KindNames() {
  std::string names;
  for (const auto& [name, make] : kKinds) names += std::string(name) + ", ";
  return names + "keys-SHAPE, pairs-N";
}

std::string Generate(std::string_view kind, size_t bytes, uint64_t seed) {
  std::string out;
  MakeGenerator(kind, seed)->Append(bytes, out);
  return out;
}

}  // namespace spillway::bench
