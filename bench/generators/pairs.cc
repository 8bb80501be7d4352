#include "kinds.h"
#include "random.h"

namespace spillway::bench {
namespace {

class Pairs final : public Generator {
 public:
  Pairs(uint64_t key_count, uint64_t seed) : key_count_(key_count), random_(seed) {}

 private:
  static void AppendLittleEndian(uint64_t number, std::string& out) {
    char bytes[8];
    for (size_t i = 0; i < sizeof(bytes); ++i) bytes[i] = static_cast<char>(number >> (8 * i));
    out.append(bytes, sizeof(bytes));
  }

  void AppendRecord(std::string& out) override {
    AppendLittleEndian(random_.Below(key_count_), out);
    AppendLittleEndian(random_.Below(1000), out);
  }

  uint64_t key_count_;
  Random random_;
};

}  // namespace

GeneratorPtr MakePairs(uint64_t key_count, uint64_t seed) {
  return std::make_unique<Pairs>(key_count, seed);
}

}  // namespace spillway::bench
