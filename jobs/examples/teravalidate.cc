// Each task sums up its own rows. With one key, the summaries arrive in input order, which leaves
// only the seams between them to check.
#include <array>
#include <cstdint>
#include <string>

#include "examples.h"
#include "tera_rows.h"

namespace spillway::jobs {
namespace {

std::uint32_t Crc32(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      std::uint32_t& crc = table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
    }
    return table;
  }();
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) crc = crc >> 8 ^ kTable[(crc ^ byte) & 0xFF];
  return ~crc;
}

std::string Hex(Uint128 number) {
  return (number < 16 ? "" : Hex(number / 16)) + "0123456789abcdef"[number % 16];
}

// Rows whose key is less than the one before.
struct Disorder {
  std::uint64_t rows = 0;
  std::string first_place;
  SPILLWAY_FIELDS(rows, first_place)

  void Add(const Disorder& later) {
    if (rows == 0) first_place = later.first_place;
    rows += later.rows;
  }
};

struct Summary {
  std::string place, first_key, last_key;
  std::uint64_t checksum = 0;
  Disorder disorder;
  SPILLWAY_FIELDS(place, first_key, last_key, checksum, disorder)
};

class Summarizer {
 public:
  void operator()(std::string_view row, Emitter<Nothing, Summary>& emit) {
    const auto place = [&context = emit.context()] {
      return std::string(context.file()) + " at byte " + std::to_string(context.offset());
    };
    const std::string_view key = row.substr(0, kRowKeyBytes);
    if (summary_.first_key.empty()) {
      summary_.place = place();
      summary_.first_key = key;
    }
    if (key < summary_.last_key && summary_.disorder.rows++ == 0) {
      summary_.disorder.first_place = place();
    }
    summary_.last_key = key;
    summary_.checksum += Crc32(row);
  }

  void Cleanup(Emitter<Nothing, Summary>& emit) const {
    if (!summary_.first_key.empty()) emit(Nothing(), summary_);
  }

 private:
  Summary summary_;
};

Stats Validate(const Command& command) {
  Uint128 checksum = 0;
  Disorder disorder;
  std::string last_key;
  const auto add = [&](Nothing, const Summary& summary) {
    if (summary.first_key < last_key) disorder.Add({1, summary.place});
    disorder.Add(summary.disorder);
    last_key = summary.last_key;
    checksum += summary.checksum;
  };
  Stats stats =
      Run(Map<Nothing, Summary>(Summarizer()), ReadRows(command), Callback(add), command.options);

  std::vector<std::pair<std::string, std::string>> report = {{"checksum", Hex(checksum)}};
  const auto print = [&](const SinkPtr& sink) {
    Run(Map<std::string, std::string>(), report, Formatted(sink, command.text_format),
        command.options);
  };
  if (disorder.rows == 0) {
    print(command.sink);
    return stats;
  }
  const Error error(ErrorCode::kBadInput, "rows out of order: " + std::to_string(disorder.rows) +
                                              ", the first in " + disorder.first_place);
  report.emplace_back("error", error.what());
  print(StandardOutput());  // A command that fails leaves named output alone.
  throw Error(error);
}

}  // namespace

int TeraValidateMain(int argc, char** argv) {
  return Main({.name = "spillway example teravalidate",
               .description =
                   "Checks that 100-byte rows are in order, within and across files, and prints\n"
                   "their checksum, which sorting does not change. Rows out of order give exit\n"
                   "code 1, and the checksum and an error line on standard output.",
               .examples = "spillway example teravalidate sorted/"},
              argc, argv, Validate);
}

}  // namespace spillway::jobs
