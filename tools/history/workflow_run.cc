#include "workflow_run.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "account.h"
#include "remote_service.h"
#include "retention.h"
#include "supervisor.h"

namespace spillway::history {
namespace {

volatile std::sig_atomic_t stopping_signal = 0;

void CatchStopSignals() {
  struct sigaction action{};
  action.sa_handler = [](int number) { stopping_signal = number; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(number, nullptr, &before);
    // Under nohup, the signal is not ours.
    if (before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

}  // namespace

WorkflowRun::WorkflowRun(Share share) {
  const char* const assigned = std::getenv(kWorkflowVariable);
  if (assigned == nullptr) {
    service_ = std::make_unique<StepSharingService>(home_, share);
    return;
  }
  is_assigned_ = true;
  id_ = detail::FlagValue(kWorkflowVariable, assigned).Whole<Id>(1);
  // Like any job, it outlives the server.
  service_ = std::make_unique<RemoteService>(home_, std::nullopt, std::chrono::years(1));
}

WorkflowRun::~WorkflowRun() {
  if (folder_) folder_->Remove();
}

void WorkflowRun::Begin(const Outline& outline, Id resumed) {
  if (is_assigned_) {
    service_->Describe(id_, outline);
  } else {
    PutOnRecord(static_cast<LocalService&>(*service_).store(), outline, resumed);
  }
  CatchStopSignals();
}

void WorkflowRun::PutOnRecord(Store& store, const Outline& outline, Id resumed) {
  const std::filesystem::path settings = home_.settings_file();
  const std::int64_t retention =
      RetentionIn(settings, std::filesystem::exists(settings) ? ReadIniFile(settings)
                                                              : std::vector<IniSection>());
  // This settles one whose process has died.
  if (resumed != 0) service_->Inspect(resumed);
  const Submission submission{{.kind = Kind::kWorkflow,
                               .name = outline.name,
                               .uid = geteuid(),
                               .user = Account::Of(geteuid()).name,
                               .command = {"spillway", "workflow", "run", outline.source},
                               .directory = std::filesystem::current_path()}};
  store.database().Transact([&] {
    id_ = store.Add(submission, resumed);
    const int attempt = store.Get(id_).attempts + 1;
    control_ = folder_.emplace(home_, id_, attempt).Create({}, geteuid(), false);
    store.Begin(id_, attempt);
    store.Describe(id_, outline);
  });
  store.Expire(Now() - retention, false);
}

bool WorkflowRun::IsAskedToStop() {
  return stopping_signal != 0 || (folder_ && control_.Await(POLLIN, 0));
}

int WorkflowRun::stop_signal() { return stopping_signal; }

}  // namespace spillway::history
