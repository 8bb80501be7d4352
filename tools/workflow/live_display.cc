#include "live_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "history/display.h"
#include "printable.h"

namespace spillway::workflow {
namespace {

constexpr std::chrono::milliseconds kDrawEvery(200);

// What has scrolled off the screen could not be drawn over.
std::size_t RowsThatFit() {
  constexpr int kOtherLines = 4;
  winsize size{};
  const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0;
  return static_cast<std::size_t>(std::max((is_known ? size.ws_row : 24) - kOtherLines, 1));
}

int Dullness(const NodeRecord& node) {
  if (node.state == NodeState::kOk) return 3;
  if (node.state == NodeState::kPrep) return 2;
  return node.state == NodeState::kRunning ? 0 : 1;
}

}  // namespace

LiveDisplay::LiveDisplay(const Definition& definition, const RunRecord& run) : run_(run) {
  for (const Node* node : definition.AllNodes()) {
    if (node->is_action()) actions_.push_back(node->name);
  }
}

void LiveDisplay::Refresh() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + kDrawEvery;
  Draw();
}

void LiveDisplay::Draw() {
  std::vector<const std::string*> shown(actions_.size());
  std::ranges::transform(actions_, shown.begin(), [](const std::string& name) { return &name; });
  std::ranges::stable_sort(shown, {},
                           [&](const std::string* name) { return Dullness(run_[*name]); });
  shown.resize(std::min(shown.size(), RowsThatFit()));
  std::ranges::sort(shown);
  history::Status status{run_.entry()};
  for (const std::string* name : shown) status.nodes.push_back(run_[*name]);

  const auto is_done = [&](const std::string& name) { return run_[name].state == NodeState::kOk; };
  const std::string text = fmt::format(
      "workflow {} ({}): {} of {} done, {}\n{}", status.entry.id,
      detail::Printable(status.entry.name), std::ranges::count_if(actions_, is_done),
      actions_.size(), history::RunTimeText(status.entry.started, 0),
      tools::RowsText(history::NodesTable(status, history::LiveSteps(run_.service(), status))));
  const std::string back = drawn_lines_ != 0 ? fmt::format("\033[{}A", drawn_lines_) : "";
  // The terminal cuts long lines instead of wrapping them, so that their number is known.
  std::fputs(fmt::format("\r{}\033[J\033[?7l{}\033[?7h", back, text).c_str(), stderr);
  drawn_lines_ = std::ranges::count(text, '\n');
}

}  // namespace spillway::workflow
