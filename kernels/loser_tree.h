// A tournament tree that merges sorted sources with one integer comparison per match.
//
// Each node caches the part of its loser's key that decided the match, as an offset-value code:
// the first column at which the key differs from the winner's, and that column's bytes. All codes
// on the winner's path are relative to the winner, as is the code of the record that replaces it,
// so they compare directly however long a prefix the keys share. Only equal codes need the keys.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <spillway/detail/record.h>

#include "record_order.h"

namespace spillway::detail {

class LoserTree {
 public:
  // heads[i] is the current record of source i, and there is at least one source. The caller
  // keeps `heads` alive and overwrites the winner's. With `orders_ties`, equal keys go by input
  // position and then to the earlier source; without, in any order, which is faster.
  LoserTree(const KeyOrder& order, std::span<const Record> heads, bool orders_ties = true)
      : order_(order), orders_ties_(orders_ties), heads_(heads.data()), losers_(heads.size()) {
    winner_ = PlayFirstRound(1);
  }

  bool empty() const { return winner_.code == kExhausted; }
  std::size_t winner() const { return winner_.source; }

  // In byte order, Record::shared() of the winner after the previous winner.
  std::uint8_t winner_shared() const { return static_cast<std::uint8_t>(~winner_.code >> 56); }

  // The winner's source has a new head, whose shared() is relative to the old one.
  void ReplaceWinner() {
    const Record& head = heads_[winner_.source];
    Replay(CodeOf(head, head.shared()));
  }

  // In place of ReplaceWinner, if the new head has the old one's key and input position. It would
  // win the same matches.
  void RepeatWinner() { winner_.code = CodeOf(heads_[winner_.source], kSameKey); }

  void RemoveWinner() { Replay(kExhausted); }

 private:
  static constexpr std::uint64_t kExhausted = ~std::uint64_t{0};
  static constexpr std::uint64_t kNeedsTieBreak = 1;

  struct Player {
    std::uint64_t code = kExhausted;
    std::uint64_t source = 0;
  };

  // Smaller codes sort first: 255 - shared (8 bits), the column (48), its length (7), and whether a
  // tie needs breaking (1). It does not if the key ends here and equal keys may come in any order.
  std::uint64_t CodeOf(const Record& record, std::uint8_t shared) const {
    if (!order_.is_bytewise()) return kNeedsTieBreak;
    const std::uint64_t position = std::uint64_t{static_cast<std::uint8_t>(~shared)} << 56;
    const std::size_t skipped =
        shared < kMaxSharedColumns ? shared * kColumnBytes : record.key_bytes;
    const std::size_t bytes = std::min(record.key_bytes - skipped, kColumnBytes);
    const std::uint64_t needs_tie_break = std::uint64_t{orders_ties_} |
                                          std::uint64_t{bytes == kColumnBytes} |
                                          std::uint64_t{shared == kMaxSharedColumns};
    return position | LoadPrefix(record.key_data + skipped, bytes) >> 8 | bytes << 1 |
           needs_tie_break;
  }

  // Decides a match between equal codes, and recodes the loser relative to the winner.
  // Returns the winner.
  [[gnu::noinline]] Player BreakTie(Player challenger, Player& holder) const {
    if (challenger.code == kExhausted) return challenger;
    const Record& a = heads_[challenger.source];
    const Record& b = heads_[holder.source];
    std::uint8_t shared = static_cast<std::uint8_t>(~challenger.code >> 56);
    int comparison = 0;
    if (!order_.is_bytewise()) {
      comparison = order_.Compare(a.key(), b.key());
    } else if (shared != kSameKey) {
      const std::size_t common = CommonPrefix(a.key(), b.key(), shared * kColumnBytes);
      shared = SharedColumns(a.key(), b.key(), common);
      comparison = ByteOrEnd(a, common) - ByteOrEnd(b, common);
    }
    if (comparison == 0) comparison = CompareTied(order_, a, b);
    if (comparison > 0 || (comparison == 0 && challenger.source > holder.source)) {
      std::swap(challenger, holder);
    }
    holder.code = CodeOf(heads_[holder.source], shared);
    return challenger;
  }

  static int ByteOrEnd(const Record& record, std::size_t at) {
    return at < record.key_bytes ? static_cast<std::uint8_t>(record.key_data[at]) : -1;
  }

  // Leaves the loser in `holder` and returns the winner. The outcome is a coin toss to the branch
  // predictor, so the exchange is done with masks.
  Player Play(Player challenger, Player& holder) const {
    const std::uint64_t difference = challenger.code ^ holder.code;
    if ((difference | (~holder.code & kNeedsTieBreak)) == 0) [[unlikely]] {
      return BreakTie(challenger, holder);
    }
    const std::uint64_t holder_wins = -std::uint64_t{holder.code < challenger.code};
    const std::uint64_t codes = difference & holder_wins;
    const std::uint64_t sources = (challenger.source ^ holder.source) & holder_wins;
    // Zero is the code of a key that equals the winner's.
    holder = {(holder.code ^ codes) & -std::uint64_t{difference != 0}, holder.source ^ sources};
    return {challenger.code ^ codes, challenger.source ^ sources};
  }

  // Node n has children 2n and 2n + 1; source i is leaf i + the number of sources.
  Player PlayFirstRound(std::size_t node) {
    if (node >= losers_.size()) {
      const std::size_t source = node - losers_.size();
      return {CodeOf(heads_[source], 0), source};
    }
    losers_[node] = PlayFirstRound(2 * node);
    return Play(PlayFirstRound(2 * node + 1), losers_[node]);
  }

  void Replay(std::uint64_t code) {
    Player player{code, winner_.source};
    for (std::size_t node = (player.source + losers_.size()) / 2; node > 0; node /= 2) {
      player = Play(player, losers_[node]);
    }
    winner_ = player;
  }

  KeyOrder order_;
  bool orders_ties_;
  const Record* heads_;
  std::vector<Player> losers_;
  Player winner_;
};

}  // namespace spillway::detail
