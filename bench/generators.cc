#include "generators.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <stdexcept>
#include <unordered_set>
#include <utility>
#include <vector>

namespace spillway::bench {
namespace {

// SplitMix64. The standard distributions differ between libraries, so they are not used. For the
// same reason, no expression in this file draws twice in an unspecified order.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t Below(uint64_t limit) { return Next() % limit; }

  template <class Choices>
  auto Pick(const Choices& choices) {
    return choices[Below(std::size(choices))];
  }

 private:
  uint64_t state_;
};

// Draws from [0, count), giving i a probability proportional to 1 / (i + 1).
class Zipf {
 public:
  Zipf(uint32_t count, uint64_t seed)
      : count_(count), octave_count_(static_cast<uint64_t>(std::bit_width(count))), random_(seed) {}

  uint32_t Next() {
    while (ready_count_ == 0) Refill();
    return ready_[--ready_count_];
  }

 private:
  // Picks an octave [low, 2 * low) and a rank in it uniformly, then keeps the rank with
  // probability low / rank. Working in batches avoids a branch that cannot be predicted.
  void Refill() {
    for (size_t attempt = 0; attempt < ready_.size(); ++attempt) {
      const uint64_t bits = random_.Next();
      const uint64_t low = uint64_t{1} << (((bits >> 32) * octave_count_) >> 32);
      const uint64_t rank = low + (bits & (low - 1));
      const bool kept = (random_.Next() >> 32) * rank < (low << 32);
      ready_[ready_count_] = static_cast<uint32_t>(rank - 1);
      ready_count_ += static_cast<size_t>(kept & (rank <= count_));
    }
  }

  uint64_t count_;
  uint64_t octave_count_;
  Random random_;
  std::array<uint32_t, 256> ready_{};
  size_t ready_count_ = 0;
};

// Returns distinct words, commonest first. As in prose, common words are short and rare ones long.
std::vector<std::string> MakeVocabulary(uint32_t count, Random& random) {
  constexpr std::string_view kLetters =
      "eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrr"
      "ddddllllcccuuummwwffggyyppbvkjxqz";
  std::vector<std::string> words;
  std::unordered_set<std::string> seen(count);
  while (words.size() < count) {
    const auto rarity = static_cast<uint64_t>(std::bit_width(words.size()));
    uint64_t length = 1 + rarity / 4 + random.Below(4 + rarity / 4);
    if (rarity > 10 && random.Below(16) == 0) length += random.Below(12);  // A compound.
    std::string word(length, ' ');
    for (char& letter : word) letter = random.Pick(kLetters);
    if (seen.insert(word).second) words.push_back(std::move(word));
  }
  return words;
}

void AppendNumber(uint64_t number, std::string& out) {
  char digits[20];
  const char* end = std::to_chars(digits, std::end(digits), number).ptr;
  out.append(digits, static_cast<size_t>(end - digits));
}

void AppendTwoDigits(uint64_t number, std::string& out) {
  if (number < 10) out += '0';
  AppendNumber(number, out);
}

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

class AccessLog final : public Generator {
 public:
  explicit AccessLog(uint64_t seed)
      : random_(seed),
        clients_(kClientCount, random_.Next()),
        path_ranks_(kPathCount, random_.Next()),
        words_(MakeVocabulary(kWordCount, random_)) {
    for (uint32_t i = 0; i < kPathCount; ++i) paths_.push_back(MakePath());
    for (uint32_t i = 0; i < kAgentCount; ++i) agents_.push_back(MakeAgent());
    AdvanceClock();
  }

 private:
  static constexpr uint32_t kClientCount = 2'000'000;
  static constexpr uint32_t kPathCount = 50'000;
  static constexpr uint32_t kWordCount = 5'000;
  static constexpr uint32_t kAgentCount = 400;
  static constexpr uint64_t kRequestsPerSecond = 50;

  void AppendRecord(std::string& out) override {
    if (random_.Below(kRequestsPerSecond) == 0) AdvanceClock();
    const uint32_t client = clients_.Next();
    AppendAddress(client, out);
    out += " - ";
    out += client % 32 == 31 ? std::string_view(words_[client % kWordCount]) : "-";
    out += " [";
    out += time_text_;
    out += "] \"";
    AppendRequest(out);
    out += "\" ";
    AppendStatusAndBytes(out);
    out += " \"";
    AppendReferer(out);
    out += "\" \"";
    out += agents_[client % kAgentCount];
    out += "\"\n";
  }

  // Each step is invertible, so distinct clients get distinct addresses.
  static void AppendAddress(uint32_t client, std::string& out) {
    uint32_t address = (client + 1) * 0x9e3779b1U;
    address = (address ^ (address >> 15)) * 0x85ebca6bU;
    for (int shift = 24; shift >= 0; shift -= 8) {
      AppendNumber((address >> shift) & 0xff, out);
      if (shift > 0) out += '.';
    }
  }

  void AppendRequest(std::string& out) {
    constexpr std::string_view kOtherMethods[] = {"POST ", "POST ", "POST ", "HEAD ", "PUT "};
    out += random_.Below(8) == 0 ? random_.Pick(kOtherMethods) : "GET ";
    out += paths_[path_ranks_.Next()];
    if (random_.Below(5) == 0) {
      out += "?q=";
      out += words_[random_.Below(kWordCount)];
      out += "&page=";
      AppendNumber(1 + random_.Below(40), out);
    }
    out += random_.Below(3) == 0 ? " HTTP/2.0" : " HTTP/1.1";
  }

  void AppendStatusAndBytes(std::string& out) {
    constexpr uint64_t kOtherStatuses[] = {304, 304, 304, 304, 304, 304, 404, 404, 404, 404,
                                           301, 302, 302, 206, 400, 401, 403, 500, 502, 503};
    const uint64_t status = random_.Below(5) == 0 ? random_.Pick(kOtherStatuses) : 200;
    AppendNumber(status, out);
    out += ' ';
    if (status == 304) {
      out += '-';  // How Apache logs a response without a body.
      return;
    }
    const uint64_t scale_bytes = uint64_t{128} << random_.Below(status < 300 ? 12 : 3);
    AppendNumber(scale_bytes + random_.Below(scale_bytes), out);
  }

  void AppendReferer(std::string& out) {
    constexpr std::string_view kOutsideReferers[] = {"-", "-", "-", "https://search.example.org/",
                                                     "https://news.example.net/item?id=20417"};
    if (random_.Below(2) == 0) {
      out += random_.Pick(kOutsideReferers);
      return;
    }
    out += "https://www.example.com";
    out += paths_[path_ranks_.Next()];
  }

  void AdvanceClock() {
    constexpr std::string_view kMonths[] = {"/Jan/", "/Feb/", "/Mar/", "/Apr/", "/May/", "/Jun/",
                                            "/Jul/", "/Aug/", "/Sep/", "/Oct/", "/Nov/", "/Dec/"};
    now_ += std::chrono::seconds(1);
    const auto midnight = std::chrono::floor<std::chrono::days>(now_);
    const std::chrono::year_month_day date(midnight);
    const auto second = static_cast<uint64_t>((now_ - midnight).count());
    time_text_.clear();
    AppendTwoDigits(static_cast<unsigned>(date.day()), time_text_);
    time_text_ += kMonths[static_cast<unsigned>(date.month()) - 1];
    time_text_ += std::to_string(static_cast<int>(date.year()));
    for (uint64_t part : {second / 3600, second / 60 % 60, second % 60}) {
      time_text_ += ':';
      AppendTwoDigits(part, time_text_);
    }
    time_text_ += " +0000";
  }

  std::string MakePath() {
    constexpr std::string_view kSections[] = {"", "/blog", "/products", "/api/v2", "/static/img"};
    constexpr std::string_view kEndings[] = {"", "", "/", ".html", ".jpg", ".png", ".js", ".css"};
    std::string path(random_.Pick(kSections));
    for (uint64_t depth = 1 + random_.Below(3); depth > 0; --depth) {
      path += '/';
      path += random_.Pick(words_);
    }
    if (random_.Below(4) == 0) {
      path += '/';
      AppendNumber(random_.Below(100'000), path);
    }
    path += random_.Pick(kEndings);
    return path;
  }

  std::string MakeAgent() {
    // The text before and after a version number.
    constexpr std::pair<std::string_view, std::string_view> kAgents[] = {
        {"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/",
         ".0.0.0 Safari/537.36"},
        {"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/",
         ".0.0.0 Mobile Safari/537.36"},
        {"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
         "Version/",
         ".1 Safari/605.1.15"},
        {"Mozilla/5.0 (X11; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/", ".0"},
        {"Mozilla/5.0 (compatible; ExampleBot/2.", "; +https://bot.example.org/about)"},
        {"curl/7.", ".1"}};
    const auto [before, after] = random_.Pick(kAgents);
    std::string agent(before);
    AppendNumber(60 + random_.Below(80), agent);
    agent += after;
    return agent;
  }

  Random random_;
  Zipf clients_;
  Zipf path_ranks_;
  std::vector<std::string> words_;
  std::vector<std::string> paths_;
  std::vector<std::string> agents_;
  std::chrono::sys_seconds now_ = std::chrono::sys_days(std::chrono::year(2026) / 9 / 1);
  std::string time_text_;
};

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

void Generator::Append(size_t bytes, std::string& out) {
  const size_t start = out.size();
  while (out.size() - start < bytes) AppendRecord(out);
}

std::unique_ptr<Generator> MakeGenerator(std::string_view kind, uint64_t seed) {
  if (kind == "zipf-words") return std::make_unique<ZipfWords>(seed);
  if (kind == "random-lines") return std::make_unique<RandomLines>(seed);
  if (kind == "access-log") return std::make_unique<AccessLog>(seed);
  constexpr std::string_view kPairsPrefix = "pairs-";
  if (kind.starts_with(kPairsPrefix)) {
    const char* end = kind.data() + kind.size();
    int64_t key_count = 0;
    if (std::from_chars(kind.data() + kPairsPrefix.size(), end, key_count).ptr == end &&
        key_count > 0) {
      return std::make_unique<Pairs>(static_cast<uint64_t>(key_count), seed);
    }
  }
  throw std::invalid_argument("unknown kind of input '" + std::string(kind) + "'");
}

std::string Generate(std::string_view kind, size_t bytes, uint64_t seed) {
  std::string out;
  MakeGenerator(kind, seed)->Append(bytes, out);
  return out;
}

}  // namespace spillway::bench
