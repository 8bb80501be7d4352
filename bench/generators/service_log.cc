#include "kinds.h"
#include "log_clock.h"
#include "random.h"
#include "text.h"

namespace spillway::bench {
namespace {

class ServiceLog final : public Generator {
 public:
  explicit ServiceLog(uint64_t seed)
      : random_(seed),
        operations_(kOperationCount, random_.Next()),
        words_(MakeVocabulary(5'000, random_)) {}

 private:
  static constexpr uint32_t kOperationCount = 500;

  void AppendRecord(std::string& out) override {
    constexpr std::string_view kLevels[] = {"INFO", "INFO", "INFO", "DEBUG", "WARN"};
    clock_.NextRecord(random_);
    AppendAll(out, clock_.iso_text(), " ", random_.Pick(kLevels));
    AppendAll(out, " [worker-", random_.Below(32), "] trace=");
    AppendAll(out, Padded{random_.Next(), 20});
    if (random_.Below(5) < 3) AppendTiming(out);
    for (uint64_t count = 2 + random_.Below(10); count > 0; --count) {
      AppendAll(out, " ", words_[random_.Below(words_.size())]);
    }
    out += '\n';
  }

  void AppendTiming(std::string& out) {
    const uint32_t operation = operations_.Next();
    const uint64_t scale_milliseconds = uint64_t{8} << random_.Below(12);
    AppendAll(out, " finished ", words_[1000 + operation % 20], ".", words_[2000 + operation],
              " in ", random_.Below(scale_milliseconds), " ms:");
  }

  Random random_;
  Zipf operations_;
  std::vector<std::string> words_;
  LogClock clock_;
};

}  // namespace

GeneratorPtr MakeServiceLog(uint64_t seed) { return std::make_unique<ServiceLog>(seed); }

}  // namespace spillway::bench
