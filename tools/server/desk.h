#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "history/local_service.h"
#include "overview.h"
#include "server_core.h"

namespace spillway::server {

// A request that the caller has no right to make.
class Refusal : public Error {
 public:
  explicit Refusal(std::string_view message) : Error(ErrorCode::kIo, message) {}
};

// Serves one caller, whether over the socket or HTTP. Every check of rights is here. Use from one
// thread at a time.
class Desk final : public history::LocalService {
 public:
  using Id = history::Id;

  Desk(ServerCore& core, Caller caller);

  const Caller& caller() const { return caller_; }
  // Call before each request, as the settings may have changed. Throws Refusal unless the caller
  // may use the server, or else just runs the engine of a workflow.
  void BeginRequest();
  // The same, but running a workflow is not enough.
  void RequireUser() const;

  history::Status Inspect(Id id) override;
  std::vector<history::Entry> Await(const std::vector<Id>& ids, int milliseconds) override;
  void Kill(Id id) override;
  void Describe(Id workflow, const history::Outline& outline) override;
  void Record(Id workflow, const history::Node& node) override;
  Id StartStep(Id workflow, const history::Node& node,
               const history::Submission& submission) override;
  void Conclude(Id workflow, history::State state, const std::string& message) override;

  // From a line's start, if that leaves anything. It is of the last attempt.
  std::string LogTail(const history::Entry& entry, history::Log log, std::size_t max_bytes);

  Id Submit(const history::Submission& submission) { return Enqueue(submission, nullptr); }
  Id SubmitWorkflow(history::Submission submission, const history::Outline& outline);
  // Runs an ended workflow again, with further settings. The nodes that ended OK are skipped, or
  // with `skipped`, just those.
  Id Rerun(Id workflow, const history::Properties& settings,
           const std::optional<history::Words>& skipped, const std::string& token);
  Id Resume(Id workflow, const history::Properties& settings, const std::string& token) {
    return Rerun(workflow, settings, std::nullopt, token);
  }
  void Release(Id workflow);
  void SetSuspended(Id workflow, bool is_suspended);

  Overview Look();
  void Reload();
  void SetDraining(const std::string& queue, bool is_draining);

  std::string IssueToken();
  void RevokeTokens();

  FileCachePlace FileCache();
  // Those of the caller's submissions, by token, that have not ended.
  history::Words Unfinished(const history::Words& tokens);

 private:
  bool IsVisible(const history::Entry& entry) override;
  std::string AskingUser() override { return caller_.name; }
  Id Enqueue(const history::Submission& submission, const history::Outline* outline);
  bool MayControl(const history::Entry& entry) const;
  history::Entry Controlled(Id id);
  history::Entry OwnWorkflow(Id id);
  history::Entry AwaitUnsuspended(Id workflow);
  history::Submission AsCallers(history::Submission submission) const;
  std::string TokenOf(const std::string& given) const;
  void RequireSubmitter(const std::string& queue) const;

  ServerCore& core_;
  Caller caller_;
  std::shared_ptr<const ServerSettings> settings_;
};

}  // namespace spillway::server
