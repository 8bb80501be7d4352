// The words and numbers that records are made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "random.h"

namespace spillway::bench {

// Returns distinct words, commonest first. As in prose, common words are short and rare ones long.
std::vector<std::string> MakeVocabulary(uint32_t count, Random& random);

// A number with leading zeros.
struct Padded {
  uint64_t number;
  size_t digits;
};

// The IPv4 address of a numbered client.
struct Address {
  uint32_t client;
};

inline void AppendPiece(std::string& out, std::string_view text) { out += text; }
void AppendPiece(std::string& out, uint64_t number);
void AppendPiece(std::string& out, Padded padded);
void AppendPiece(std::string& out, Address address);

// Arguments are evaluated in no fixed order, so at most one may draw a random number.
template <class... Pieces>
void AppendAll(std::string& out, const Pieces&... pieces) {
  (AppendPiece(out, pieces), ...);
}

}  // namespace spillway::bench
