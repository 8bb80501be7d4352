#include <fcntl.h>

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/core.h>

#include "cluster_plan.h"
#include "file_shares.h"
#include "file_source.h"
#include "files_state.h"
#include "map_side.h"
#include "run_transfer.h"
#include "sources.h"
#include "steps.h"

namespace spillway::detail {
namespace {

// What a scan writes: its share's QuoteEffect, as two digits.
constexpr std::size_t kScanResultBytes = 2;

Share ReadShare(const WorkFileReader& plan_file, const FilePiece& piece) {
  ByteBuffer bytes;
  auto share = DecodeMessage<Share>(plan_file.Read(piece, bytes));
  for (std::vector<ListedFile>& files : share) {
    for (ListedFile& file : files) AdoptListing(file);
  }
  return share;
}

QuoteState QuotesBefore(const StepRequest& request) {
  const File file = File::Open(request.shared_dir / "quotes", O_RDONLY);
  std::string digits(request.task * kScanResultBytes, 0);
  file.ReadAt(digits, 0);
  if (digits.find_first_not_of("012") != digits.npos) Extent{&file}.ThrowDamaged();
  QuoteState state = QuoteState::kOutside;
  for (std::size_t at = 0; at < digits.size(); at += kScanResultBytes) {
    state = QuoteEffect{static_cast<QuoteState>(digits[at] - '0'),
                        static_cast<QuoteState>(digits[at + 1] - '0')}
                .After(state);
  }
  return state;
}

// For a share that begins within `file`.
void TakeUpQuotes(ListedFile& file, const FileSpec& spec, const StepRequest& request) {
  file.range->quotes = QuotesBefore(request);
  if (file.range->quotes != QuoteState::kLost) return;
  const DamagedFile error(
      fmt::format("{} is damaged before byte {}, or has a record there past the record size limit",
                  file.name(), file.range->begin));
  if (!FilesState::PassesOver(spec.files, file.name(), error)) throw DamagedFile(error);
}

std::vector<OpenInput> OpenShare(Share share, const ClusterPlan& plan, const StartedJob& job,
                                 const StepRequest& request) {
  std::vector<OpenInput> open;
  for (std::size_t number = 0; number < share.size(); ++number) {
    const MapInput& input = job.inputs[number];
    std::vector<ListedFile>& files = share[number];
    if (const auto* spec = std::get_if<FileSpec>(&input.spec); spec != nullptr && !files.empty()) {
      if (files.front().range_to_read().begin != 0 && spec->framing->HasQuotes()) {
        TakeUpQuotes(files.front(), *spec, request);
      }
      open.push_back({&input, MakeListedSource(spec->files, spec->framing, std::move(files))});
    } else if (spec == nullptr && plan.home_shares[number] == request.task) {
      open.push_back({&input, OpenSource(input, job.session)});
    }
  }
  return open;
}

}  // namespace

void RunScanStep(const StartedJob& job, const StepRequest& request) {
  WorkFileReader plan_file(request.shared_dir / "plan");
  const Share share =
      ReadShare(plan_file, ClusterPlan::Take(plan_file, job).shares.at(request.task));
  QuoteEffect effect{QuoteState::kOutside, QuoteState::kOutside};
  for (std::size_t input = 0; input < share.size(); ++input) {
    if (share[input].empty()) continue;
    const ListedFile& last = share[input].back();
    const FileRange range = last.range_to_read();
    if (range.end == last.bytes) continue;
    effect = EffectOfRange(last, range.begin, range.end,
                           ContextFor(std::get<FileSpec>(job.inputs[input].spec), job));
    if (range.begin == 0) effect.from_inside = effect.from_outside;
  }
  File file = File::Open(request.local_dir / "quotes", O_WRONLY | O_CREAT | O_TRUNC);
  file.Write(fmt::format("{}{}", static_cast<int>(effect.from_outside),
                         static_cast<int>(effect.from_inside)));
  file.Close();
}

void RunMapStep(const StartedJob& job, const StepRequest& request, TaskRecorder& recorder) {
  WorkFileReader plan_file(request.shared_dir / "plan");
  const ClusterPlan plan = ClusterPlan::Take(plan_file, job);
  std::vector<OpenInput> open =
      OpenShare(ReadShare(plan_file, plan.shares.at(request.task)), plan, job, request);

  JobState state(job.ops, job.session, SizeOf(open));
  state.dealer_seed = plan.dealer_seed;
  MapSide map_side(state, &recorder.output);
  map_side.NumberAsShare(request.task, plan.shares.size());
  map_side.Map(open, true);
  map_side.Finish();
  open.clear();
  ExportRuns(state, plan.ranges, request.task, request.attempt, request.local_dir);

  TaskResult& result = recorder.result;
  for (const MapInput& input : job.inputs) {
    std::vector<FilePiece>& pieces = result.tallies.emplace_back();
    if (Tallying* const tally = TallyOf(input)) {
      tally->Export([&](std::string_view piece) { pieces.push_back(recorder.file.Add(piece)); });
    }
  }
  result.damaged = DamagedSoFar(job);
  if (state.sampler)
    result.range_sample = recorder.file.Add(EncodeMessage(state.sampler->sample()));
}

}  // namespace spillway::detail
