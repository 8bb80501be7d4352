#include "stand_in_sink.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <spillway/detail/encoding.h>

#include "codecs/compression.h"
#include "compressing_sink.h"
#include "durable_file.h"
#include "spill_files.h"

namespace spillway::detail {
namespace {

bool IsSpecialFile(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_other(path, missing);
}

// Each open part has a file of its own, because writes to one file take turns.
class UnnamedFiles final : public Sink {
 public:
  UnnamedFiles(const StandInFor& output, std::filesystem::path directory)
      : is_directory_(output.is_directory),
        syncs_(output.is_directory || !output.path.empty()),
        discards_(IsSpecialFile(output.path)),
        directory_(std::move(directory)) {}

  bool KeepsPartsApart() const override { return is_directory_; }

  void Open(bool, std::uint32_t parts) override { files_.resize(is_directory_ ? parts + 1 : 1); }

  void Write(Part part, std::string_view, std::string_view bytes) override {
    if (discards_) return;
    std::optional<DurableFile>& output = FileOf(part);
    if (!output) output.emplace(CreateUnnamed(directory_, "a trial's output"));
    syncs_ ? output->Write(bytes) : output->writer().Write(bytes);
  }

  void Close(Part part) override {
    if (is_directory_) Finish(FileOf(part));
  }

  void Commit() override {
    for (std::optional<DurableFile>& output : files_) Finish(output);
  }

  void Abort() noexcept override { files_.clear(); }

 private:
  std::optional<DurableFile>& FileOf(Part part) {
    return files_[is_directory_ && !part.from_map ? part.partition + 1 : 0];
  }

  void Finish(std::optional<DurableFile>& output) const {
    if (output && syncs_) output->file().Sync();
    output.reset();
  }

  bool is_directory_;
  bool syncs_;
  bool discards_;  // Output to a device, such as /dev/null, costs no disk.
  std::filesystem::path directory_;
  std::vector<std::optional<DurableFile>> files_;  // The mappers', then each partition's.
};

class DigestingSink final : public Sink, public SinkCompressor {
 public:
  DigestingSink(SinkPtr sink, std::string name, OutputDigester& digester)
      : sink_(std::move(sink)), name_(std::move(name)), digester_(digester) {}

  bool KeepsPartsApart() const override { return sink_->KeepsPartsApart(); }
  SinkCompressor* compressor() override { return sink_->compressor() != nullptr ? this : nullptr; }
  void Open(bool from_map, std::uint32_t parts) override { sink_->Open(from_map, parts); }
  void Close(Part part) override { sink_->Close(part); }
  void Commit() override { sink_->Commit(); }
  void Abort() noexcept override { sink_->Abort(); }

  void Write(Part part, std::string_view name, std::string_view bytes) override {
    digester_.Add(name.empty() ? name_ : name, KeepsPartsApart() ? part : Part(), bytes);
    sink_->Write(part, name, bytes);
  }

  // Where compressed members are cut depends on the settings, and the digest needs its bytes in
  // order. So they travel with their compressed form, after their size.
  void Compress(std::string_view bytes, ByteBuffer& out) override {
    out.SetEnd(Store(out.Reserve(sizeof(std::size_t)), bytes.size()));
    out.Append(bytes);
    sink_->compressor()->Compress(bytes, out);
  }

  void WriteCompressed(std::string_view both) override {
    const auto plain_bytes = Take<std::size_t>(both);
    digester_.Add(name_, Part(), both.substr(0, plain_bytes));
    sink_->compressor()->WriteCompressed(both.substr(plain_bytes));
  }

 private:
  SinkPtr sink_;
  std::string name_;
  OutputDigester& digester_;
};

}  // namespace

SinkPtr StandInSink(const StandInFor& output, const std::filesystem::path& temp_dir,
                    OutputDigester& digester) {
  SinkPtr sink = std::make_shared<UnnamedFiles>(output, TempDirectory(temp_dir));
  const Compression* const compression = CompressionNamed(output.path);
  if (!output.is_directory && compression != nullptr && compression->make_encoder != nullptr) {
    sink = Compressed(std::move(sink), *compression);
  }
  return std::make_shared<DigestingSink>(std::move(sink), output.name, digester);
}

}  // namespace spillway::detail
