#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>

#include "cluster_plan.h"
#include "files_state.h"
#include "ordered_writer.h"
#include "steps.h"
#include "task_graph.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kMaxCopiedBytesInFlight = 64 * kMiB;

class Finisher {
 public:
  Finisher(const StartedJob& job, const StepRequest& request,
           const std::function<void(const TaskRemarks&)>& hear)
      : job_(job), session_(job.session), request_(request), hear_(hear) {}

  void Run() {
    WorkFileReader plan_file(request_.shared_dir / "plan");
    const ClusterPlan plan = ClusterPlan::Take(plan_file, job_);
    ReportDamaged(plan.damaged);
    const std::vector<std::uint64_t> map_attempts =
        job_.ops.map_only ? ReadAttempts(plan.shares.size())
                          : AddReduces(ReadAttempts(plan.ranges.size()));
    for (std::size_t share = 0; share < map_attempts.size(); ++share) {
      Add(StepKind::kMap, share, map_attempts[share]);
    }
    if (session_.counters.map_skipped_records > session_.options.max_skipped_records) {
      throw Error(
          ErrorCode::kUserCode,
          fmt::format("the mappers failed at {} records in all (more than {} bad records)",
                      session_.counters.map_skipped_records, session_.options.max_skipped_records));
    }
    session_.skipped_records = session_.counters.map_skipped_records;
    for (const MapInput& input : job_.inputs) {
      if (input.finish) input.finish();
    }

    const OutputOps& output = job_.output;
    if (job_.ops.map_only) return WriteParts(true, 1, output.header);
    if (output.sink->KeepsPartsApart()) WriteParts(true, 1, "");
    WriteParts(false, static_cast<std::uint32_t>(session_.options.reducers), output.header);
  }

 private:
  struct StoredPiece {
    std::size_t file;
    OutputPiece piece;
  };
  // Without a piece, it closes its part.
  struct PieceCopy {
    Turn turn;
    const StoredPiece* stored;
  };

  std::vector<std::uint64_t> ReadAttempts(std::size_t tasks) const {
    const std::filesystem::path path = request_.shared_dir / "attempts";
    std::ifstream file(path);
    std::vector<std::uint64_t> attempts(std::istream_iterator<std::uint64_t>(file), {});
    if (attempts.size() == tasks) return attempts;
    throw Error(ErrorCode::kDamaged, path.string() + " does not name an attempt for each task");
  }

  // Returns the attempts that they merged. Two attempts at a map may share out the same records
  // differently, so some could be lost or count twice unless all reduces merged the same one.
  std::vector<std::uint64_t> AddReduces(const std::vector<std::uint64_t>& attempts) {
    std::vector<std::uint64_t> map_attempts;
    for (std::size_t range = 0; range < attempts.size(); ++range) {
      const auto merged = Add(StepKind::kReduce, range, attempts[range]).map_attempts;
      if (range != 0 && merged != map_attempts) {
        throw Error(ErrorCode::kDamaged,
                    "the reduce tasks merged different attempts at a map task");
      }
      map_attempts = merged;
    }
    return map_attempts;
  }

  TaskResult Add(StepKind kind, std::uint64_t task, std::uint64_t attempt) {
    session_.cancellation.Check();
    WorkFileReader file(files_.emplace_back(request_.ResultPath(kind, task, attempt)));
    auto result = file.TakeContents<TaskResult>();
    for (OutputPiece& piece : result.output)
      pieces_.push_back({files_.size() - 1, std::move(piece)});
    session_.counters.Add(Counters::Import(result.counters));
    hear_(result.remarks);
    ReportDamaged(result.damaged);
    ByteBuffer bytes;
    for (std::size_t input = 0; input < result.tallies.size(); ++input) {
      if (Tallying* const tally = TallyOf(job_.inputs[input])) {
        auto next = result.tallies[input].begin();
        tally->Import([&] { return std::string(file.Read(*next++, bytes)); });
      }
    }
    return result;
  }

  void ReportDamaged(const DamagedFiles& damaged) const {
    for (std::size_t input = 0; input < damaged.size(); ++input) {
      for (const auto& [name, message] : damaged[input]) {
        const Files& files = std::get<FileSpec>(job_.inputs[input].spec).files;
        if (!FilesState::PassesOver(files, name, DamagedFile(message))) throw DamagedFile(message);
      }
    }
  }

  std::vector<PieceCopy> PlanCopies(bool from_map, std::uint32_t parts, bool has_lanes) const {
    std::vector<std::vector<const StoredPiece*>> by_part(parts);
    for (const StoredPiece& stored : pieces_) {
      const Part part = stored.piece.part;
      if (part.from_map == from_map) by_part[part.partition].push_back(&stored);
    }
    std::vector<PieceCopy> copies;
    for (std::uint32_t part = 0; part < parts; ++part) {
      by_part[part].push_back(nullptr);
      const std::size_t lane_start = has_lanes ? copies.size() : 0;
      for (const StoredPiece* stored : by_part[part]) {
        copies.push_back({{.part = {from_map, part},
                           .lane = has_lanes ? part : 0,
                           .sequence = copies.size() - lane_start,
                           .closes_part = stored == nullptr},
                          stored});
      }
    }
    return copies;
  }

  // All threads read, check and compress.
  void WriteParts(bool from_map, std::uint32_t parts, std::string_view header) {
    const bool has_lanes = job_.output.sink->KeepsPartsApart();
    const std::vector<PieceCopy> copies = PlanCopies(from_map, parts, has_lanes);
    const Lease lease =
        session_.budget->Take(std::min(session_.budget->free_bytes() / 4, kMaxCopiedBytesInFlight));
    OrderedWriter writer(session_, job_.output, header, has_lanes ? parts : 1, lease.bytes());
    const auto workers = std::clamp<std::size_t>(lease.bytes() / kMiB, 1, session_.threads);
    std::vector<ByteBuffer> buffers(workers);
    RunInOrder(session_, workers, copies.size(), [&](std::size_t slot, std::size_t number) {
      const auto& [turn, stored] = copies[number];
      if (stored != nullptr) {
        WorkFileReader::ReadPiece(files_[stored->file], stored->piece.bytes, buffers[slot]);
        writer.Write(turn, stored->piece.name, buffers[slot]);
      }
      writer.Finish(turn);
    });
  }

  const StartedJob& job_;
  Session& session_;
  const StepRequest& request_;
  const std::function<void(const TaskRemarks&)>& hear_;
  std::vector<std::filesystem::path> files_;
  std::vector<StoredPiece> pieces_;  // Those of each part are in order.
};

}  // namespace

void RunFinishStep(const StartedJob& job, const StepRequest& request,
                   const std::function<void(const TaskRemarks&)>& hear) {
  Finisher(job, request, hear).Run();
}

}  // namespace spillway::detail
