#include "regex.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <new>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "text_tools.h"

namespace spillway::records {
namespace {

// PCRE2's own limit starts afresh at each place where a match might begin, and misses the bytes
// that a repeat runs over. So it only picks out the texts on which a second, slower form of the
// pattern counts its steps: those that pass this quick limit, and long ones.
constexpr std::size_t kQuickLimit = 4000;
constexpr std::size_t kQuickLimitPerByte = 4;
constexpr std::size_t kAnchoredQuickLimitPerByte = 200;
constexpr std::size_t kMaxUncountedBytes = 64 << 10;

// A step tries one item of the pattern, or runs over this many bytes. It takes 5 to 10 ns.
constexpr std::size_t kBytesPerStep = 32;
// For one text: this many, and for each of its bytes as many as the pattern has bytes.
constexpr std::int64_t kStepsPerText = 10'000'000;
// For all texts together.
constexpr std::int64_t kFreeSteps = 200'000'000;
constexpr std::int64_t kStepsPerByte = 1000;

constexpr std::size_t kFirstStackBytes = 32 << 10;
constexpr std::size_t kMaxStackBytes = 4 << 20;
// In place of that stack, where the system allows no native code.
constexpr std::uint32_t kMaxHeapKibibytes = 64 << 10;

template <class T, auto kFree>
using Owner = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;

PCRE2_SPTR Units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data() != nullptr ? text.data() : "");
}

using Compiled = Owner<pcre2_code, &pcre2_code_free>;

Compiled Compile(std::string_view pattern, std::uint32_t options, int& error, PCRE2_SIZE& offset) {
  return Compiled(pcre2_compile(Units(pattern), pattern.size(),
                                options | PCRE2_DOTALL | PCRE2_NEVER_UTF, &error, &offset,
                                nullptr));
}

using MatchFunction = decltype(&pcre2_match);

MatchFunction MakeNative(pcre2_code* code) {
  return pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0 ? pcre2_jit_match : pcre2_match;
}

struct StepCount {
  std::int64_t left = 0;
  PCRE2_SIZE position = 0;
};

int CountStep(pcre2_callout_block* block, void* step_count) {
  StepCount& count = *static_cast<StepCount*>(step_count);
  const PCRE2_SIZE from = std::exchange(count.position, block->current_position);
  const PCRE2_SIZE run_bytes = count.position - std::min(from, count.position);
  count.left -= 1 + static_cast<std::int64_t>(run_bytes / kBytesPerStep);
  return count.left >= 0 ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

}  // namespace

struct Regex::Code {
  template <class T>
  T Info(std::uint32_t what) const {
    T value{};
    pcre2_pattern_info(compiled.get(), what, &value);
    return value;
  }

  std::string pattern;
  Compiled compiled;
  MatchFunction match = nullptr;
  std::size_t quick_limit_per_byte = 0;

  // Made on first use. It stays null if the pattern is too large to have callouts.
  mutable std::once_flag has_counting;
  mutable Compiled counting;
  mutable MatchFunction match_counting = nullptr;
};

struct Regex::Matcher {
  int Run(MatchFunction match, const Compiled& code, std::string_view subject, std::size_t limit) {
    pcre2_set_match_limit(context.get(),
                          static_cast<std::uint32_t>(std::min<std::size_t>(limit, UINT32_MAX)));
    for (;;) {
      const int result =
          match(code.get(), Units(subject), subject.size(), 0, 0, data.get(), context.get());
      if (result != PCRE2_ERROR_JIT_STACKLIMIT || stack) return result;
      stack.reset(pcre2_jit_stack_create(kFirstStackBytes, kMaxStackBytes, nullptr));
      if (!stack) throw std::bad_alloc();
      pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
    }
  }

  Owner<pcre2_match_data, &pcre2_match_data_free> data;
  Owner<pcre2_match_context, &pcre2_match_context_free> context;
  Owner<pcre2_jit_stack, &pcre2_jit_stack_free> stack = {};
  const PCRE2_SIZE* bounds = nullptr;
  const char* text = nullptr;
  std::int64_t steps_left = kFreeSteps;
};

Regex::Regex(std::string_view pattern) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  auto code = std::make_shared<Code>();
  code->compiled = Compile(pattern, 0, error, error_offset);
  if (!code->compiled) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    ThrowUsage("the pattern {} is wrong at byte {}: {}", Excerpt(pattern), error_offset,
               reinterpret_cast<const char*>(message.data()));
  }
  code->pattern = pattern;
  code->match = MakeNative(code->compiled.get());
  const bool is_anchored = (code->Info<std::uint32_t>(PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED) != 0;
  code->quick_limit_per_byte = is_anchored ? kAnchoredQuickLimitPerByte : kQuickLimitPerByte;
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
    pcre2_set_heap_limit(made->context.get(), kMaxHeapKibibytes);
    made->bounds = pcre2_get_ovector_pointer(made->data.get());
    matcher_ = std::move(made);
  }
  Matcher& matcher = *matcher_;
  matcher.text = text.data();
  matcher.steps_left += kStepsPerByte * std::ssize(text);
  int result = PCRE2_ERROR_MATCHLIMIT;
  if (text.size() <= kMaxUncountedBytes) {
    result = matcher.Run(code_->match, code_->compiled, text,
                         kQuickLimit + code_->quick_limit_per_byte * text.size());
  }
  if (result < PCRE2_ERROR_NOMATCH) result = MatchCounting(text);
  if (result >= 0) return Outcome::kMatch;
  return result == PCRE2_ERROR_NOMATCH ? Outcome::kNoMatch : Outcome::kTooCostly;
}

int Regex::MatchCounting(std::string_view text) {
  const Code& code = *code_;
  std::call_once(code.has_counting, [&] {
    int error = 0;
    PCRE2_SIZE offset = 0;
    code.counting = Compile(code.pattern, PCRE2_AUTO_CALLOUT, error, offset);
    if (code.counting) code.match_counting = MakeNative(code.counting.get());
  });
  Matcher& matcher = *matcher_;
  const std::int64_t allowed = kStepsPerText + std::ssize(code.pattern) * std::ssize(text);
  StepCount count{allowed};
  int result = 0;
  if (code.counting) {
    pcre2_set_callout(matcher.context.get(), CountStep, &count);
    result = matcher.Run(code.match_counting, code.counting, text, SIZE_MAX);
    pcre2_set_callout(matcher.context.get(), nullptr, nullptr);
  } else {
    result = matcher.Run(code.match, code.compiled, text, kStepsPerText + text.size());
    if (result == PCRE2_ERROR_MATCHLIMIT) count.left -= kStepsPerText;
  }
  matcher.steps_left -= allowed - count.left;
  if (matcher.steps_left >= 0) return result;
  throw Error(
      ErrorCode::kLimit,
      fmt::format("the pattern {} backtracks too much on this input: over {} steps for each byte",
                  Excerpt(code.pattern), kStepsPerByte));
}

std::string_view Regex::Group(std::size_t number) const {
  const PCRE2_SIZE begin = matcher_->bounds[2 * number];
  const PCRE2_SIZE end = matcher_->bounds[2 * number + 1];
  return begin < end ? std::string_view(matcher_->text + begin, end - begin) : std::string_view();
}

}  // namespace spillway::records
