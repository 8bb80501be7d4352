#pragma once

#include <unistd.h>

#include <string>
#include <utility>
#include <vector>

#include "account.h"
#include "service.h"
#include "store.h"

namespace spillway::history {

// Answers from the history itself. Whatever it finds on record as running, with no process left to
// run it, it records as failed. Use from one thread at a time.
class LocalService : public Service {
 public:
  explicit LocalService(Home home) : store_(std::move(home)) {}

  std::vector<Entry> List(const Filter& filter) override;
  Id Find(const std::string& id_or_name) override;
  Status Inspect(Id id) override;
  std::string ReadLog(Id id, int attempt, Log log, std::uint64_t offset) override;
  std::vector<Entry> Await(const std::vector<Id>& ids, int milliseconds) override;
  void Kill(Id id) override;

  void Describe(Id workflow, const Outline& outline) override;
  void Record(Id workflow, const Node& node) override;
  // Only records the step. Starting it is for a subclass.
  Id StartStep(Id workflow, const Node& node, const Submission& submission) override;
  void Conclude(Id workflow, State state, const std::string& message) override;

  Store& store() { return store_; }

 protected:
  // Others might as well not exist.
  virtual bool IsVisible(const Entry&) { return true; }
  virtual std::string AskingUser() { return Account::Of(geteuid()).name; }
  // Called whenever Await looks again.
  virtual void WhileWaiting() {}
  Entry Get(Id id);

 private:
  Entry Settled(const Entry& entry);

  Store store_;
};

}  // namespace spillway::history
