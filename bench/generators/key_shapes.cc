#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "kinds.h"
#include "random.h"
#include "text.h"

namespace spillway::bench {
namespace {

// One key on each line, without blanks, so that it is a word as well.
class KeyLines final : public Generator {
 public:
  using Shape = void (KeyLines::*)(std::string&);

  KeyLines(Shape shape, uint64_t seed)
      : shape_(shape), random_(seed), ranks_(kCommonKeys, random_.Next()) {}

  void Tiny(std::string& out) { AppendLetters(out, 1 + random_.Below(2), random_.Next()); }

  void Long(std::string& out) {
    const uint32_t rank = ranks_.Next();
    AppendLetters(out, 500 + Scramble(rank) % 501, rank);
  }

  void AnyLength(std::string& out) {
    Random of_key(ranks_.Next());
    const uint64_t most_bytes = std::min<uint64_t>(1000, 2 << of_key.Below(10));
    AppendLetters(out, 1 + of_key.Below(most_bytes), of_key.Next());
  }

  void Prefixed(std::string& out) {
    AppendLetters(out, 150, 0);
    AppendLetters(out, 50, random_.Below(4));
    AppendAll(out, "/", random_.Below(300'000));
  }

  void Equal(std::string& out) { AppendLetters(out, 24, 0); }
  void Distinct(std::string& out) { AppendLetters(out, 20, random_.Next()); }
  void OneHot(std::string& out) { random_.Below(2) == 0 ? Equal(out) : Distinct(out); }

  // Turns from few keys to distinct ones, or back, whenever the number of lines has doubled.
  void Shifting(std::string& out) {
    AppendLetters(out, 20, std::bit_width(line_) % 2 == 0 ? random_.Next() : ranks_.Next());
  }

  void Sorted(std::string& out) { AppendInOrder(out, line_); }
  void Reversed(std::string& out) { AppendInOrder(out, 999'999'999'999 - line_); }
  void NearlySorted(std::string& out) { AppendInOrder(out, line_ + random_.Below(1000)); }

  void Numbers(std::string& out) {
    if (random_.Below(4) == 0) out += '-';
    const uint64_t limit = uint64_t{16} << random_.Below(40);
    AppendAll(out, 1 + random_.Below(limit));
  }

 private:
  static constexpr uint32_t kCommonKeys = 100'000;

  static void AppendLetters(std::string& out, size_t count, uint64_t seed) {
    Random letters(seed);
    for (uint64_t bits = 0; count > 0; --count, bits /= 26) {
      if (bits < 1 << 16) bits = letters.Next();
      out += static_cast<char>('a' + bits % 26);
    }
  }

  void AppendInOrder(std::string& out, uint64_t place) {
    AppendAll(out, "event-", Padded{place, 12}, "-");
    AppendLetters(out, 30, random_.Next());
  }

  void AppendRecord(std::string& out) override {
    std::invoke(shape_, this, out);
    out += '\n';
    ++line_;
  }

  Shape shape_;
  Random random_;
  Zipf ranks_;
  uint64_t line_ = 0;
};

constexpr std::pair<std::string_view, KeyLines::Shape> kShapes[] = {
    {"tiny", &KeyLines::Tiny},
    {"long", &KeyLines::Long},
    {"any-length", &KeyLines::AnyLength},
    {"prefixed", &KeyLines::Prefixed},
    {"equal", &KeyLines::Equal},
    {"distinct", &KeyLines::Distinct},
    {"one-hot", &KeyLines::OneHot},
    {"shifting", &KeyLines::Shifting},
    {"sorted", &KeyLines::Sorted},
    {"reversed", &KeyLines::Reversed},
    {"nearly-sorted", &KeyLines::NearlySorted},
    {"numbers", &KeyLines::Numbers},
};

}  // namespace

GeneratorPtr MakeKeyLines(std::string_view shape, uint64_t seed) {
  for (const auto& [name, append] : kShapes) {
    if (shape == name) return std::make_unique<KeyLines>(append, seed);
  }
  return nullptr;
}

}  // namespace spillway::bench
