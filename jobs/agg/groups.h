#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/run.h>

#include "agg_plan.h"
#include "records/record_command.h"
#include "shortlist.h"

namespace spillway::jobs {

struct GroupFormat {
  std::string header() const { return writer.header(); }

  void operator()(std::string_view key, std::string_view value, ByteBuffer& out) const {
    OpenRow cells(writer, out);
    KeyFields fields(key);
    plan.AddCells(fields, value, cells);
    cells.Close();
  }

  const AggPlan& plan;
  RowWriter writer;
};

using KeyAndValue = std::pair<std::string_view, std::string_view>;
using BytesEmitter = Emitter<std::string_view, std::string_view>;

// The next job reads the output as one sorted sequence, however many reducers the last one has.
struct OnePartition {
  template <class Key>
  int operator()(const Key&, int) const {
    return 0;
  }
};

// A job, not yet run, whose output is finished groups. It can be printed, or feed another.
struct Groups {
  template <class J, class Input>
  Groups(const J& job, const Input& input)
      : print([job, input](RecordCommand& command, const GroupFormat& format) {
          return command.Run(job, input, format);
        }),
        output(OutputOf(job.PartitionBy(OnePartition()), Input(input))) {}

  std::function<Stats(RecordCommand&, const GroupFormat&)> print;
  JobOutput<std::string_view, std::string_view> output;
};

// Each of these refers to the plan. Groups come in key order, unless they are for `top`: then they
// come in any order, and some that are not among the top are left out.
Groups TotalGroups(const AggPlan& plan, RecordReader& reader, std::optional<Ranking> top);
Groups SeriesGroups(const AggPlan& plan, RecordReader& reader);

// Ties for the top go by key. Others stay in the order that they have in `groups`.
Groups RankedGroups(const AggPlan& plan, const Groups& groups, Ranking ranking);

// The reader's batches. Without a key there is one group even if there are no records, and an empty
// batch stands for it.
inline auto BatchesFor(const AggPlan& plan, RecordReader& reader) {
  return Inputs(reader.batches(), std::vector<Rows>(plan.key().size() == 0 ? 1 : 0));
}

}  // namespace spillway::jobs
