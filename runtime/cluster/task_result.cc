#include "task_result.h"

#include <memory>
#include <mutex>
#include <string_view>

namespace spillway::detail {
namespace {

class RecordingSink final : public Sink {
 public:
  RecordingSink(TaskRecorder& recorder, bool keeps_parts_apart)
      : recorder_(recorder), keeps_parts_apart_(keeps_parts_apart) {}

  bool KeepsPartsApart() const override { return keeps_parts_apart_; }

  void Write(Part part, std::string_view name, std::string_view bytes) override {
    const FilePiece piece = recorder_.file.Add(bytes);
    const std::scoped_lock lock(mutex_);
    recorder_.result.output.push_back({part, std::string(name), piece});
  }

 private:
  TaskRecorder& recorder_;
  bool keeps_parts_apart_;
  std::mutex mutex_;
};

}  // namespace

TaskRecorder::TaskRecorder(const std::filesystem::path& path, const OutputOps& real_output)
    : file(path),
      output{.sink = std::make_shared<RecordingSink>(*this, real_output.sink->KeepsPartsApart()),
             .format = real_output.format,
             .pack = real_output.pack} {}

}  // namespace spillway::detail
