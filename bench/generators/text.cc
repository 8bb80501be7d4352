#include "text.h"

#include <bit>
#include <charconv>
#include <unordered_set>
#include <utility>

namespace spillway::bench {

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

void AppendPiece(std::string& out, uint64_t number) { AppendPiece(out, Padded{number, 0}); }

void AppendPiece(std::string& out, Padded padded) {
  char digits[20];
  const char* end = std::to_chars(digits, std::end(digits), padded.number).ptr;
  const auto count = static_cast<size_t>(end - digits);
  if (count < padded.digits) out.append(padded.digits - count, '0');
  out.append(digits, count);
}

void AppendPiece(std::string& out, Address address) {
  const uint32_t bits = Scramble(address.client);
  AppendAll(out, bits >> 24, ".", (bits >> 16) & 0xff, ".", (bits >> 8) & 0xff, ".", bits & 0xff);
}

}  // namespace spillway::bench
