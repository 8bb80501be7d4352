#include "loser_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "record_order.h"

namespace spillway::detail {
namespace {

// Smaller codes sort first: 255 - shared (8 bits), the column (48), its length (3) and a salt (5).
// A key's last column is short or empty, so the same code for that means the same key, and the
// loser can keep its code. Only such codes have a salt, which keeps that match from counting as a
// tie. Without an order it is the source's low bits, and nearly always decides. With one it is
// constant, and the rank decides.
constexpr int kSaltBits = 5;
constexpr std::uint64_t kSaltMask = (1 << kSaltBits) - 1;
constexpr std::uint64_t kOrderedSalt = 1;

// By a column's length: the mask of its bytes, that length, and the mask of any salt.
constexpr auto kColumnForms = [] {
  std::array<std::uint64_t, kColumnBytes + 1> forms{};
  for (std::uint64_t bytes = 0; bytes <= kColumnBytes; ++bytes) {
    forms[bytes] = ~(~std::uint64_t{0} >> 8 * bytes) >> 8 | bytes << kSaltBits |
                   (bytes < kColumnBytes ? kSaltMask : 0);
  }
  return forms;
}();

std::uint64_t SaltOf(std::uint64_t source, bool has_order) {
  return has_order ? kOrderedSalt : source & kSaltMask;
}

// Record::shared() as a code counts it: a key that follows its equal differs in its last column.
std::uint8_t ColumnOf(const Record& record) {
  const std::uint32_t last = record.key_bytes / unsigned{kColumnBytes};
  return last < kMaxSharedColumns ? std::min<std::uint32_t>(record.shared(), last)
                                  : record.shared();
}

[[gnu::always_inline]] inline std::uint64_t ByteCode(const Record& record, std::uint64_t column,
                                                     std::uint64_t salt) {
  if (column >= kMaxSharedColumns) [[unlikely]] {
    return column == kSameKey ? salt : ~column << 56 | kColumnBytes << kSaltBits;
  }
  const std::size_t skipped = column * kColumnBytes;
  const std::size_t bytes = std::min(record.key_bytes - skipped, kColumnBytes);
  const std::uint64_t value = BigEndian(Load<std::uint64_t>(record.key_data + skipped)) >> 8;
  return ~column << 56 | ((value | 0xFF) & kColumnForms[bytes] & (~kSaltMask | salt));
}

std::uint8_t SharedIn(std::uint64_t code) { return static_cast<std::uint8_t>(~code >> 56); }

bool EndsKey(std::uint64_t code) { return (code >> kSaltBits & 7) < kColumnBytes; }

// Record::shared() of a winner, after the one that had `last_code`.
std::uint8_t SharedOf(std::uint64_t code, std::uint64_t rank, std::uint64_t last_code) {
  const int repeats =
      int{(rank & 0xFF) == kSameKey} | (int{(code ^ last_code) <= kSaltMask} & int{EndsKey(code)});
  return static_cast<std::uint8_t>(SharedIn(code) | -repeats);
}

// Whether a head has the key and order of the last, and so would win the same matches. Where the
// order counts, lone repeats are common and a branch on them would be mispredicted, so the last
// must have been a repeat too.
template <bool kHasOrder>
bool WinsAgain(const Record& head, std::uint64_t last_rank) {
  if constexpr (!kHasOrder) return head.repeats_key();
  return ((head.order_and_shared ^ last_rank) | (~last_rank & 0xFF)) == 0;
}

int ByteOrEnd(const Record& record, std::size_t at) {
  return at < record.key_bytes ? static_cast<std::uint8_t>(record.key_data[at]) : -1;
}

// The outcome of a match is a coin toss to the branch predictor, so these take no branch. Left to
// itself, g++ takes one, or else half as many instructions again.
[[gnu::always_inline]] inline void PutInOrder(auto& first, auto& second) {
#if defined(__x86_64__)
  auto old_first = first;
  asm("cmp %[code], %[other_code]\n"
      "cmovb %[other_code], %[code]\n"
      "cmovb %[other_source], %[source]\n"
      "cmovb %[old_code], %[other_code]\n"
      "cmovb %[old_source], %[other_source]"
      : [code] "+&r"(first.code), [source] "+&r"(first.source), [other_code] "+&r"(second.code),
        [other_source] "+&r"(second.source)
      : [old_code] "r"(old_first.code), [old_source] "r"(old_first.source)
      : "cc");
#else
  const bool swaps = second.code < first.code;
  std::tie(first, second) = std::pair(swaps ? second : first, swaps ? first : second);
#endif
}

// Equal codes go by rank.
[[gnu::always_inline]] inline void PutInOrder(auto& first, std::uint64_t& first_rank, auto& second,
                                              std::uint64_t second_rank) {
#if defined(__x86_64__)
  auto old_first = first;
  std::uint64_t scratch = second.code;
  asm("cmp %[rank], %[other_rank]\n"
      "sbb %[code], %[scratch]\n"
      "cmovb %[other_code], %[code]\n"
      "cmovb %[other_rank], %[rank]\n"
      "cmovb %[other_source], %[source]\n"
      "cmovb %[old_code], %[other_code]\n"
      "cmovb %[old_source], %[other_source]"
      : [code] "+&r"(first.code), [source] "+&r"(first.source), [other_code] "+&r"(second.code),
        [other_source] "+&r"(second.source), [rank] "+&r"(first_rank), [scratch] "+&r"(scratch)
      : [old_code] "r"(old_first.code), [old_source] "r"(old_first.source),
        [other_rank] "rm"(second_rank)
      : "cc");
#else
  if (std::pair(second.code, second_rank) < std::pair(first.code, first_rank)) {
    std::swap(first, second);
    first_rank = second_rank;
  }
#endif
}

// There are more runs than the hardware prefetcher can follow. Each is read so seldom that this is
// far enough ahead, and more would crowd the L1 cache (chosen with the race's sorts).
constexpr std::size_t kPrefetchBytes = 192;

template <bool kIsSmall>
[[gnu::always_inline]] inline void PrefetchAfter(const char* record, const char* end) {
  Prefetch(end);
  if constexpr (kIsSmall) return PrefetchFar(record + 3 * kPrefetchBytes);
  // As many lines as the record has, but further on.
  do {
    Prefetch(record + kPrefetchBytes);
    Prefetch(record + kPrefetchBytes + 64);
  } while ((record += 128) < end);
}

}  // namespace

void LoserTree::Plant(std::span<const std::string_view> blocks, bool has_small_records) {
  has_small_records_ = has_small_records;
  nodes_.assign(std::bit_ceil(blocks.size()), {});
  sources_.assign(nodes_.size(), {});
  last_code_ = kExhausted;
  for (std::size_t source = 0; source < blocks.size(); ++source)
    SetBlock(source, blocks[source], 0);
  winner_ = PlayFirstRound(1);
}

std::string_view LoserTree::RestOf(std::size_t source) const {
  return {sources_[source].head, sources_[source].end};
}

Record LoserTree::HeadOf(std::size_t source) const {
  Record record;
  ReadRunRecord(sources_[source].head, order_bytes_, record);
  return record;
}

void LoserTree::SetBlock(std::size_t source, std::string_view block, std::uint8_t shared) {
  sources_[source] = {block.data(), block.data() + block.size()};
  sources_[source].rank = HeadOf(source).order() << 8 | shared;
}

// Under a comparator, every match is a tie.
LoserTree::Player LoserTree::PlayerOf(std::size_t source, std::uint8_t shared) const {
  if (!order_.is_bytewise()) return {0, source};
  Record head = HeadOf(source);
  head.set_shared(shared);
  return {ByteCode(head, ColumnOf(head), SaltOf(source, order_bytes_ != 0)), source};
}

// Decides a match between equal codes, and recodes the loser relative to the winner.
[[gnu::noinline, gnu::flatten]] LoserTree::Player LoserTree::BreakTie(Player challenger,
                                                                      Player& node) {
  if (challenger.code == kExhausted) return challenger;
  if (order_.is_bytewise() && EndsKey(challenger.code)) return challenger;
  const Record a = HeadOf(challenger.source);
  const Record b = HeadOf(node.source);
  std::uint8_t shared = 0;
  int comparison = 0;
  if (order_.is_bytewise()) {
    const std::size_t common =
        CommonPrefix(a.key(), b.key(), SharedIn(challenger.code) * kColumnBytes);
    shared = SharedColumns(a.key(), b.key(), common);
    comparison = ByteOrEnd(a, common) - ByteOrEnd(b, common);
  } else {
    comparison = order_.Compare(a.key(), b.key());
  }
  if (comparison == 0) comparison = CompareTied(order_, a, b);
  if (comparison == 0) comparison = challenger.source > node.source ? 1 : -1;
  const std::uint64_t change = (challenger.source ^ node.source) & -std::uint64_t{comparison > 0};
  const std::uint64_t loser = node.source ^ change;
  sources_[loser].rank |= shared == kSameKey ? kSameKey : 0;
  node = PlayerOf(loser, shared);
  return {challenger.code, challenger.source ^ change};
}

// Leaves the loser at the node and returns the winner. `rank` is the challenger's, then the
// winner's.
template <bool kHasOrder>
[[gnu::always_inline]] inline LoserTree::Player LoserTree::Play(Player challenger,
                                                                std::uint64_t& rank, Player& node,
                                                                const Source* sources) {
  Player holder = node;
  // No code equals a salted one without its salt.
  if (holder.code == (kHasOrder ? challenger.code & ~kOrderedSalt : challenger.code)) [[unlikely]] {
    challenger = BreakTie(challenger, node);
    rank = sources[challenger.source].rank;
    return challenger;
  }
  if constexpr (kHasOrder) {
    PutInOrder(challenger, rank, holder, sources[holder.source].rank);
  } else {
    PutInOrder(challenger, holder);
  }
  node.code = holder.code;
  asm("" : "+r"(holder.source));  // Or g++ gathers the two into a vector.
  node.source = holder.source;
  return challenger;
}

template <bool kHasOrder>
[[gnu::always_inline]] inline LoserTree::Player LoserTree::Replay(Player player, Player* nodes,
                                                                  const Source* sources,
                                                                  std::size_t leaves) {
  std::uint64_t rank = sources[player.source].rank;
  for (std::size_t node = (player.source + leaves) / 2; node > 0; node /= 2) {
    player = Play<kHasOrder>(player, rank, nodes[node], sources);
  }
  return player;
}

LoserTree::Player LoserTree::PlayFirstRound(std::size_t node) {
  if (node >= nodes_.size()) {
    const std::size_t source = node - nodes_.size();
    return RestOf(source).empty() ? Player{kExhausted, source} : PlayerOf(source, 0);
  }
  nodes_[node] = PlayFirstRound(2 * node);
  const Player right = PlayFirstRound(2 * node + 1);
  std::uint64_t rank = sources_[right.source].rank;
  return order_bytes_ != 0 ? Play<true>(right, rank, nodes_[node], sources_.data())
                           : Play<false>(right, rank, nodes_[node], sources_.data());
}

void LoserTree::Enter(Player player) {
  winner_ = order_bytes_ != 0
                ? Replay<true>(player, nodes_.data(), sources_.data(), nodes_.size())
                : Replay<false>(player, nodes_.data(), sources_.data(), nodes_.size());
}

void LoserTree::ReplaceWinner(std::string_view block, std::uint8_t shared) {
  SetBlock(winner_.source, block, shared);
  Enter(PlayerOf(winner_.source, shared));
}

void LoserTree::RemoveWinner() {
  sources_[winner_.source] = {};
  Enter({kExhausted, winner_.source});
}

template <bool kAreSmall, bool kHasOrder>
LoserTree::Merged LoserTree::MergeAs(std::span<Record> batch) {
  constexpr std::size_t kOrderBytes = kHasOrder ? sizeof(std::uint64_t) : 0;
  // Copies stay in registers.
  Player* const nodes = nodes_.data();
  Source* const sources = sources_.data();
  const std::size_t leaves = nodes_.size();
  const bool is_bytewise = order_.is_bytewise();
  Player winner = winner_;
  std::uint64_t last_code = last_code_;

  const std::uint64_t first_source = winner.source;
  std::uint64_t other_sources = 0;
  Record* merged = batch.data();
  const auto finish = [&](bool ends_block) -> Merged {
    winner_ = winner;
    last_code_ = last_code;
    return {static_cast<std::size_t>(merged - batch.data()), other_sources == 0, ends_block};
  };
  do {
    Source& source = sources[winner.source];
    other_sources |= winner.source ^ first_source;
    std::uint64_t rank = source.rank;
    Record head;
    const char* at = source.head;
    const char* next = ReadRecord(at, head) + kOrderBytes;
    head.order_and_shared =
        (kHasOrder ? rank >> 8 << 8 : 0) | SharedOf(winner.code, rank, last_code);
    last_code = winner.code;

    bool stays = false;
    do {
      *merged++ = head;
      if (next == source.end) [[unlikely]] {
        return finish(true);
      }
      at = next;
      next = ReadRunRecord(at, kOrderBytes, head);
      PrefetchAfter<kAreSmall>(at, next);
      stays = WinsAgain<kHasOrder>(head, std::exchange(rank, head.order_and_shared)) && is_bytewise;
    } while (stays && merged != batch.data() + batch.size());
    source.head = at;
    source.rank = rank;
    if (stays) break;

    if (is_bytewise) [[likely]] {
      winner.code = ByteCode(head, kHasOrder ? ColumnOf(head) : head.shared(),
                             SaltOf(winner.source, kHasOrder));
    }
    winner = Replay<kHasOrder>(winner, nodes, sources, leaves);
  } while (merged != batch.data() + batch.size());
  return finish(false);
}

LoserTree::Merged LoserTree::Merge(std::span<Record> batch) {
  if (order_bytes_ == 0) {
    return has_small_records_ ? MergeAs<true, false>(batch) : MergeAs<false, false>(batch);
  }
  return has_small_records_ ? MergeAs<true, true>(batch) : MergeAs<false, true>(batch);
}

}  // namespace spillway::detail
