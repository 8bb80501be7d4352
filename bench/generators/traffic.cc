#include "kinds.h"
#include "random.h"
#include "text.h"

namespace spillway::bench {
namespace {

class Traffic final : public Generator {
 public:
  explicit Traffic(uint64_t seed) : random_(seed), words_(MakeVocabulary(5'000, random_)) {}

 private:
  static constexpr uint64_t kPhoneCount = 8'000'000;

  void AppendRecord(std::string& out) override {
    const auto phone = static_cast<uint32_t>(random_.Below(kPhoneCount));
    AppendAll(out, ++id_, "\t", 13'000'000'000 + Scramble(phone), "\t", Address{phone});
    AppendAll(out, "\t", words_[random_.Below(words_.size())], ".example.com");
    AppendAll(out, "\t", random_.Below(10'000));
    AppendAll(out, "\t", random_.Below(100'000));
    out += random_.Below(20) == 0 ? "\t404\n" : "\t200\n";
  }

  Random random_;
  std::vector<std::string> words_;
  uint64_t id_ = 0;
};

}  // namespace

GeneratorPtr MakeTraffic(uint64_t seed) { return std::make_unique<Traffic>(seed); }

}  // namespace spillway::bench
