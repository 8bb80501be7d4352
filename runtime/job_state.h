#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <spillway/detail/engine.h>

#include "dense_union.h"
#include "map_plan.h"
#include "random_seed.h"
#include "range_sampler.h"
#include "run_store.h"
#include "session.h"
#include "split.h"

namespace spillway::detail {

// What the map side and the reduce side of one job share.
struct JobState {
  JobState(const JobOps& job, Session& of_session, InputSize input)
      : ops(job), session(of_session), plan(PlanMap(job, session, input)), runs(session, plan) {
    // Runs then hold bundles, not the job's records. Those are folded once they are unbundled.
    if (plan.bundles) ops.combines_pairs = false;
    profile.begin_seconds = session.elapsed_seconds();
    const auto reducers = static_cast<std::uint32_t>(session.options.reducers);
    if (reducers > plan.partitions && !job.map_only) {
      sampler = std::make_unique<RangeSampler>(ops, reducers);
    }
  }

  JobOps ops;
  Session& session;
  const MapPlan plan;
  RunStore runs;
  DenseUnion dense_tables;
  std::unique_ptr<RangeSampler> sampler;  // Under the range partitioner.
  Profile::Job profile;
  std::uint64_t dealer_seed = plan.bundles || plan.shared_table_bytes != 0 ? RandomSeed() : 0;
  std::optional<std::uint32_t> only_partition;  // If other processes reduce the others.
};

}  // namespace spillway::detail
