#include "users_workflow.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include <fmt/core.h>
#include <spillway/error.h>

#include "client/client_commands.h"
#include "common/programs.h"
#include "history/entry_json.h"
#include "pages.h"
#include "streaming/descriptor.h"
#include "streaming/process_tree.h"

namespace spillway::server {
namespace {

using jobs::streaming::Descriptor;

history::Words PlainEnvironment(const history::Account& account) {
  return {"HOME=" + account.home, "USER=" + account.name, "LOGNAME=" + account.name, "LANG=C.UTF-8",
          fmt::format("PATH=/usr/local/bin:/usr/bin:/bin:{}",
                      tools::OwnProgram("").parent_path().string())};
}

// What the command prints on both streams, as far as it gets in ten seconds.
std::string OutputAs(const history::Account& account, history::Words command,
                     std::string_view input) {
  constexpr int kSeconds = 10;
  const detail::File given = detail::File::Duplicate(
      Descriptor(memfd_create("input", MFD_CLOEXEC)).number(), "a command's input");
  given.Write(input, 0);
  history::Words environment = PlainEnvironment(account);
  const std::vector<char*> arguments = tools::ExecList(command);
  const std::vector<char*> variables = tools::ExecList(environment);
  std::array<int, 2> ends{};
  jobs::streaming::RequireStarted(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  (void)std::signal(SIGCHLD, SIG_IGN);
  const pid_t child = fork();
  jobs::streaming::RequireStarted(child);
  if (child == 0) {
    dup2(writing.number(), STDOUT_FILENO);
    dup2(writing.number(), STDERR_FILENO);
    dup2(given.descriptor(), STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);
    setsid();  // Away from the operator's terminal.
    try {
      account.Become();
      if (chdir("/") != 0) _exit(1);
      jobs::PrepareToBeCommand();
      alarm(kSeconds);
      execve(arguments.front(), arguments.data(), variables.data());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the parent finds no answer.
    }
    _exit(1);
  }
  writing.Close();
  std::string output;
  std::array<char, 16 * detail::kKiB> buffer{};
  const Instant deadline = history::Now() + kSeconds * kNanosPerSecond;
  for (pollfd wait{reading.number(), POLLIN, 0};
       history::Now() < deadline && output.size() < 16 * detail::kMiB;) {
    if (poll(&wait, 1, 100) <= 0) continue;
    const ssize_t bytes = read(reading.number(), buffer.data(), buffer.size());
    if (bytes <= 0) break;
    output.append(buffer.data(), static_cast<std::size_t>(bytes));
  }
  return output;
}

// Has the manager program answer, or else throws what it has said.
history::Json AskAs(const history::Account& account, history::Words arguments,
                    std::string_view input = {}) {
  constexpr std::size_t kMaxMessageBytes = 4000;
  arguments.insert(arguments.begin(), tools::OwnProgram(tools::kManagerProgram));
  const std::string output = OutputAs(account, std::move(arguments), input);
  history::Json json = history::Json::parse(output, nullptr, false);
  if (json.is_object()) return json;
  throw Error(ErrorCode::kUsage,
              output.empty() ? "the definition could not be read in time, as " + account.name
                             : output.substr(0, std::min(output.find('\n'), kMaxMessageBytes)));
}

}  // namespace

history::Submission WorkflowSubmission(const history::Account& account,
                                       const std::filesystem::path& path) {
  return {.entry = {.kind = history::Kind::kWorkflow,
                    .command = {std::string(tools::kMainProgram), "workflow", "run", path},
                    .directory = "/",
                    .source = path},
          .surroundings = {PlainEnvironment(account)}};
}

history::Outline ReadOutline(const history::Account& account,
                             const history::Properties& properties) {
  // Not on a command line, which everyone can read.
  std::string input;
  history::Json::to_msgpack(properties, input);
  return AskAs(account, {kOutlineCommand}, input);
}

Cron ReadStartTime(const history::Account& account, const std::filesystem::path& path,
                   const std::filesystem::path& properties) {
  history::Words check = {"workflow", "check", "--json", path};
  if (!properties.empty()) check.insert(check.end(), {"--config", properties});
  const history::Json json = AskAs(account, check);
  const auto time = json.find("start_time");
  if (time == json.end() || !time->is_string() || time->get<std::string>().size() != 5) {
    throw Error(
        ErrorCode::kBadInput,
        "it has no cron, and its definition gives no start time; see 'spillway workflow check'");
  }
  const auto& text = time->get_ref<const std::string&>();
  return Cron(fmt::format("{} {} * * *", text.substr(3), text.substr(0, 2)));
}

}  // namespace spillway::server
