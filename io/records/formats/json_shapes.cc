#include "json_shapes.h"

#include <algorithm>
#include <cstring>

namespace spillway::records {
namespace {

// Past these, lines with new text are parsed in full each time.
constexpr std::size_t kMaxHeldBytes = 1 << 20;
constexpr std::size_t kMaxAlternatives = 64;

}  // namespace

std::uint32_t JsonShapes::FindOrAdd(std::uint32_t previous, const std::string& context,
                                    std::string_view literal, Next next, std::string_view* column) {
  if (const auto known = first_steps_.find(context); known != first_steps_.end()) {
    steps_[previous].following = known->second;
  }
  std::uint32_t last = 0;
  std::size_t alternatives = 0;
  for (std::uint32_t at = steps_[previous].following; at != 0; at = steps_[at].alternative) {
    if (steps_[at].next == next && texts_[at].literal == literal) return at;
    last = at;
    ++alternatives;
  }
  const std::size_t bytes = sizeof(Step) + sizeof(StepTexts) + literal.size() + context.size();
  if (alternatives == kMaxAlternatives || held_bytes_ + bytes > kMaxHeldBytes) return 0;
  held_bytes_ += bytes;

  Step step{
      .literal_bytes = static_cast<std::uint32_t>(literal.size()), .next = next, .column = column};
  const std::size_t held = std::min(literal.size(), sizeof step.words);
  std::memcpy(step.words.data(), literal.data(), held);
  std::memset(step.masks.data(), 0xFF, held);
  const auto number = static_cast<std::uint32_t>(steps_.size());
  (last != 0 ? steps_[last].alternative : steps_[previous].following) = number;
  first_steps_.try_emplace(context, number);
  steps_.push_back(step);
  texts_.push_back({std::string(literal), {}});
  return number;
}

void JsonShapes::Learn(std::string_view line, std::size_t line_begin,
                       std::span<const JsonLeaf> leaves, std::string_view names,
                       std::string_view* names_column) {
  if (held_bytes_ + sizeof(Step) + sizeof(StepTexts) > kMaxHeldBytes) return;
  std::uint32_t step = 0;
  std::size_t at = 0;
  std::string context;
  for (const JsonLeaf& leaf : leaves) {
    step = FindOrAdd(step, context, line.substr(at, leaf.begin - line_begin - at),
                     leaf.is_string ? Next::kString : Next::kScalar, leaf.column);
    if (step == 0) return;
    at = leaf.end - line_begin;
    // The names depend on the whole way here, so then no two ways may meet.
    context = names_column != nullptr ? std::to_string(step)
                                      : leaf.context + (leaf.is_string ? '"' : ' ');
  }
  step = FindOrAdd(step, context, line.substr(at), Next::kEnd, names_column);
  if (step == 0) return;
  texts_[step].names = names;
  held_bytes_ += names.size();
}

inline bool JsonShapes::Fits(std::uint32_t number, const char* at, std::size_t bytes_left) const {
  const Step& step = steps_[number];
  const std::uint64_t difference =
      ((detail::Load<std::uint64_t>(at) & step.masks[0]) ^ step.words[0]) |
      ((detail::Load<std::uint64_t>(at + 8) & step.masks[1]) ^ step.words[1]);
  if (difference != 0 || step.literal_bytes > bytes_left) return false;
  return step.literal_bytes <= sizeof step.words ||
         std::memcmp(at, texts_[number].literal.data(), step.literal_bytes) == 0;
}

bool JsonShapes::Match(const JsonValues& values, const char* text, std::size_t begin,
                       std::size_t end, Batch& batch, std::size_t row) const {
  const Step* const steps = steps_.data();
  std::size_t at = begin;
  for (std::uint32_t number = steps[0].following; number != 0;) {
    const Step& step = steps[number];
    const std::size_t leaf = at + step.literal_bytes;
    std::size_t leaf_end = JsonValues::kMalformed;
    bool has_escapes = false;
    if (!Fits(number, text + at, end - at)) {
      // Another may.
    } else if (step.next == Next::kString) {
      leaf_end = values.EndOfString(leaf, has_escapes);
    } else if (step.next == Next::kScalar) {
      leaf_end = values.EndOfScalar(leaf);
    } else if (leaf == end) {
      if (step.column != nullptr) step.column[row] = batch.Store(texts_[number].names);
      return true;
    }
    if (leaf_end == JsonValues::kMalformed) [[unlikely]] {
      number = step.alternative;
      continue;
    }
    if (step.column != nullptr) {
      step.column[row] =
          LeafValue({text + leaf, text + leaf_end}, step.next == Next::kString, has_escapes, batch);
    }
    at = leaf_end;
    number = step.following;
  }
  return false;
}

}  // namespace spillway::records
