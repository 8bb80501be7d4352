#include "run_log.h"

#include <fcntl.h>

#include <algorithm>

#include "file_operations.h"
#include "history/display.h"
#include "printable.h"
#include "program/exit_code.h"

namespace spillway::workflow {

std::string ChangeText(const NodeRecord& node) {
  return fmt::format("{} {}{}{}", node.name, detail::NameOf(node.state),
                     node.error_message.empty() ? "" : ": ", node.error_message);
}

RunLog::RunLog(const std::filesystem::path& directory, const RunRecord& run) : run_(run) {
  std::string name = run.entry().name;
  std::ranges::replace(name, '/', '_');
  MakeDirectories(directory);
  file_ = detail::File::Open(directory / fmt::format("{}-{}.log", name, run.entry().id),
                             O_WRONLY | O_CREAT | O_APPEND);
}

void RunLog::Add(const NodeRecord& node) {
  if (node.job != 0 && node.state != NodeState::kRunning) {
    history::Service& service = run_.service();
    const int attempt = service.Inspect(node.job).entry.attempts;
    for (const history::Log log : {history::Log::kOut, history::Log::kErr}) {
      std::uint64_t offset = 0;
      bool is_in_line = false;
      for (std::string bytes; !(bytes = service.ReadLog(node.job, attempt, log, offset)).empty();) {
        Write(bytes);
        offset += bytes.size();
        is_in_line = !bytes.ends_with('\n');
      }
      if (is_in_line) Write("\n");
    }
  }
  AddLine(ChangeText(node));
}

void RunLog::AddLine(std::string_view text) {
  Write(fmt::format("{} {}\n", history::TimeText(history::Now()), detail::Printable(text)));
}

void RunLog::Write(std::string_view bytes) {
  try {
    if (file_) file_->Write(bytes);
  } catch (const Error& error) {
    detail::Say("spillway workflow", error.what());
    file_.reset();
  }
}

}  // namespace spillway::workflow
