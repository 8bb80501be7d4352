#include <array>

#include "kinds.h"
#include "random.h"

namespace spillway::bench {
namespace {

class RandomLines final : public Generator {
 public:
  explicit RandomLines(uint64_t seed) : random_(seed) {}

 private:
  void AppendRecord(std::string& out) override {
    constexpr uint64_t kPrintableCount = '~' - ' ' + 1;
    std::array<char, 100> line;
    for (size_t start = 0; start < line.size(); start += 4) {
      uint64_t bits = random_.Next();
      for (size_t i = start; i < start + 4; ++i, bits >>= 16) {
        line[i] = static_cast<char>(' ' + (((bits & 0xffff) * kPrintableCount) >> 16));
      }
    }
    line.back() = '\n';
    out.append(line.data(), line.size());
  }

  Random random_;
};

}  // namespace

GeneratorPtr MakeRandomLines(uint64_t seed) { return std::make_unique<RandomLines>(seed); }

}  // namespace spillway::bench
