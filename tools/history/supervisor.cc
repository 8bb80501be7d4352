#include "supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "account.h"
#include "common/programs.h"
#include "confinement.h"
#include "printable.h"
#include "program/exit_code.h"
#include "program/flag_value.h"
#include "records/record_flags.h"
#include "streaming/descriptor.h"
#include "streaming/process_tree.h"

namespace spillway::history {
namespace {

using detail::File;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kKillGrace(5);
constexpr int kWatchMilliseconds = 250;
constexpr int kCannotRun = 127;

std::string LastLineOf(const File& log) {
  constexpr off_t kMaxBytes = 400;
  std::string tail(kMaxBytes, '\0');
  tail.resize(log.ReadAt(tail, std::max<off_t>(log.Status().st_size - kMaxBytes, 0)));
  tail.erase(tail.find_last_not_of(" \t\r\n") + 1);
  return tail.substr(tail.rfind('\n') + 1);
}

// The kernel signals the owner of a pipe's end when the other end closes. So with both ends here,
// whichever closes first kills the group, even if this process dies by SIGKILL.
void KillGroupAtOurEnd(pid_t group) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  for (const int end : ends) {
    fcntl(end, F_SETOWN, -group);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
}

class Supervisor {
 public:
  Supervisor(Store& store, Id id, int attempt)
      : store_(store),
        entry_(store.Get(id)),
        attempt_(attempt),
        folder_(store.home(), id, attempt) {}

  Ending Run(const std::filesystem::path& cgroup) {
    if (entry_.parent != 0) {
      const Entry workflow = store_.Get(entry_.parent);
      lifeline_ = JobFolder(store_.home(), workflow.id, workflow.attempts).Connect();
      if (!lifeline_) return kWorkflowEnded;
    }
    const File out = CreateLog(Log::kOut);
    const File err = CreateLog(Log::kErr);
    const Grant grant = folder_.ReadGrant().value();
    Confinement confinement(cgroup, grant);
    const Surroundings surroundings = store_.SurroundingsOf(entry_.id);

    sigset_t signals = jobs::AdoptOrphans();
    for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    const jobs::streaming::Descriptor caught(signalfd(-1, &signals, SFD_CLOEXEC));
    jobs::streaming::RequireStarted(caught.number());
    jobs::streaming::RequireStarted(job_ = fork());
    if (job_ == 0) BecomeJob(surroundings, grant, confinement, out, err);
    // The child does this too, but may not have yet when it is to be killed.
    setpgid(job_, job_);
    KillGroupAtOurEnd(job_);

    const jobs::ProcessEnding ended = Watch(caught.number(), confinement);
    jobs::KillDescendants(job_);
    Ending ending = stopped_.value_or(EndingFor(ended, err));
    if (ending.state == State::kFailed && confinement.RanOutOfMemory()) {
      ending.message = fmt::format("it used more than its {} of memory",
                                   detail::PrintableSize(grant.allowance.memory_bytes));
    }
    if (entry_.kind == Kind::kJob) ending.news = detail::ReadJobNews(folder_.path());
    KeepFiles();
    return ending;
  }

 private:
  static inline const Ending kWorkflowEnded = {State::kKilled, "its workflow ended"};

  File CreateLog(Log log) const {
    File file = File::Open(store_.home().LogFile(entry_.id, attempt_, log),
                           O_RDWR | O_CREAT | O_TRUNC | O_APPEND, 0600);
    // Or the job could not open /dev/stdout.
    if (fchown(file.descriptor(), entry_.uid, -1) != 0)
      detail::ThrowSystemError("creating", file.name());
    return file;
  }

  [[noreturn]] void BecomeJob(Surroundings surroundings, const Grant& grant,
                              Confinement& confinement, const File& out, const File& err) {
    try {
      dup2(out.descriptor(), STDOUT_FILENO);
      dup2(err.descriptor(), STDERR_FILENO);
      dup2(File::Open("/dev/null", O_RDONLY).descriptor(), STDIN_FILENO);
      confinement.Enter();
      Words words = entry_.command;
      std::string program = words.at(0);
      if (program == tools::kMainProgram) program = tools::OwnProgram(program);
      if (entry_.uid != geteuid()) Account::Of(entry_.uid).Become();
      // After the change of user, which would undo some of it.
      jobs::PrepareToBeCommand();

      umask(surroundings.umask);
      if (chdir(entry_.directory.c_str()) != 0)
        detail::ThrowSystemError("entering", entry_.directory);
      std::vector<char*> environment = tools::ExecList(surroundings.environment);
      environ = environment.data();
      SetVariables(grant);
      execvp(program.c_str(), tools::ExecList(words).data());
      const int cause = errno;
      const bool lacks_interpreter = cause == ENOENT && tools::IsProgram(program);
      throw Error(ErrorCode::kIo,
                  lacks_interpreter ? fmt::format("running the interpreter in the first line of "
                                                  "{}, which must not end with a carriage return",
                                                  program)
                                    : "running " + program,
                  cause);
    } catch (const std::exception& error) {
      detail::Say("spillway", error.what());
    }
    _exit(kCannotRun);
  }

  void SetVariables(const Grant& grant) const {
    const auto set = [](const char* name, const auto& value) {
      setenv(name, fmt::format("{}", value).c_str(), 1);
    };
    unsetenv(kWorkflowVariable);
    unsetenv(detail::kJobFolderVariable);
    set("PWD", entry_.directory);
    if (entry_.kind == Kind::kWorkflow) {
      set(kHomeVariable, store_.home().path().string());
      return set(kWorkflowVariable, entry_.id);
    }
    set(detail::kJobFolderVariable, folder_.path().string());
    set("SPILLWAY_JOB_ID", entry_.id);
    set("SPILLWAY_ATTEMPT", attempt_);
    set("SPILLWAY_CORES", grant.allowance.cores);
    set("SPILLWAY_MEMORY", grant.allowance.memory_bytes);
  }

  jobs::ProcessEnding Watch(int signals, Confinement& confinement) {
    std::array<pollfd, 3> waits = {{{signals, POLLIN, 0},
                                    {STDIN_FILENO, POLLIN, 0},
                                    {lifeline_ ? lifeline_->descriptor() : -1, 0, 0}}};
    for (;;) {
      poll(waits.data(), waits.size(), stopped_ || confinement.pins() ? kWatchMilliseconds : -1);
      // First, so that a job that has finished is not taken for one that was stopped.
      if (const auto ended = jobs::EndingOf(job_)) return *ended;

      signalfd_siginfo signal{};
      if (waits[0].revents != 0 && read(signals, &signal, sizeof signal) > 0 &&
          signal.ssi_signo != SIGCHLD) {
        Stop({State::kFailed, "its supervisor was told to stop"});
      }
      Order order{};
      if (waits[1].revents != 0 && read(STDIN_FILENO, &order, 1) == 1) Obey(order, confinement);
      if (waits[2].revents != 0) {
        Stop(kWorkflowEnded);
        waits[2].fd = -1;
      }
      if (stopped_ && Clock::now() > stopped_at_ + kKillGrace) return {.signal = SIGKILL};
      confinement.PinDescendants(getpid());
    }
  }

  void Obey(Order order, Confinement& confinement) {
    if (order == Order::kKill) return Stop({State::kKilled, "it was killed"});
    if (order == Order::kRequeue)
      return Stop({State::kPrep, "it gave up its memory to another queue"});
    try {
      confinement.Change(folder_.ReadGrant().value());
    } catch (const std::exception& error) {
      Stop({State::kFailed, error.what()});
    }
  }

  void Stop(const Ending& ending) {
    if (!stopped_) {
      kill(-job_, SIGTERM);
      stopped_at_ = Clock::now();
    }
    // One that is killed while it gives way does not come back.
    if (!stopped_ || stopped_->state == State::kPrep) stopped_ = ending;
  }

  static Ending EndingFor(const jobs::ProcessEnding& ended, const File& err) {
    if (ended.signal != 0)
      return {.message = fmt::format("signal {}: {}", ended.signal, strsignal(ended.signal))};
    if (ended.exit_code == 0) return {.state = State::kSucceeded, .exit_code = 0};
    const std::string said = LastLineOf(err);
    return {
        .message = fmt::format("exit code {}{}{}", ended.exit_code, said.empty() ? "" : ": ", said),
        .exit_code = ended.exit_code};
  }

  void KeepFiles() const {
    namespace fs = std::filesystem;
    std::error_code missing;
    fs::rename(folder_.path() / detail::kReportFile,
               store_.home().LogFile(entry_.id, attempt_, Log::kReport), missing);
    for (const Log log : {Log::kOut, Log::kErr, Log::kReport}) {
      const fs::path path = store_.home().LogFile(entry_.id, attempt_, log);
      if (fs::is_empty(path, missing)) fs::remove(path, missing);
      // What a job prints may be its result, which must not be lost once it has succeeded.
      if (log == Log::kOut && fs::exists(path, missing)) {
        File::Open(path, O_RDONLY).Sync();
        detail::SyncDirectory(path.parent_path());
      }
    }
  }

  Store& store_;
  Entry entry_;
  int attempt_;
  JobFolder folder_;
  std::optional<File> lifeline_;
  pid_t job_ = 0;
  std::optional<Ending> stopped_;
  Clock::time_point stopped_at_;
};

// The disk may be full for a while, and giving up would lose the job's result.
void RecordEnd(Store& store, Id id, int attempt, const Ending& ending) {
  constexpr int kMaxTries = 3600;
  for (int tries = 1;; ++tries) {
    try {
      return store.End(id, attempt, ending);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kIo || tries == kMaxTries ||
          !std::filesystem::exists(store.home().database())) {
        throw;
      }
      sleep(1);
    }
  }
}

}  // namespace

int SuperviseMain(int argc, char** argv) {
  return detail::ExitCodeOf("spillway supervise", [&] {
    if (argc != 5) jobs::ThrowUsage("this is for Spillway's own use");
    Store store{Home(argv[1])};
    const auto id = detail::FlagValue("the id", argv[2]).Whole<Id>(1);
    const int attempt = detail::FlagValue("the attempt", argv[3]).Whole(1);
    if (store.Begin(id, attempt)) {
      Ending ending;
      try {
        ending = Supervisor(store, id, attempt).Run(argv[4]);
      } catch (const std::exception& error) {
        ending.message = error.what();
      }
      RecordEnd(store, id, attempt, ending);
    }
    // Those who wait need not wait for the tidying up.
    if (store.Get(id).attempts >= attempt) close(STDIN_FILENO);
    JobFolder(store.home(), id, attempt).Remove();
    return 0;
  });
}

}  // namespace spillway::history
