// Keys whose fields are chosen at run time. The job's key type is std::string_view, and the bytes
// built here sort field by field, as a tuple's would.
#pragma once

#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/detail/encoding.h>

namespace spillway {

// No field's bytes are a prefix of another's, so anything may follow them.
template <class T>
void AppendKeyField(ByteBuffer& key, const T& field) {
  constexpr detail::Form kForm = detail::kKeyForm.Inner();
  if constexpr (detail::Text<T>) {
    // Room for the worst case saves a pass to count the escapes.
    key.SetEnd(detail::Encode<kForm>(key.Reserve(2 * field.size() + 2), field));
  } else {
    key.SetEnd(detail::Encode<kForm>(key.Reserve(detail::EncodedBytes<kForm>(field)), field));
  }
}

template <class T>
void AppendKeyField(ByteBuffer& key, const T& field, bool descending) {
  descending ? AppendKeyField(key, Descending<T>(field)) : AppendKeyField(key, field);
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
