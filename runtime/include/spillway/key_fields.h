// Keys whose fields are chosen at run time. The job's key type is std::string_view, and the bytes
// built here sort field by field, as a tuple's would.
#pragma once

#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/detail/append_encoded.h>

namespace spillway {

// No field's bytes are a prefix of another's, so anything may follow them.
template <class T>
void AppendKeyField(ByteBuffer& key, const T& field) {
  constexpr detail::Form kForm = detail::kKeyForm.Inner();
  if constexpr (detail::Text<T>) {
    // Room for the worst case saves a pass to count the escapes.
    key.SetEnd(detail::Encode<kForm>(key.Reserve(2 * field.size() + 2), field));
  } else {
    detail::AppendEncoded<kForm>(key, field);
  }
}

template <class T>
void AppendKeyField(ByteBuffer& key, const T& field, bool descending) {
  descending ? AppendKeyField(key, Descending<T>(field)) : AppendKeyField(key, field);
}

// These two take text that is empty or has 64 readable bytes after its end, as a Row's has, and
// need no branch on its length. The first appends its bytes, and the second is AppendKeyField.
inline void AppendPadded(ByteBuffer& key, std::string_view text) {
  key.SetEnd(detail::CopyWhole(key.Reserve(text.size()), text));
}

inline void AppendPaddedKeyField(ByteBuffer& key, std::string_view text) {
  if (text.size() - 1 >= detail::kPaddingBytes || detail::HasZeroByte(text)) {
    return AppendKeyField(key, text);
  }
  key.SetEnd(
      detail::Store(detail::CopyWhole(key.Reserve(text.size() + 2), text), detail::kTextEnd));
}

// Reads the fields back, with the types that they were appended as.
class KeyFields {
 public:
  explicit KeyFields(std::string_view key) : rest_(key) {}

  // A view lasts as long as both the key and this object.
  template <class T>
  T Take() {
    T field{};
    detail::DecodeInto<detail::kKeyForm.Inner()>(field, rest_, strings_);
    return field;
  }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  detail::DecodedStrings strings_;
};

}  // namespace spillway
