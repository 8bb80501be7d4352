// Wraps each kind of input, with its mapper, for the engine. The results refer to their arguments.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/detail/engine.h>
#include <spillway/detail/task_loops.h>
#include <spillway/inputs.h>

namespace spillway::detail {

// Calls visit(key, value, offset) for each of the packed records.
template <class K, class V, class Visit>
void ForEachPacked(std::string_view packed, Visit&& visit) {
  for (const char* at = packed.data(); at != packed.data() + packed.size();) {
    Record record;
    const auto offset = static_cast<std::size_t>(at - packed.data());
    at = ReadRecord(at, record);
    visit(std::move(*DecodedKey<K>(record.key())), std::move(*DecodedValue<V>(record.value())),
          offset);
  }
}

// The output of an earlier job.
template <class K, class V>
struct UpstreamInput {
  using Record = std::pair<K, V>;

  UpstreamSpec run;

  template <class MapRecord>
  static void Parse(const Block& block, MapRecord&& map) {
    ForEachPacked<K, V>(block.bytes, [&](K&& key, V&& value, std::size_t offset) {
      map(Record(std::move(key), std::move(value)), block.offset + offset);
    });
  }
};

// The bytes that a string, a container or a pair of them refers to.
template <class T>
std::size_t ContentBytes(const T& element) {
  if constexpr (std::ranges::sized_range<const T>) {
    return std::ranges::size(element) * sizeof(std::ranges::range_value_t<const T>);
  } else if constexpr (kIsInstance<T, std::pair>) {
    return ContentBytes(element.first) + ContentBytes(element.second);
  } else {
    return 0;
  }
}

// `range` must outlive the reader, which may keep it alive through `owner`.
template <class Range>
class RangeReader {
 public:
  using Record = std::ranges::range_value_t<Range>;

  explicit RangeReader(Range& range, std::shared_ptr<void> owner = nullptr)
      : owner_(std::move(owner)) {
    if constexpr (std::ranges::random_access_range<Range>) {
      size_ = static_cast<std::uint64_t>(std::ranges::distance(range));
      landmarks_.push_back(std::ranges::begin(range));
    } else {
      for (auto at = std::ranges::begin(range); at != std::ranges::end(range); ++at, ++size_) {
        if (size_ % kStride == 0) landmarks_.push_back(at);
      }
    }
  }

  // A sample of the elements' contents counts too, or a few long strings would make one split.
  RangeSpec spec() const {
    constexpr std::uint64_t kSamples = 32;
    std::uint64_t samples = 0;
    std::uint64_t content_bytes = 0;
    // Elements that are computed on demand may be costly.
    if constexpr (std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>) {
      for (std::uint64_t index = 0; index < size_; index += size_ / kSamples + 1, ++samples) {
        content_bytes += ContentBytes(*At(index));
      }
    }
    return {size_, sizeof(Record) + content_bytes / std::max<std::uint64_t>(samples, 1)};
  }

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    auto at = At(block.offset);
    const std::uint64_t end = block.offset + block.elements;
    for (std::uint64_t index = block.offset;;) {
      if constexpr (std::contiguous_iterator<Iterator>) {
        // The hardware prefetcher stops at page boundaries. The input is read once, so it should
        // not push the combine table out of the cache.
        const auto address = reinterpret_cast<std::uintptr_t>(std::to_address(at));
        __builtin_prefetch(reinterpret_cast<const void*>(address + 2048), 0, 0);
      }
#pragma GCC unroll 4
      for (std::size_t turn = 0; turn < kElementsPerPrefetch; ++turn, ++index, ++at) {
        if (index == end) return;
        map(*at, index);
      }
    }
  }

 private:
  using Iterator = std::ranges::iterator_t<Range>;
  // A list or a map can be entered only where an iterator was kept.
  static constexpr std::uint64_t kStride = std::random_access_iterator<Iterator> ? UINT64_MAX : 64;

  static constexpr std::size_t kElementsPerPrefetch =
      std::contiguous_iterator<Iterator> ? std::clamp<std::size_t>(64 / sizeof(Record), 1, 4) : 1;

  Iterator At(std::uint64_t index) const {
    return std::ranges::next(landmarks_[index / kStride],
                             static_cast<std::iter_difference_t<Iterator>>(index % kStride));
  }

  std::shared_ptr<void> owner_;
  std::uint64_t size_ = 0;
  std::vector<Iterator> landmarks_;
};

template <class J, class Spec, class Reader, class Mapper>
void AddReader(std::vector<MapInput>& inputs, const J& job, Spec spec, Reader reader,
               const Mapper& mapper) {
  constexpr bool kFits = std::is_invocable_v<Mapper&, const typename Reader::Record&,
                                             Emitter<typename J::Key, typename J::Value>&>;
  static_assert(kFits,
                "spillway: a mapper is called as mapper(const Record& record, auto& emit), "
                "and a line's Record is std::string_view");
  if constexpr (kFits) {
    MapInput& input = inputs.emplace_back();
    input.spec = std::move(spec);
    input.map_split = [reader = std::move(reader), &job, &mapper](Task& task) {
      TaskLoops::MapSplit(job, reader, mapper, task);
    };
  }
}

template <class J, class Range, class Mapper>
void AddRange(std::vector<MapInput>& inputs, const J& job, RangeReader<Range> reader,
              const Mapper& mapper) {
  const RangeSpec spec = reader.spec();
  AddReader(inputs, job, spec, std::move(reader), mapper);
}

template <class J, class Input, class Mapper>
void AddInput(std::vector<MapInput>& inputs, const J& job, const Input& input,
              const Mapper& mapper) {
  if constexpr (kIsInstance<Input, SeveralInputs>) {
    std::apply([&](const auto&... each) { (AddInput(inputs, job, each, mapper), ...); },
               input.inputs);
  } else if constexpr (kIsInstance<Input, MappedInput>) {
    AddInput(inputs, job, input.input, input.mapper);
  } else if constexpr (kIsInstance<Input, FileInput>) {
    AddReader(inputs, job, FileSpec{input.files, input.format.framing()}, input.format, mapper);
    if constexpr (requires { input.format.Finish(); }) {
      inputs.back().finish = [&input] { input.format.Finish(); };
    }
  } else if constexpr (kIsInstance<Input, UpstreamInput>) {
    AddReader(inputs, job, input.run, input, mapper);
  } else if constexpr (std::ranges::forward_range<const Input> &&
                       !std::constructible_from<std::filesystem::path, const Input&>) {
    AddRange(inputs, job, RangeReader(input), mapper);
  } else if constexpr (std::ranges::view<Input> && std::ranges::forward_range<Input> &&
                       !std::ranges::range<const Input> && std::copy_constructible<Input>) {
    // Some views, such as a filter, cannot be walked as const.
    const auto view = std::make_shared<Input>(input);
    AddRange(inputs, job, RangeReader(*view, view), mapper);
  } else {
    static_assert(sizeof(Input) == 0,
                  "spillway: an input is Read(paths), a range that can be "
                  "walked more than once, or Inputs(...)");
  }
}

}  // namespace spillway::detail
