#include "trace_json.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "pages.h"
#include "program/names.h"
#include "program/stats_json.h"

namespace spillway::detail {
namespace {

// Whole numbers, so that a span's start plus its duration never passes the next one's start.
std::int64_t Microseconds(double seconds) { return std::llround(seconds * 1e6); }

class EventWriter {
 public:
  EventWriter(Sink& sink, std::string_view process) : sink_(sink) {
    Append(R"({{"traceEvents":[)"
           "\n"
           R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":{}}}}})",
           JsonString(process));
  }

  void NameTrack(int track, std::string_view name) {
    Event(R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})", track,
          name);
  }

  void Span(int track, std::string_view name, const Profile::Span& span) {
    const std::int64_t begin = Microseconds(span.begin_seconds);
    Event(R"({{"ph":"X","pid":1,"tid":{},"name":"{}","ts":{},"dur":{},"args":{{"cpu_us":{}}}}})",
          track, name, begin, Microseconds(span.end_seconds) - begin,
          Microseconds(span.cpu_seconds));
  }

  void Memory(const Profile::MemorySample& sample) {
    Event(R"({{"ph":"C","pid":1,"name":"memory","ts":{},"args":{{"resident_bytes":{}}}}})",
          Microseconds(sample.seconds), sample.resident_bytes);
  }

  void Finish() {
    Append("\n]}}\n");
    Flush();
  }

 private:
  template <class... Values>
  void Append(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(buffer_), format, std::forward<Values>(values)...);
  }

  template <class... Values>
  void Event(fmt::format_string<Values...> format, Values&&... values) {
    if (buffer_.size() >= 256 * kKiB) Flush();
    Append(",\n");
    Append(format, std::forward<Values>(values)...);
  }

  void Flush() {
    sink_.Write({}, "", {buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

  Sink& sink_;
  fmt::memory_buffer buffer_;
};

}  // namespace

void WriteTrace(const FinishedJob& job, Sink& sink) {
  // Perfetto takes thread 0 for the kernel's idle task.
  constexpr int kJobsTrack = 1;
  constexpr int kFirstThreadTrack = 2;
  const Profile& profile = job.stats.profile;
  EventWriter events(sink, job.program);

  events.NameTrack(kJobsTrack, "jobs");
  for (std::size_t index = 0; index < profile.jobs.size(); ++index) {
    const Profile::Job& one = profile.jobs[index];
    Profile::Span whole{.begin_seconds = one.begin_seconds, .end_seconds = one.end_seconds};
    for (const Profile::Span& span : profile.spans) {
      if (span.begin_seconds >= one.begin_seconds && span.end_seconds <= one.end_seconds) {
        whole.cpu_seconds += span.cpu_seconds;
      }
    }
    events.Span(kJobsTrack, fmt::format("job {}", index + 1), whole);
  }
  int named_thread = -1;
  for (const Profile::Span& span : profile.spans) {
    const int track = kFirstThreadTrack + span.thread;
    if (std::exchange(named_thread, span.thread) != span.thread) {
      events.NameTrack(track, fmt::format("thread {}", span.thread));
    }
    events.Span(track, NameOf(span.activity), span);
  }
  for (const Profile::MemorySample& sample : profile.memory) events.Memory(sample);
  events.Finish();
}

}  // namespace spillway::detail
