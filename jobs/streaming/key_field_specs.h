#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

#include "sort/key_definition.h"

namespace spillway::jobs::streaming {

// The options of Hadoop's key-field comparator or partitioner, such as "-k2,2nr -k1.3".
class KeyFieldSpecs {
 public:
  // Throws Error(kUsage).
  KeyFieldSpecs(std::string_view options, std::string separator);

  const std::vector<KeyDefinition>& specs() const { return specs_; }
  // Nothing if the key ends before the spec's start.
  std::optional<std::string_view> Find(std::string_view key, const KeyDefinition& spec) const;
  // Bytes that sort as the comparator orders keys.
  void AppendSortKey(std::string_view key, ByteBuffer& out) const;

 private:
  std::size_t FieldStart(std::string_view key, std::size_t fields_before) const;

  std::vector<KeyDefinition> specs_;
  std::string separator_;
};

}  // namespace spillway::jobs::streaming
