#include "template.h"

#include <algorithm>
#include <utility>

#include "streaming/hadoop_flags.h"

namespace spillway::workflow {

Template Template::Parse(std::string_view text, const Place& place) {
  if (text.contains(kSlot)) place.Refuse("a text cannot hold a zero byte");
  Template parsed{.place = place};
  while (!text.empty()) {
    if (records::Consume(text, "\\${")) {
      parsed.skeleton += "${";
    } else if (records::Consume(text, "${")) {
      place.Blame([&] { parsed.expressions.push_back(TakeExpression(text)); });
      parsed.skeleton += kSlot;
    } else {
      parsed.skeleton += text.front();
      text.remove_prefix(1);
    }
  }
  return parsed;
}

Template Template::OfParameter(const std::string& name, const Place& place) {
  return {std::string(1, kSlot), {Expression{Expression::Kind::kParameter, name}}, place};
}

std::vector<Template> Template::SplitIntoWords() const {
  std::vector<Template> words;
  auto next = expressions.begin();
  place.Blame([&] {
    for (std::string& word : jobs::streaming::CommandWords(skeleton)) {
      const auto first = std::exchange(next, next + std::ranges::count(word, kSlot));
      words.push_back({std::move(word), {first, next}, place});
    }
  });
  return words;
}

Template Template::Joined(std::string_view between, const Template& next) const {
  Template joined{skeleton + std::string(between) + next.skeleton, expressions, next.place};
  joined.expressions.append_range(next.expressions);
  return joined;
}

}  // namespace spillway::workflow
