#include "protocol.h"

#include <cstddef>
#include <tuple>

#include <spillway/detail/encoding.h>
#include <spillway/error.h>

#include "../names.h"
#include "message.h"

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

[[noreturn]] void ThrowMalformed() {
  throw Error(ErrorCode::kBadInput, "a message between spillway tune and its job is malformed");
}

std::string_view TakeBytes(std::string_view& from, std::size_t bytes) {
  if (bytes > from.size()) ThrowMalformed();
  from.remove_prefix(bytes);
  return {from.data() - bytes, bytes};
}

std::size_t TakeChoice(std::string_view& from, std::size_t choices) {
  const auto choice = Load<std::uint8_t>(TakeBytes(from, 1).data());
  if (choice >= choices) ThrowMalformed();
  return choice;
}

// Decoding trusts its bytes, and these come from another process. Neither message ends with text,
// which would have no length before it.
template <class T>
void TakeValid(std::string_view& from) {
  if constexpr (std::same_as<T, bool>) {
    TakeChoice(from, 2);
  } else if constexpr (std::is_enum_v<T>) {
    TakeChoice(from, kNames<T>.size());
  } else if constexpr (Number<T>) {
    TakeBytes(from, sizeof(T));
  } else if constexpr (Text<T>) {
    TakeBytes(from, Load<std::uint32_t>(TakeBytes(from, sizeof(std::uint32_t)).data()));
  } else if constexpr (kIsInstance<T, std::optional>) {
    if (TakeChoice(from, 2) != 0) TakeValid<typename T::value_type>(from);
  } else if constexpr (Product<T>) {
    T fields{};
    ForEachField(fields, [&]<class Field>(Field&, auto) { TakeValid<Field>(from); });
  } else {
    while (TakeChoice(from, 2) != 0) TakeValid<typename ElementOf<T>::Type>(from);
  }
}

template <class Message>
Message Unpacked(std::string_view bytes) {
  std::string_view rest = bytes;
  TakeValid<Message>(rest);
  return DecodeMessage<Message>(bytes);
}

}  // namespace

std::string Pack(const TrialRequest& request) { return EncodeMessage(request); }

std::string Pack(const TrialReport& report) { return EncodeMessage(report); }

TrialRequest UnpackRequest(std::string_view bytes) { return Unpacked<TrialRequest>(bytes); }

TrialReport UnpackReport(std::string_view bytes) { return Unpacked<TrialReport>(bytes); }

std::string ContentsOf(const File& file) {
  std::string bytes(static_cast<std::size_t>(file.Status().st_size), 0);
  bytes.resize(file.ReadAt(bytes, 0));
  return bytes;
}

}  // namespace spillway::detail
