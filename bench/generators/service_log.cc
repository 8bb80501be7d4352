#include "kinds.h"
#include "log_clock.h"
#include "random.h"
#include "text.h"

namespace spillway::bench {
namespace {

class ServiceLog final : public Generator {
 public:
  ServiceLog(uint64_t seed, bool is_syslog)
      : is_syslog_(is_syslog),
        random_(seed),
        operations_(kOperationCount, random_.Next()),
        words_(MakeVocabulary(5'000, random_)) {}

 private:
  static constexpr uint32_t kOperationCount = 500;

  void AppendRecord(std::string& out) override {
    clock_.NextRecord(random_);
    is_syslog_ ? AppendSyslogStart(out) : AppendOwnStart(out);
    out += " trace=";
    AppendAll(out, Padded{random_.Next(), 20});
    if (random_.Below(5) < 3) AppendTiming(out);
    for (uint64_t count = 2 + random_.Below(10); count > 0; --count) {
      AppendAll(out, " ", words_[random_.Below(words_.size())]);
    }
    out += '\n';
  }

  void AppendOwnStart(std::string& out) {
    constexpr std::string_view kLevels[] = {"INFO", "INFO", "INFO", "DEBUG", "WARN"};
    AppendAll(out, clock_.iso_text(), " ", random_.Pick(kLevels));
    AppendAll(out, " [worker-", random_.Below(32), "]");
  }

  void AppendSyslogStart(std::string& out) {
    const std::string_view time = clock_.apache_text();
    AppendAll(out, time.substr(3, 3), " ", time[0] == '0' ? " " : time.substr(0, 1),
              time.substr(1, 1), " ", time.substr(12, 8), " web-", random_.Below(32));
    const uint32_t program = operations_.Next();
    AppendAll(out, " ", words_[2000 + program]);
    if (program % 4 != 1) AppendAll(out, "[", random_.Below(100'000), "]");
    out += ':';
  }

  void AppendTiming(std::string& out) {
    const uint32_t operation = operations_.Next();
    const uint64_t scale_milliseconds = uint64_t{8} << random_.Below(12);
    AppendAll(out, " finished ", words_[1000 + operation % 20], ".", words_[2000 + operation],
              " in ", random_.Below(scale_milliseconds), " ms:");
  }

  bool is_syslog_;
  Random random_;
  Zipf operations_;
  std::vector<std::string> words_;
  LogClock clock_;
};

}  // namespace

GeneratorPtr MakeServiceLog(uint64_t seed) { return std::make_unique<ServiceLog>(seed, false); }

GeneratorPtr MakeSyslog(uint64_t seed) { return std::make_unique<ServiceLog>(seed, true); }

}  // namespace spillway::bench
