// A tournament tree that merges sorted sources with one integer comparison per match.
//
// Each node caches the part of its loser's key that decided the match, as an offset-value code:
// the first column at which the key differs from the winner's, and that column's bytes. All codes
// on the winner's path are relative to the winner, as is the code of the record that replaces it,
// so they compare directly however long a prefix the keys share. Only equal codes need the keys.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <spillway/detail/record.h>

#include "record_order.h"

namespace spillway::detail {

class LoserTree {
 public:
  // heads[i] is the current record of source i as a run stores it, and there is at least one
  // source. The tree updates `heads`, which must outlive it. If records have an order, equal keys
  // go by that and then to the earlier source. Otherwise they come in any order, which is faster.
  LoserTree(const KeyOrder& order, std::span<const char*> heads, std::size_t order_bytes)
      : order_(order),
        order_bytes_(order_bytes),
        salt_mask_(order_bytes != 0 ? 0 : kSaltMask),
        heads_(heads.data()),
        leaves_(std::bit_ceil(heads.size())),
        loser_codes_(leaves_),
        loser_sources_(leaves_) {
    Crown(PlayFirstRound(1, heads.size()));
  }

  bool empty() const { return winner_.code == kExhausted; }
  std::size_t winner() const { return winner_.source; }

  [[gnu::always_inline]] Record HeadOf(std::size_t source) const {
    Record record;
    ReadRunRecord(heads_[source], order_bytes_, record);
    return record;
  }

  // In byte order, Record::shared() of the winner after the previous winner.
  std::uint8_t winner_shared() const { return winner_shared_; }

  // The winner's source has a new head, which holds `record`. Its shared() is relative to the old.
  [[gnu::always_inline]] void ReplaceWinner(const char* head, const Record& record) {
    heads_[winner_.source] = head;
    Replay(CodeOf(winner_.source, record, record.shared()));
  }

  // In place of ReplaceWinner, if the new head has the old one's key and input position. It would
  // win the same matches.
  void RepeatWinner(const char* head) {
    heads_[winner_.source] = head;
    winner_shared_ = kSameKey;
  }

  // For a new tree that continues a merge.
  void set_winner_shared(std::uint8_t shared) { winner_shared_ = shared; }

  void RemoveWinner() { Replay(kExhausted); }

 private:
  static constexpr std::uint64_t kExhausted = ~std::uint64_t{0};
  static constexpr int kSaltBits = 5;
  static constexpr std::uint64_t kSaltMask = (1 << kSaltBits) - 1;

  struct Player {
    std::uint64_t code = kExhausted;
    std::uint64_t source = 0;
  };

  // By a column's length: the mask of its bytes, that length, and the mask of any salt.
  static constexpr auto kColumnForms = [] {
    std::array<std::uint64_t, kColumnBytes + 1> forms{};
    for (std::uint64_t bytes = 0; bytes <= kColumnBytes; ++bytes) {
      forms[bytes] = ~(~std::uint64_t{0} >> 8 * bytes) >> 8 | bytes << kSaltBits |
                     (bytes < kColumnBytes ? kSaltMask : 0);
    }
    return forms;
  }();

  static std::uint8_t SharedIn(std::uint64_t code) {
    return static_cast<std::uint8_t>(~code >> 56);
  }

  // Whether the code's column is the key's last, so that the same code means the same key.
  static bool EndsKey(std::uint64_t code) { return (code >> kSaltBits & 7) < kColumnBytes; }

  // Smaller codes sort first: 255 - shared (8 bits), the column (48), its length (3) and a salt
  // (5). Where equal keys may come in any order, the salt keeps their codes from tying. The loser
  // then keeps its code, which stays below those of all later keys. After the same key, the code is
  // just the input position.
  [[gnu::always_inline]] std::uint64_t CodeOf(std::uint64_t source, const Record& record,
                                              std::uint8_t shared) const {
    if (!order_.is_bytewise()) return 0;
    const std::uint64_t salt = source & salt_mask_;
    const std::uint64_t position = std::uint64_t{static_cast<std::uint8_t>(~shared)} << 56;
    if (shared >= kMaxSharedColumns) [[unlikely]] {
      return shared == kSameKey ? record.order() | salt : position | kColumnBytes << kSaltBits;
    }
    const std::size_t skipped = shared * kColumnBytes;
    const std::size_t bytes = std::min(record.key_bytes - skipped, kColumnBytes);
    const std::uint64_t column = BigEndian(Load<std::uint64_t>(record.key_data + skipped)) >> 8;
    return position | ((column | 0xFF) & kColumnForms[bytes] & (~kSaltMask | salt));
  }

  // Decides a match between equal codes, and recodes the loser relative to the winner.
  [[gnu::noinline]] Player BreakTie(Player challenger, std::size_t node) {
    if (challenger.code == kExhausted) return challenger;
    std::uint64_t& held_source = loser_sources_[node];
    const Record a = HeadOf(challenger.source);
    const Record b = HeadOf(held_source);
    std::uint8_t shared = SharedIn(challenger.code);
    int comparison = 0;
    if (!order_.is_bytewise()) {
      comparison = order_.Compare(a.key(), b.key());
    } else if (shared == kSameKey || EndsKey(challenger.code)) {
      shared = kSameKey;
    } else {
      const std::size_t common = CommonPrefix(a.key(), b.key(), shared * kColumnBytes);
      shared = SharedColumns(a.key(), b.key(), common);
      comparison = ByteOrEnd(a, common) - ByteOrEnd(b, common);
    }
    if (comparison == 0) comparison = CompareTied(order_, a, b);
    if (comparison == 0) comparison = challenger.source > held_source ? 1 : -1;
    const std::uint64_t change = (challenger.source ^ held_source) & -std::uint64_t{comparison > 0};
    held_source ^= change;
    loser_codes_[node] = CodeOf(held_source, HeadOf(held_source), shared);
    return {challenger.code, challenger.source ^ change};
  }

  static int ByteOrEnd(const Record& record, std::size_t at) {
    return at < record.key_bytes ? static_cast<std::uint8_t>(record.key_data[at]) : -1;
  }

  // Leaves the loser at the node and returns the winner.
  [[gnu::always_inline]] Player Play(Player challenger, std::size_t node, std::uint64_t* codes,
                                     std::uint64_t* sources) {
    Player holder{codes[node], sources[node]};
    if (holder.code == challenger.code) [[unlikely]] {
      return BreakTie(challenger, node);
    }
    PutInOrder(challenger, holder);
    codes[node] = holder.code;
    sources[node] = holder.source;
    return challenger;
  }

  // The outcome is a coin toss to the branch predictor, so the exchange takes no branch.
  [[gnu::always_inline]] static void PutInOrder(Player& first, Player& second) {
#if defined(__x86_64__)
    // g++ takes a branch for this, or else half as many instructions again.
    Player old_first;
    asm("mov %[code], %[old_code]\n"
        "mov %[source], %[old_source]\n"
        "cmp %[code], %[other_code]\n"
        "cmovb %[other_code], %[code]\n"
        "cmovb %[other_source], %[source]\n"
        "cmovb %[old_code], %[other_code]\n"
        "cmovb %[old_source], %[other_source]"
        : [code] "+r"(first.code), [source] "+r"(first.source), [other_code] "+r"(second.code),
          [other_source] "+r"(second.source), [old_code] "=&r"(old_first.code),
          [old_source] "=&r"(old_first.source)
        :
        : "cc");
#else
    const bool swaps = second.code < first.code;
    std::tie(first, second) = std::pair(swaps ? second : first, swaps ? first : second);
#endif
  }

  // Node n has children 2n and 2n + 1, and the leaves follow the last node. Idle leaves make all
  // paths equally long, so that the end of Replay's loop is predictable.
  Player PlayFirstRound(std::size_t node, std::size_t sources) {
    if (node >= leaves_) {
      const std::size_t source = node - leaves_;
      return {source < sources ? CodeOf(source, HeadOf(source), 0) : kExhausted, source};
    }
    const Player left = PlayFirstRound(2 * node, sources);
    loser_codes_[node] = left.code;
    loser_sources_[node] = left.source;
    return Play(PlayFirstRound(2 * node + 1, sources), node, loser_codes_.data(),
                loser_sources_.data());
  }

  [[gnu::always_inline]] void Replay(std::uint64_t code) {
    std::uint64_t* const codes = loser_codes_.data();
    std::uint64_t* const sources = loser_sources_.data();
    Player player{code, winner_.source};
    for (std::size_t node = (player.source + leaves_) / 2; node > 0; node /= 2) {
      player = Play(player, node, codes, sources);
    }
    Crown(player);
  }

  // A key that lost to its equal by the salt still has the code that the equal had.
  [[gnu::always_inline]] void Crown(Player player) {
    winner_ = player;
    const std::uint8_t shared = SharedIn(player.code);
    const std::uint64_t key_code = player.code | kSaltMask;
    const int repeats = int{key_code == last_key_code_} & int{EndsKey(key_code)};
    winner_shared_ = static_cast<std::uint8_t>(shared | -repeats);
    last_key_code_ = shared == kSameKey ? last_key_code_ : key_code;
  }

  KeyOrder order_;
  std::size_t order_bytes_;
  std::uint64_t salt_mask_;
  const char** heads_;
  std::size_t leaves_;
  std::vector<std::uint64_t> loser_codes_;
  std::vector<std::uint64_t> loser_sources_;
  Player winner_;
  std::uint64_t last_key_code_ = 0;  // Without salt, of the last winner that had a column.
  std::uint8_t winner_shared_ = 0;
};

}  // namespace spillway::detail
