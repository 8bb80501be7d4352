#include "sources.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "file_source.h"
#include "pages.h"
#include "spool.h"
#include "task_graph.h"

namespace spillway::detail {
namespace {

// Elements [begin, end) of an in-memory range.
class RangeSplit final : public Split {
 public:
  RangeSplit(std::uint64_t number, std::uint64_t begin, std::uint64_t end,
             std::size_t element_bytes)
      : Split(number), begin_(begin), next_(begin), end_(end), element_bytes_(element_bytes) {}

  bool NextBlock(Block& block) override {
    // The job checks for cancellation between blocks.
    const std::uint64_t most = std::clamp<std::uint64_t>(kMiB / element_bytes_, 1, 16'384);
    block = {.bytes = {}, .file = {}, .offset = next_, .elements = std::min(most, end_ - next_)};
    next_ += block.elements;
    return block.elements != 0;
  }
  std::uint64_t InputBytes(const Block& block) const override {
    return block.elements * element_bytes_;
  }
  void Rewind() override { next_ = begin_; }

 private:
  std::uint64_t begin_, next_, end_;
  std::size_t element_bytes_;
};

class RangeSource final : public SplitSource {
 public:
  explicit RangeSource(RangeSpec range) : range_(range) {}

  InputSize size() const override { return {range_.elements * range_.element_bytes}; }

  std::uint64_t Plan(const SplitSettings& settings) override {
    number_ = settings.first_number;
    split_elements_ = std::max<std::uint64_t>(settings.split_bytes / range_.element_bytes,
                                              range_.elements / settings.number_count + 1);
    return (range_.elements + split_elements_ - 1) / split_elements_;
  }

  std::unique_ptr<Split> Claim(ByteBuffer&, Lock&) override {
    if (next_ == range_.elements) return nullptr;
    const std::uint64_t begin =
        std::exchange(next_, std::min(range_.elements, next_ + split_elements_));
    return std::make_unique<RangeSplit>(number_++, begin, next_, range_.element_bytes);
  }

 private:
  RangeSpec range_;
  std::uint64_t split_elements_ = 1;
  std::uint64_t number_ = 0;
  std::uint64_t next_ = 0;
};

// Keeps an earlier job's output, and hands out its pieces as the blocks of splits.
class SpoolSource final : public SplitSource {
 public:
  SpoolSource(const UpstreamSpec& upstream, Session& session) : spool_(session, 0) {
    upstream(std::make_shared<SpoolSink>(spool_), session);
  }

  InputSize size() const override { return {spool_.total_bytes()}; }

  std::uint64_t Plan(const SplitSettings& settings) override {
    first_number_ = settings.first_number;
    split_bytes_ = settings.split_bytes;
    return spool_.size();
  }

  std::unique_ptr<Split> Claim(ByteBuffer& scratch, Lock&) override {
    if (next_ == spool_.size()) return nullptr;
    const std::size_t begin = next_++;
    while (next_ != spool_.size() && spool_.offset(next_) - spool_.offset(begin) < split_bytes_)
      ++next_;
    return std::make_unique<SpoolSplit>(*this, begin, next_, scratch);
  }

 private:
  // Tasks store their own pieces, side by side, so that only tickets wait for their turn.
  class SpoolSink final : public Sink, SinkCompressor {
   public:
    explicit SpoolSink(Spool& spool) : spool_(spool) {}

    void Write(Part, std::string_view, std::string_view packed) override {
      spool_.Append("", spool_.Store(packed));
    }

    SinkCompressor* compressor() override { return this; }
    void Compress(std::string_view packed, ByteBuffer& out) override {
      out.SetEnd(Store(out.Reserve(sizeof(std::size_t)), spool_.Store(packed)));
    }
    void WriteCompressed(std::string_view ticket) override {
      spool_.Append("", Load<std::size_t>(ticket.data()));
    }

   private:
    Spool& spool_;
  };

  class SpoolSplit final : public Split {
   public:
    SpoolSplit(const SpoolSource& source, std::size_t begin, std::size_t end, ByteBuffer& scratch)
        : Split(source.first_number_ + begin),
          spool_(source.spool_),
          begin_(begin),
          next_(begin),
          end_(end),
          scratch_(scratch) {}

    bool NextBlock(Block& block) override {
      if (next_ == end_) return false;
      block = {spool_.Read(next_, scratch_), "the previous job's output", spool_.offset(next_)};
      ++next_;
      return true;
    }
    void Rewind() override { next_ = begin_; }

   private:
    const Spool& spool_;
    std::size_t begin_, next_, end_;
    ByteBuffer& scratch_;
  };

  Spool spool_;
  std::uint64_t first_number_ = 0;
  std::uint64_t split_bytes_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

ShareWork OnAllThreads(Session& session) {
  return [&session](std::size_t count, const std::function<void(std::size_t)>& perform) {
    RunInOrder(session, session.threads, count,
               [&](std::size_t, std::size_t task) { perform(task); });
  };
}

std::unique_ptr<SplitSource> OpenSource(const MapInput& input, Session& session) {
  if (const auto* files = std::get_if<FileSpec>(&input.spec)) {
    return MakeFileSource(files->files, files->framing, OnAllThreads(session));
  }
  if (const auto* range = std::get_if<RangeSpec>(&input.spec))
    return std::make_unique<RangeSource>(*range);
  return std::make_unique<SpoolSource>(std::get<UpstreamSpec>(input.spec), session);
}

}  // namespace spillway::detail
