#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>
#include <spillway/framing.h>

namespace spillway {
namespace {

class Lines final : public Framing {
 public:
  explicit Lines(std::size_t lines_per_split) : lines_per_split_(lines_per_split) {}

  std::size_t WholeRecords(std::string_view bytes) const override {
    if (lines_per_split_ == 0) {
      // A final CR may be the first half of a CRLF.
      if (bytes.ends_with('\r')) bytes.remove_suffix(1);
      return static_cast<std::size_t>(bytes.rend() -
                                      std::find_if(bytes.rbegin(), bytes.rend(), EndsLine));
    }
    std::size_t end = 0;
    for (std::size_t line = 0; line < lines_per_split_; ++line) {
      const auto next = NextRecord(bytes.substr(end), 0);
      if (!next) return 0;
      end += *next;
    }
    return end;
  }

  bool IsSplittable() const override { return lines_per_split_ == 0; }

  std::optional<std::size_t> NextRecord(std::string_view bytes, std::uint64_t) const override {
    const auto at = static_cast<std::size_t>(std::ranges::find_if(bytes, EndsLine) - bytes.begin());
    const std::string_view ending = bytes.substr(at, 2);
    if (ending.empty() || ending == "\r") return std::nullopt;
    return at + (ending == "\r\n" ? 2 : 1);
  }

  void Inspect(const Block& block) const override {
    const std::string_view mark = block.bytes.substr(0, 2);
    if (block.offset == 0 && (mark == "\xff\xfe" || mark == "\xfe\xff")) {
      throw Error(
          ErrorCode::kBadInput,
          fmt::format("{} is UTF-16; pipe it through iconv -f UTF-16 -t UTF-8", block.file));
    }
  }

 private:
  static bool EndsLine(char byte) { return byte == '\n' || byte == '\r'; }

  std::size_t lines_per_split_;
};

class Delimited final : public Framing {
 public:
  explicit Delimited(std::string delimiter) : delimiter_(std::move(delimiter)) {
    if (delimiter_.empty() || delimiter_.size() > kMaxDelimiterBytes) {
      throw Error(ErrorCode::kUsage,
                  fmt::format("a record delimiter has 1 to {} bytes", kMaxDelimiterBytes));
    }
    for (std::size_t bytes = 1; bytes < delimiter_.size(); ++bytes) {
      can_overlap_ |= delimiter_.ends_with(std::string_view(delimiter_).substr(0, bytes));
    }
  }

  std::size_t WholeRecords(std::string_view bytes) const override {
    if (!can_overlap_) {
      const std::size_t at = bytes.rfind(delimiter_);
      return at == std::string_view::npos ? 0 : at + delimiter_.size();
    }
    std::size_t end = 0;
    while (const auto next = NextRecord(bytes.substr(end), 0)) end += *next;
    return end;
  }

  // In "\n\n\n", only a scan from the start can tell which two are the delimiter "\n\n".
  bool IsSplittable() const override { return !can_overlap_; }

  std::optional<std::size_t> NextRecord(std::string_view bytes, std::uint64_t) const override {
    const std::size_t at = bytes.find(delimiter_);
    if (at == std::string_view::npos) return std::nullopt;
    return at + delimiter_.size();
  }

 private:
  std::string delimiter_;
  bool can_overlap_ = false;
};

class FixedLength final : public Framing {
 public:
  explicit FixedLength(std::size_t record_bytes) : record_bytes_(record_bytes) {
    if (record_bytes == 0) throw Error(ErrorCode::kUsage, "a fixed record length must be positive");
  }

  std::size_t WholeRecords(std::string_view bytes) const override {
    return bytes.size() / record_bytes_ * record_bytes_;
  }

  bool IsSplittable() const override { return true; }
  bool IsBinary() const override { return true; }

  std::optional<std::size_t> NextRecord(std::string_view, std::uint64_t offset) const override {
    return (record_bytes_ - offset % record_bytes_) % record_bytes_;
  }

  void Inspect(const Block& block) const override {
    if (const std::size_t partial = block.bytes.size() % record_bytes_; partial != 0) {
      throw Error(ErrorCode::kBadInput, fmt::format("{} ends with {} bytes of a {}-byte record",
                                                    block.file, partial, record_bytes_));
    }
  }

 private:
  std::size_t record_bytes_;
};

class WholeFile final : public Framing {
 public:
  std::size_t WholeRecords(std::string_view) const override { return 0; }
  bool IsBinary() const override { return true; }
};

}  // namespace

FramingPtr LineFraming(std::size_t lines_per_split) {
  return std::make_shared<Lines>(lines_per_split);
}

FramingPtr DelimitedFraming(std::string delimiter) {
  return std::make_shared<Delimited>(std::move(delimiter));
}

FramingPtr FixedLengthFraming(std::size_t record_bytes) {
  return std::make_shared<FixedLength>(record_bytes);
}

FramingPtr WholeFileFraming() { return std::make_shared<WholeFile>(); }

}  // namespace spillway
