#include "line_shapes.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "json_text.h"

namespace spillway::records {
namespace {

using detail::LineSet;
using detail::LineStep;

// Past these, lines with new text are parsed in full each time.
constexpr std::size_t kMaxHeldBytes = 1 << 20;
constexpr std::size_t kMaxAlternatives = 64;
// Where so many steps leave the average stop, names come in no order. If there are few enough of
// them, one stop for all keeps the lines together.
constexpr std::size_t kDisorderedStepsPerStop = 4;
constexpr std::size_t kMaxDisorderedStops = kMaxAlternatives / 2;
// Among 64 lines, more mispredictions than this cost more than looking out for long strings.
constexpr int kMaxSurprises = 6;

// The context of a stop that only one step leads to.
const std::string kOwnContext;

}  // namespace

// Without a next context, the step ends the line. Returns null if there is no room for it.
LineShapes::Step* LineShapes::FindOrAdd(std::uint32_t stop, std::string_view literal, LeafKind kind,
                                        const std::string* next_context) {
  for (const std::uint32_t number : stops_[stop].steps) {
    Step& step = steps_[number];
    if (step.text.leaf == kind && step.text.literal() == literal &&
        (step.next_stop == kLineEnd) == (next_context == nullptr)) {
      return &step;
    }
  }
  if (stops_[stop].steps.size() == kMaxAlternatives || held_bytes_ > kMaxHeldBytes) return nullptr;
  // The last step is offered only the lines that the others left.
  if (!stops_[stop].steps.empty()) steps_[stops_[stop].steps.back()].text.is_uncertain = true;
  stops_[stop].steps.push_back(static_cast<std::uint32_t>(steps_.size()));
  Step& step = steps_.emplace_back(Step{LineStep(literal, kind)});
  held_bytes_ += sizeof(Step);
  if (next_context == nullptr) return &step;

  step.next_stop = static_cast<std::uint32_t>(stops_.size());
  if (*next_context != kOwnContext) {
    step.next_stop = stops_by_context_.try_emplace(*next_context, step.next_stop).first->second;
  }
  if (step.next_stop == stops_.size()) {
    stops_.emplace_back();
    held_bytes_ += sizeof(Stop) + next_context->size();
  }
  return &step;
}

// Takes the edges that lie in the step's literal from the front of the list.
void LineShapes::LearnEdges(Step& step, const char* literal_end, std::span<const Edge>& edges) {
  const bool is_new = step.edges.empty();
  for (; !edges.empty(); edges = edges.subspan(1)) {
    const auto [at, column, is_end] = edges.front();
    if (is_end ? at > literal_end : at >= literal_end) break;
    if (!is_new) continue;
    step.edges.push_back({static_cast<std::uint32_t>(literal_end - at), column, is_end});
    held_bytes_ += sizeof(StepEdge);
  }
}

// A long literal takes several steps. Returns the last.
LineShapes::Step* LineShapes::LearnLiteral(std::uint32_t stop, std::string_view literal,
                                           LeafKind kind, const std::string* next_context,
                                           std::span<const Edge>& edges) {
  for (;; literal.remove_prefix(LineStep::kMaxLiteralBytes)) {
    const std::string_view piece = literal.substr(0, LineStep::kMaxLiteralBytes);
    const bool is_last = piece.size() == literal.size();
    Step* const step = is_last ? FindOrAdd(stop, piece, kind, next_context)
                               : FindOrAdd(stop, piece, LeafKind::kNone, &kOwnContext);
    if (step == nullptr) return nullptr;
    LearnEdges(*step, piece.end(), edges);
    if (step->next_stop == kLineEnd) return step;
    std::uint32_t& rank = stops_[step->next_stop].rank;
    rank = std::max(rank, stops_[stop].rank + 1);
    if (is_last) return step;
    stop = step->next_stop;
  }
}

void LineShapes::Learn(std::string_view line, const LineParts& parts,
                       std::string_view* names_column) {
  if (held_bytes_ > kMaxHeldBytes) return;
  if (has_ordered_names_ && stops_.size() <= kMaxDisorderedStops &&
      steps_.size() > kDisorderedStepsPerStop * stops_.size()) {
    *this = LineShapes();
    has_ordered_names_ = false;
  }
  std::uint32_t stop = 0;
  const char* at = line.begin();
  std::span<const Edge> edges = parts.edges;
  for (const Leaf& leaf : parts.leaves) {
    const std::string context = leaf.context + ':' + (has_ordered_names_ ? leaf.name : "");
    // The names depend on the whole way here, so then no two ways may meet.
    Step* const step = LearnLiteral(stop, {at, leaf.text.begin()}, leaf.kind,
                                    names_column != nullptr ? &kOwnContext : &context, edges);
    if (step == nullptr) return;
    step->column = leaf.column;
    stop = step->next_stop;
    at = leaf.text.end();
  }
  Step* const last = LearnLiteral(stop, {at, line.end()}, LeafKind::kNone, nullptr, edges);
  if (last == nullptr || last->column == names_column) return;
  last->column = names_column;
  last->names = parts.names;
  held_bytes_ += parts.names.size();
}

// Returns the lines that took the step.
LineSet LineShapes::Take(Step& step, LineSet lines, Batch& batch, std::size_t first_row) {
  if (step.text.leaf == LeafKind::kNone) {
    // A leaf ends within its line, but a literal alone could run on past it.
    LineSet fitting = 0;
    for (const std::size_t line : detail::LinesIn(lines)) {
      const std::uint32_t after = cursors_.places[line] + step.text.literal_bytes;
      const std::uint32_t end = batch.ends[first_row + line];
      fitting |= LineSet{step.next_stop == kLineEnd ? after == end : after < end} << line;
    }
    lines = fitting;
  }
  lines = detail::TakeLineStep(batch.text, step.text, lines, cursors_);
  if (cursors_.long_strings != 0 && std::popcount(cursors_.long_strings) > kMaxSurprises) {
    step.text.has_long_strings = true;
  }
  for (const StepEdge& edge : step.edges) {
    for (const std::size_t line : detail::LinesIn(lines)) {
      const char* const at = batch.text + cursors_.leaf_starts[line] - edge.bytes_before_leaf;
      std::string_view& value = edge.column[first_row + line];
      value = {edge.is_end ? value.data() : at, at};
    }
  }
  if (step.column == nullptr) return lines;

  std::string_view* const values = step.column + first_row;
  if (step.next_stop == kLineEnd) {
    const std::string_view names = batch.Store(step.names);
    for (const std::size_t line : detail::LinesIn(lines)) values[line] = names;
    return lines;
  }
  const char* const text = batch.text;
  const LeafKind kind = step.text.leaf;
  for (const std::size_t line : detail::LinesIn(lines)) {
    values[line] =
        LeafValue({text + cursors_.leaf_starts[line], text + cursors_.places[line]}, kind);
  }
  for (const std::size_t line : detail::LinesIn(lines & cursors_.with_escapes)) {
    values[line] = Unescaped(values[line], batch);
  }
  return lines;
}

void LineShapes::Wait(std::uint32_t stop, LineSet lines) {
  if (std::exchange(stops_[stop].waiting, stops_[stop].waiting | lines) != 0) return;
  queue_.push_back(std::uint64_t{stops_[stop].rank} << 32 | stop);
  std::ranges::push_heap(queue_, std::greater());
}

LineSet LineShapes::Match(Batch& batch, std::size_t first_row) {
  const std::size_t count = std::min(batch.size() - first_row, detail::kLineSetSize);
  std::copy_n(&batch.starts[first_row], count, cursors_.places.begin());
  LineSet unknown = ~LineSet{0} >> (detail::kLineSetSize - count);
  for (Wait(0, unknown); !queue_.empty();) {
    std::ranges::pop_heap(queue_, std::greater());
    Stop& stop = stops_[static_cast<std::uint32_t>(queue_.back())];
    queue_.pop_back();
    LineSet left = std::exchange(stop.waiting, 0);
    for (auto number = stop.steps.begin(); left != 0 && number != stop.steps.end(); ++number) {
      Step& step = steps_[*number];
      const LineSet taken = Take(step, left, batch, first_row);
      left ^= taken;
      if (step.next_stop == kLineEnd) {
        unknown ^= taken;
      } else if (taken != 0) {
        Wait(step.next_stop, taken);
      }
    }
  }
  return unknown;
}

}  // namespace spillway::records
