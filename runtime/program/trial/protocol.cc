#include "protocol.h"

#include <cstddef>
#include <tuple>

#include <spillway/detail/encoding.h>

template <>
inline constexpr auto spillway::kFields<spillway::Options> = std::tuple{
    &Options::threads,       &Options::memory_bytes, &Options::reducers,       &Options::ring_bytes,
    &Options::spill_percent, &Options::sort_factor,  &Options::split_bytes,    &Options::spill,
    &Options::spill_codec,   &Options::like_hadoop,  &Options::combines_in_map};

template <>
inline constexpr auto spillway::kFields<spillway::Stats> =
    std::tuple{&Stats::settings,      &Stats::runs,         &Stats::spills,
               &Stats::spilled_bytes, &Stats::merge_passes, &Stats::counters};

namespace spillway::detail {
namespace {

template <class Message>
std::string Packed(const Message& message) {
  std::string bytes(EncodedBytes<kValueForm>(message), 0);
  Encode<kValueForm>(bytes.data(), message);
  return bytes;
}

}  // namespace

std::string Pack(const TrialRequest& request) { return Packed(request); }

std::string Pack(const TrialReport& report) { return Packed(report); }

TrialRequest UnpackRequest(std::string_view bytes) { return *DecodedValue<TrialRequest>(bytes); }

TrialReport UnpackReport(std::string_view bytes) { return *DecodedValue<TrialReport>(bytes); }

std::string ContentsOf(const File& file) {
  std::string bytes(static_cast<std::size_t>(file.Status().st_size), 0);
  bytes.resize(file.ReadAt(bytes, 0));
  return bytes;
}

}  // namespace spillway::detail
