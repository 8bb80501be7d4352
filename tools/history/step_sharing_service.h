#pragma once

#include <cstdint>
#include <list>
#include <utility>

#include "job_folder.h"
#include "local_service.h"

namespace spillway::history {

// What the steps of a workflow share. Zero stands for what a plain job would take.
struct Share {
  int cores = 0;
  std::uint64_t memory_bytes = 0;
};

// Runs a workflow's steps with no server. The cores are divided afresh whenever a step starts or
// ends. Memory cannot be taken back, so a step gets its part of it, and waits if that is not free.
class StepSharingService final : public LocalService {
 public:
  StepSharingService(Home home, Share share);

  Id StartStep(Id workflow, const Node& node, const Submission& submission) override;

 private:
  struct Step {
    Entry entry;  // As it was before this attempt.
    Grant grant;
    bool is_launched = false;
  };

  void WhileWaiting() override;
  bool IsOver(const Step& step);

  Share share_;
  std::list<Step> steps_;
};

}  // namespace spillway::history
