// Wraps each kind of output for the engine. The results refer to their arguments.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/detail/engine.h>
#include <spillway/detail/input_ops.h>
#include <spillway/outputs.h>
#include <spillway/text.h>

namespace spillway::detail {

template <class K, class V, class F>
class CallbackSink final : public Sink {
 public:
  explicit CallbackSink(F callback) : callback_(std::move(callback)) {}

  void Write(Part, std::string_view, std::string_view packed) override {
    ForEachPacked<K, V>(packed, [&](K&& key, V&& value, std::size_t) {
      callback_(std::move(key), std::move(value));
    });
  }

 private:
  F callback_;
};

// Only one thread at a time can add to the vector. So the tasks make the pairs themselves where
// those can travel as bytes.
template <class K, class V>
class VectorSink final : public Sink {
 public:
  explicit VectorSink(std::vector<std::pair<K, V>>& records)
      : records_(records), old_size_(records.size()) {}

  static void Format(std::span<const Record> records, ByteBuffer& out) {
    if constexpr (kTravelsAsBytes) {
      char* to = out.Reserve(records.size() * sizeof(Pair));
      for (const Record& record : records) {
        new (std::exchange(to, to + sizeof(Pair)))
            Pair(*DecodedKey<K>(record.key()), *DecodedValue<V>(record.value()));
      }
      out.SetEnd(to);
    } else {
      PackRecords(records, out);
    }
  }

  // Growing step by step would copy the records, and fault in twice the memory, on one thread.
  void Expect(std::uint64_t most_records) {
    records_.reserve(old_size_ + most_records);
    PrepareToFill(records_.data(), records_.capacity() * sizeof(std::pair<K, V>));
  }

  void Write(Part, std::string_view, std::string_view bytes) override {
    if constexpr (kTravelsAsBytes) {
      records_.insert(records_.end(), reinterpret_cast<const Pair*>(bytes.data()),
                      reinterpret_cast<const Pair*>(bytes.data() + bytes.size()));
    } else {
      ForEachPacked<K, V>(bytes, [&](K&& key, V&& value, std::size_t) {
        records_.emplace_back(std::move(key), std::move(value));
      });
    }
  }

  void Commit() override {
    if (records_.size() < records_.capacity() / 4) records_.shrink_to_fit();
  }

  void Abort() noexcept override {
    while (records_.size() > old_size_) records_.pop_back();
  }

 private:
  using Pair = std::pair<K, V>;
  static constexpr bool kTravelsAsBytes = std::is_trivially_copyable_v<K> &&
                                          std::is_trivially_copyable_v<V> && std::copyable<Pair> &&
                                          alignof(Pair) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__;

  std::vector<Pair>& records_;
  std::size_t old_size_;
};

// The sink of a later job in a chain.
struct PackedOutput {
  SinkPtr sink;
};

template <class K, class V, class Format>
OutputOps FormatInto(SinkPtr sink, Format format) {
  static_assert(std::is_invocable_v<const Format&, const K&, const V&, ByteBuffer&>,
                "spillway: an output format is called as format(key, value, ByteBuffer& out)");
  OutputOps output{.sink = std::move(sink), .format = {}};
  if constexpr (requires { std::string(std::as_const(format).header()); }) {
    output.header = std::as_const(format).header();
  }
  if constexpr (requires(ByteBuffer& out) {
                  std::as_const(format).Pack(std::string_view(), out);
                }) {
    output.pack = [format](std::string_view piece, ByteBuffer& out) { format.Pack(piece, out); };
  }
  output.format = [format = std::move(format)](std::span<const Record> records, ByteBuffer& out) {
    for (const Record& record : records) {
      format(*DecodedKey<K>(record.key()), *DecodedValue<V>(record.value()), out);
    }
  };
  return output;
}

template <class K, class V, class Output>
OutputOps EraseOutput(const Output& output) {
  if constexpr (std::convertible_to<Output, SinkPtr>) {
    return FormatInto<K, V>(output, TextFormat());
  } else if constexpr (kIsInstance<Output, FormattedOutput>) {
    OutputOps ops = FormatInto<K, V>(output.sink, output.format);
    ops.omits_empty_parts = output.omits_empty_parts;
    return ops;
  } else if constexpr (std::same_as<Output, PackedOutput>) {
    return {output.sink, PackRecords};
  } else if constexpr (kIsInstance<Output, CallbackOutput>) {
    using F = decltype(output.callback);
    static_assert(std::is_invocable_v<F&, K, V>, "spillway: a callback takes (key, value)");
    return {std::make_shared<CallbackSink<K, V, F>>(output.callback), PackRecords};
  } else if constexpr (std::same_as<Output, VectorOutput<Owned<K>, Owned<V>>>) {
    static_assert(!HoldsViews<Owned<K>> && !HoldsViews<Owned<V>>,
                  "spillway: collected structs outlive the job, so they need std::string fields");
    auto sink = std::make_shared<VectorSink<Owned<K>, Owned<V>>>(*output.records);
    return {sink, sink->Format, [sink](std::uint64_t records) { sink->Expect(records); }};
  } else {
    static_assert(sizeof(Output) == 0,
                  "spillway: an output is a sink, Formatted(...), "
                  "Callback(...), or Into(a vector of the job's pairs)");
  }
}

}  // namespace spillway::detail
