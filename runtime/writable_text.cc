#include <string_view>
#include <utility>

#include <spillway/sequence_file.h>

namespace spillway {

void AppendWritableText(ByteBuffer& out, const Writable& value) {
  if (value.type == WritableType::kText) {
    out.Append(value.bytes);
  } else if (value.type == WritableType::kBytes) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    std::string_view space;
    for (const char byte : value.bytes) {
      out.Append(std::exchange(space, " "));
      out.Append(kDigits[byte >> 4 & 0xF]);
      out.Append(kDigits[byte & 0xF]);
    }
  } else if (value.type == WritableType::kBoolean) {
    AppendText(out, value.whole != 0);
  } else if (IsWhole(value.type)) {
    AppendText(out, value.whole);
  } else if (value.type == WritableType::kFloat) {
    AppendText(out, static_cast<float>(value.real));
  } else if (value.type == WritableType::kDouble) {
    AppendText(out, value.real);
  }
}

}  // namespace spillway
