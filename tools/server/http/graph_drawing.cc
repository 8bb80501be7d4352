#include "graph_drawing.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "history/display.h"
#include "program/page/page.h"
#include "program/page/palette.h"

namespace spillway::server {
namespace {

namespace page = detail::page;
using history::Node;
using history::NodeState;
using page::Element;
using page::Markup;

constexpr std::size_t kMaxDrawnNodes = 500;
constexpr std::size_t kMaxLabelBytes = 24;
constexpr double kBoxWidth = 180;
constexpr double kBoxHeight = 40;
constexpr double kColumnWidth = 200;
constexpr double kRowHeight = 76;
constexpr double kLaneWidth = 12;

page::Color ColorOf(NodeState state) {
  switch (state) {
    case NodeState::kPrep:
      return page::kGray;
    case NodeState::kRunning:
      return page::kBlue;
    case NodeState::kRetrying:
      return page::kOrange;
    case NodeState::kOk:
      return page::kGreen;
    default:
      return page::kVermilion;
  }
}

std::string Label(const std::string& name) {
  if (name.size() <= kMaxLabelBytes) return name;
  std::size_t end = kMaxLabelBytes - 1;
  while (end > 0 && (name[end] & 0xC0) == 0x80) --end;
  return name.substr(0, end) + "…";
}

class GraphDrawing {
 public:
  explicit GraphDrawing(const history::Status& workflow)
      : workflow_(workflow), places_(workflow.nodes.size()) {
    FindEdges();
    ChooseRows();
    ChooseColumns();
  }

  Markup Draw() {
    Markup shapes;
    for (const Edge& edge : edges_) shapes += DrawEdge(edge);
    for (std::size_t node = 0; node < places_.size(); ++node) shapes += DrawNode(node);
    const double height = static_cast<double>(row_count_ - 1) * kRowHeight + kBoxHeight;
    return Element(
        "figure", {{"class", "table"}, {"style", "padding: 2px"}},
        Element("svg", {{"width", LaneX(lanes_.size())}, {"height", height}, {"role", "img"}},
                shapes));
  }

 private:
  struct Edge {
    std::size_t from, to;
    bool is_error;
  };
  struct Place {
    std::size_t row = 0, column = 0;

    double left() const { return static_cast<double>(column) * kColumnWidth; }
    double top() const { return static_cast<double>(row) * kRowHeight; }
  };

  void FindEdges() {
    std::map<std::string, std::size_t> numbers;
    for (const Node& node : workflow_.nodes) numbers.emplace(node.name, numbers.size());
    for (const Node& node : workflow_.nodes) {
      for (const auto& [name, to] : numbers) {
        const bool is_usual = std::ranges::contains(node.successors, name);
        if (is_usual || node.on_error == name)
          edges_.push_back({numbers[node.name], to, !is_usual});
      }
    }
  }

  // Each is below all that lead to it.
  void ChooseRows() {
    std::vector<std::size_t> unplaced_sources(places_.size());
    for (const Edge& edge : edges_) ++unplaced_sources[edge.to];
    std::vector<std::size_t> ready;
    for (std::size_t node = 0; node < places_.size(); ++node) {
      if (unplaced_sources[node] == 0) ready.push_back(node);
    }
    for (std::size_t next = 0; next < ready.size(); ++next) {
      for (const Edge& edge : std::ranges::equal_range(edges_, ready[next], {}, &Edge::from)) {
        places_[edge.to].row = std::max(places_[edge.to].row, places_[edge.from].row + 1);
        if (--unplaced_sources[edge.to] == 0) ready.push_back(edge.to);
      }
    }
    row_count_ = std::ranges::max(places_, {}, &Place::row).row + 1;
  }

  // Each is under the leftmost that leads to it, or as near to its right as there is room.
  void ChooseColumns() {
    for (std::size_t row = 0; row < row_count_; ++row) {
      std::map<std::size_t, std::size_t> wishes;
      for (std::size_t node = 0; node < places_.size(); ++node) {
        if (places_[node].row == row) wishes[node] = column_count_;
      }
      for (const Edge& edge : edges_) {
        if (!wishes.contains(edge.to)) continue;
        wishes[edge.to] =
            std::min(wishes[edge.to], places_[edge.from].column + (edge.is_error ? 1 : 0));
      }
      std::multimap<std::size_t, std::size_t> by_wish;
      for (const auto& [node, wish] : wishes) by_wish.emplace(wish, node);
      std::size_t free = 0;
      for (const auto& [wish, node] : by_wish)
        free = (places_[node].column = std::max(wish, free)) + 1;
      column_count_ = std::max(column_count_, free);
    }
  }

  double LaneX(std::size_t lane) const {
    return static_cast<double>(column_count_) * kColumnWidth +
           static_cast<double>(lane) * kLaneWidth;
  }

  Markup DrawEdge(const Edge& edge) {
    const Place& from = places_[edge.from];
    const Place& to = places_[edge.to];
    const double start_y = from.top() + kBoxHeight;
    const double end_x = to.left() + kBoxWidth / 2;
    const double end_y = to.top();
    std::string route =
        fmt::format("M{} {} C{} {} {} {} {} {}", from.left() + kBoxWidth / 2, start_y,
                    from.left() + kBoxWidth / 2, start_y + 20, end_x, end_y - 26, end_x, end_y - 4);
    if (to.row != from.row + 1) {
      // It goes round the boxes between, in a lane that it shares with others to the same node.
      const std::size_t lane = lanes_.try_emplace(edge.to, lanes_.size()).first->second;
      // From the end, so that their dashes fall on each other.
      route = fmt::format("M{} {} V{} H{} V{} H{} V{}", end_x, end_y - 4,
                          end_y - (edge.is_error ? 13 : 18), LaneX(lane),
                          start_y + (edge.is_error ? 7 : 12),
                          from.left() + kBoxWidth - (edge.is_error ? 16 : 32), start_y);
    }
    const Node& source = workflow_.nodes[edge.from];
    const bool is_taken = source.transition == workflow_.nodes[edge.to].name ||
                          (source.type == "fork" && source.state == NodeState::kOk);
    const page::Color color = is_taken ? page::kInk : page::kGray;
    return Element("path", {{"d", route},
                            {"fill", "none"},
                            {"stroke", color},
                            {"stroke-dasharray", edge.is_error ? "4 3" : "none"}}) +
           Element("path",
                   {{"d", fmt::format("M{} {} l-4 -7 h8 z", end_x, end_y - 1)}, {"fill", color}});
  }

  Markup DrawNode(std::size_t number) const {
    const Node& node = workflow_.nodes[number];
    const Place& place = places_[number];
    const NodeState state = history::ShownState(node, workflow_.entry);
    const auto line = [&](double y, std::string_view color, const std::string& text) {
      return Element("text",
                     {{"x", place.left() + kBoxWidth / 2},
                      {"y", place.top() + y},
                      {"text-anchor", "middle"},
                      {"fill", color}},
                     text);
    };
    const Markup box =
        Element("rect",
                {{"x", place.left()},
                 {"y", place.top()},
                 {"width", kBoxWidth},
                 {"height", kBoxHeight},
                 {"rx", 6},
                 {"fill", ColorOf(state)},
                 {"fill-opacity", 0.15},
                 {"stroke", ColorOf(state)}},
                Element("title", {}, node.name)) +
        line(13, page::kInk, Label(node.name)) +
        line(28, "var(--muted)", fmt::format("{} · {}", Label(node.type), detail::NameOf(state)));
    return node.job != 0 ? Element("a", {{"href", fmt::format("/job/{}", node.job)}}, box) : box;
  }

  const history::Status& workflow_;
  std::vector<Place> places_;
  std::vector<Edge> edges_;  // In order of where they start.
  std::size_t row_count_ = 0;
  std::size_t column_count_ = 0;
  std::map<std::size_t, std::size_t> lanes_;
};

}  // namespace

Markup DrawGraph(const history::Status& workflow) {
  if (workflow.nodes.empty()) return {};
  if (workflow.nodes.size() > kMaxDrawnNodes) return page::Note("It has too many nodes to draw.");
  return GraphDrawing(workflow).Draw();
}

}  // namespace spillway::server
