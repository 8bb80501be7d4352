#include "regex.h"

#include <algorithm>
#include <array>
#include <new>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "text_tools.h"

namespace spillway::records {
namespace {

// Steps for one record: this many, and one more for each byte.
constexpr std::uint32_t kMatchLimit = 1'000'000;
constexpr std::size_t kFirstStackBytes = 32 << 10;
constexpr std::size_t kMaxStackBytes = 4 << 20;

template <class T, auto kFree>
using Owner = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;

PCRE2_SPTR Units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data() != nullptr ? text.data() : "");
}

}  // namespace

struct Regex::Code {
  template <class T>
  T Info(std::uint32_t what) const {
    T value{};
    pcre2_pattern_info(compiled.get(), what, &value);
    return value;
  }

  Owner<pcre2_code, &pcre2_code_free> compiled;
  bool is_native = false;
};

struct Regex::Matcher {
  Owner<pcre2_match_data, &pcre2_match_data_free> data;
  Owner<pcre2_match_context, &pcre2_match_context_free> context;
  Owner<pcre2_jit_stack, &pcre2_jit_stack_free> stack = {};
  const PCRE2_SIZE* bounds = nullptr;
  const char* text = nullptr;
};

Regex::Regex(std::string_view pattern) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  auto code = std::make_shared<Code>();
  code->compiled.reset(pcre2_compile(Units(pattern), pattern.size(), PCRE2_DOTALL | PCRE2_NEVER_UTF,
                                     &error, &error_offset, nullptr));
  if (!code->compiled) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    ThrowUsage("the pattern {} is wrong at byte {}: {}", Excerpt(pattern), error_offset,
               reinterpret_cast<const char*>(message.data()));
  }
  code->is_native = pcre2_jit_compile(code->compiled.get(), PCRE2_JIT_COMPLETE) == 0;
  code_ = std::move(code);
}

Regex::Regex(const Regex& other) : code_(other.code_) {}
Regex::~Regex() = default;

std::size_t Regex::group_count() const {
  return code_->Info<std::uint32_t>(PCRE2_INFO_CAPTURECOUNT);
}

std::vector<std::pair<std::size_t, std::string>> Regex::NamedGroups() const {
  std::vector<std::pair<std::size_t, std::string>> groups;
  const auto* entry = code_->Info<PCRE2_SPTR>(PCRE2_INFO_NAMETABLE);
  while (groups.size() < code_->Info<std::uint32_t>(PCRE2_INFO_NAMECOUNT)) {
    groups.emplace_back(entry[0] << 8 | entry[1], reinterpret_cast<const char*>(entry + 2));
    entry += code_->Info<std::uint32_t>(PCRE2_INFO_NAMEENTRYSIZE);
  }
  std::ranges::sort(groups);
  return groups;
}

Regex::Outcome Regex::Search(std::string_view text) {
  const pcre2_code* const compiled = code_->compiled.get();
  if (!matcher_) {
    auto made = std::make_unique<Matcher>();
    made->data.reset(pcre2_match_data_create_from_pattern(compiled, nullptr));
    made->context.reset(pcre2_match_context_create(nullptr));
    if (!made->data || !made->context) throw std::bad_alloc();
    made->bounds = pcre2_get_ovector_pointer(made->data.get());
    matcher_ = std::move(made);
  }
  Matcher& matcher = *matcher_;
  matcher.text = text.data();
  pcre2_set_match_limit(matcher.context.get(),
                        kMatchLimit + static_cast<std::uint32_t>(text.size()));
  const auto match = [&] {
    return (code_->is_native ? pcre2_jit_match : pcre2_match)(
        compiled, Units(text), text.size(), 0, 0, matcher.data.get(), matcher.context.get());
  };
  int result = match();
  if (result == PCRE2_ERROR_JIT_STACKLIMIT && !matcher.stack) {
    matcher.stack.reset(pcre2_jit_stack_create(kFirstStackBytes, kMaxStackBytes, nullptr));
    pcre2_jit_stack_assign(matcher.context.get(), nullptr, matcher.stack.get());
    result = match();
  }
  if (result >= 0) return Outcome::kMatch;
  return result == PCRE2_ERROR_NOMATCH ? Outcome::kNoMatch : Outcome::kTooCostly;
}

std::string_view Regex::Group(std::size_t number) const {
  const PCRE2_SIZE begin = matcher_->bounds[2 * number];
  const PCRE2_SIZE end = matcher_->bounds[2 * number + 1];
  return begin < end ? std::string_view(matcher_->text + begin, end - begin) : std::string_view();
}

}  // namespace spillway::records
