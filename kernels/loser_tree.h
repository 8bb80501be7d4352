// A tournament tree that merges sorted sources with one integer comparison per match.
//
// Each node caches the part of its loser's key that decided the match, as an offset-value code:
// the first column at which the key differs from the winner's, and that column's bytes. All codes
// on the winner's path are relative to the winner, as is the code of the record that replaces it,
// so they compare directly however long a prefix the keys share. Only equal codes need the keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/detail/record.h>

namespace spillway::detail {

// A source is read a block at a time: some padded records as a run stores them, at least one.
// Use from one thread at a time.
class LoserTree {
 public:
  struct Merged {
    std::size_t records = 0;
    bool are_of_one_source = false;
    // The last was the last of its block. The winner must then be replaced or removed.
    bool ends_block = false;
  };

  // If records have an order, equal keys go by that, and no two sources may share one. Otherwise
  // they come in any order, which is faster.
  LoserTree(const KeyOrder& order, std::size_t order_bytes)
      : order_(order), order_bytes_(order_bytes) {}

  // Starts anew, with each source's first block.
  void Plant(std::span<const std::string_view> blocks, bool has_small_records);

  bool empty() const { return winner_.code == kExhausted; }
  std::size_t winner() const { return winner_.source; }
  // What is left of its block, and the first record of that.
  std::string_view RestOf(std::size_t source) const;
  Record HeadOf(std::size_t source) const;

  // Fills the batch, or its front. In byte order, each record's shared() is relative to the one
  // that the tree gave before it. Neither the tree nor the batch may be empty.
  Merged Merge(std::span<Record> batch);

  // `shared` is that of the block's first record, after the source's last.
  void ReplaceWinner(std::string_view block, std::uint8_t shared);
  void RemoveWinner();

 private:
  static constexpr std::uint64_t kExhausted = ~std::uint64_t{0};

  struct Player {
    std::uint64_t code = kExhausted;
    std::uint64_t source = 0;
  };

  struct Source {
    const char* head = nullptr;
    const char* end = nullptr;
    // The head's order, and a byte that is kSameKey only if the head is known to follow its equal.
    std::uint64_t rank = 0;
  };

  template <bool kAreSmall, bool kHasOrder>
  Merged MergeAs(std::span<Record> batch);
  template <bool kHasOrder>
  Player Replay(Player player, Player* nodes, const Source* sources, std::size_t leaves);
  template <bool kHasOrder>
  Player Play(Player challenger, std::uint64_t& rank, Player& node, const Source* sources);
  Player BreakTie(Player challenger, Player& node);
  Player PlayFirstRound(std::size_t node);
  void Enter(Player player);
  void SetBlock(std::size_t source, std::string_view block, std::uint8_t shared);
  Player PlayerOf(std::size_t source, std::uint8_t shared) const;

  KeyOrder order_;
  std::size_t order_bytes_;
  bool has_small_records_ = false;
  // Node n has children 2n and 2n + 1, and the sources follow the last node. Idle sources make all
  // paths equally long, so that the end of Replay's loop is predictable.
  std::vector<Player> nodes_;
  std::vector<Source> sources_;
  Player winner_;
  std::uint64_t last_code_ = kExhausted;  // Of the last record given out.
};

}  // namespace spillway::detail
