// Looks for bytes that need an escape, 16 at a time, in text that need not be padded. A test takes
// Bytes and marks those that it finds.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/detail/bytes.h>

namespace spillway::records {

using Bytes = unsigned char __attribute__((vector_size(16)));

// The place of the first marked byte, or 16.
inline std::size_t FirstMarked(auto marks) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(marks);
  return (words[0] != 0 ? std::countr_zero(words[0]) : 64 + std::countr_zero(words[1])) / 8;
}

inline bool AnyMarked(auto marks) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(marks);
  return (words[0] | words[1]) != 0;
}

// The length of the text before the first byte that the test finds.
inline std::size_t PlainBytes(std::string_view text, auto test) {
  std::size_t at = 0;
  for (; at + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
    const auto marks = test(detail::Load<Bytes>(text.data() + at));
    if (AnyMarked(marks)) return at + FirstMarked(marks);
  }
  while (at < text.size() && test(Bytes{static_cast<unsigned char>(text[at])})[0] == 0) ++at;
  return at;
}

template <class Piece>
Piece CopyPiece(std::string_view text, char* to, std::size_t at) {
  const auto piece = detail::Load<Piece>(text.data() + at);
  detail::Store(to + at, piece);
  return piece;
}

// Copies a short text as its first piece and its last, and returns those, repeated.
template <class Piece>
Bytes CopyEnds(std::string_view text, char* to) {
  using Pieces [[gnu::vector_size(sizeof(Bytes))]] = Piece;
  Pieces pieces = Pieces{} + CopyPiece<Piece>(text, to, 0);
  pieces[0] = CopyPiece<Piece>(text, to, text.size() - sizeof(Piece));
  return std::bit_cast<Bytes>(pieces);
}

// Copies the text, and returns whether the test finds nothing in it.
[[gnu::always_inline]] inline bool CopyIfPlain(std::string_view text, char* to, auto test) {
  decltype(test(Bytes{})) marks = {};
  if (text.size() >= sizeof(Bytes)) {
    const std::size_t last = text.size() - sizeof(Bytes);
    for (std::size_t at = 0; at < text.size(); at += sizeof(Bytes)) {
      marks |= test(CopyPiece<Bytes>(text, to, std::min(at, last)));
    }
  } else if (text.size() >= 8) {
    marks = test(CopyEnds<std::uint64_t>(text, to));
  } else if (text.size() >= 4) {
    marks = test(CopyEnds<std::uint32_t>(text, to));
  } else if (text.size() >= 2) {
    marks = test(CopyEnds<std::uint16_t>(text, to));
  } else if (text.size() == 1) {
    marks = test(Bytes{} + CopyPiece<unsigned char>(text, to, 0));
  }
  return !AnyMarked(marks);
}

}  // namespace spillway::records
