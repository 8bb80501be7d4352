#include "key_field_specs.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <spillway/key_fields.h>
#include <spillway/scan.h>

#include "java_classes.h"
#include "sort/ordered_number.h"

namespace spillway::jobs::streaming {

KeyFieldSpecs::KeyFieldSpecs(std::string_view options, std::string separator)
    : separator_(std::move(separator)) {
  const auto refuse = [&] {
    ThrowUsage(fmt::format("key-field options are -n, -r and -k F[.C][nr][,F[.C][nr]], not \"{}\"",
                           options));
  };
  if (separator_.empty()) ThrowUsage("the separator of key fields is empty");
  KeyModifiers global;
  std::vector<std::string> texts;
  bool awaits_spec = false;
  for (const std::string_view word : Words(options)) {
    if (std::exchange(awaits_spec, word == "-k")) {
      texts.emplace_back(word);
    } else if (word.starts_with("-k")) {
      if (!awaits_spec) texts.emplace_back(word.substr(2));
    } else if (word == "-n" || word == "-r" || word == "-nr" || word == "-rn") {
      global.numeric |= word != "-r";
      global.reverse |= word != "-n";
    } else {
      refuse();
    }
  }
  if (awaits_spec) refuse();
  if (texts.empty() && global != KeyModifiers()) texts.emplace_back("1");
  for (const std::string& text : texts) {
    if (text.find_first_not_of("0123456789.,nr") != text.npos) refuse();
    specs_.push_back(ParseKeyDefinition(text, global));
  }
}

std::size_t KeyFieldSpecs::FieldStart(std::string_view key, std::size_t fields_before) const {
  std::size_t start = 0;
  for (; fields_before > 0; --fields_before) {
    start = key.find(separator_, start);
    if (start == key.npos) return key.size();
    start += separator_.size();
  }
  return start;
}

std::optional<std::string_view> KeyFieldSpecs::Find(std::string_view key,
                                                    const KeyDefinition& spec) const {
  const auto place = [&](std::size_t start, std::size_t bytes) {
    return start + std::min(bytes, key.size() - start);
  };
  const std::size_t begin = place(FieldStart(key, spec.start.fields), spec.start.bytes);
  if (begin == key.size()) return std::nullopt;
  std::size_t end = key.size();
  if (spec.end) {
    const std::size_t start = FieldStart(key, spec.end->fields);
    end = spec.end->bytes != 0 ? place(start, spec.end->bytes)
                               : std::min(key.find(separator_, start), end);
  }
  return key.substr(begin, std::max(begin, end) - begin);
}

void KeyFieldSpecs::AppendSortKey(std::string_view key, ByteBuffer& out) const {
  for (const KeyDefinition& spec : specs_) {
    const std::optional<std::string_view> field = Find(key, spec);
    const bool reverse = spec.modifiers.reverse;
    AppendKeyField(out, field.has_value(), reverse);
    if (!field) continue;
    if (!spec.modifiers.numeric) {
      AppendKeyField(out, *field, reverse);
      continue;
    }
    // Unlike sort, Hadoop reads no number after a blank.
    const OrderedNumber number(field->empty() || IsBlank(field->front()) ? "" : *field);
    out.SetEnd(number.Write(out.Reserve(field->size() + OrderedNumber::kExtraBytes), reverse));
  }
}

}  // namespace spillway::jobs::streaming
