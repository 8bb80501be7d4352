#include <algorithm>

#include "kinds.h"
#include "random.h"
#include "text.h"

namespace spillway::bench {
namespace {

class ZipfWords final : public Generator {
 public:
  explicit ZipfWords(uint64_t seed)
      : random_(seed),
        ranks_(kWordCount, random_.Next()),
        words_(MakeVocabulary(kWordCount, random_)) {}

 private:
  static constexpr uint32_t kWordCount = 500'000;

  void AppendRecord(std::string& out) override {
    // Sizing the line first lets the cache misses on its rare words overlap.
    line_.resize(4 + random_.Below(17));
    size_t line_bytes = 0;
    for (std::string_view& word : line_) {
      word = words_[ranks_.Next()];
      line_bytes += word.size() + 1;
    }
    out.append(line_bytes, ' ');
    char* next = out.data() + out.size() - line_bytes;
    for (std::string_view word : line_) next = std::copy(word.begin(), word.end(), next) + 1;
    out.back() = '\n';
  }

  Random random_;
  Zipf ranks_;
  std::vector<std::string> words_;
  std::vector<std::string_view> line_;
};

}  // namespace

GeneratorPtr MakeZipfWords(uint64_t seed) { return std::make_unique<ZipfWords>(seed); }

}  // namespace spillway::bench
