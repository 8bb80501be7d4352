// Jobs whose keys, values and steps are chosen at run time.
#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/key_fields.h>
#include <spillway/spillway.h>

#include "support/assertions.h"
#include "support/random.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST(KeyFields, SortAsATupleAndAreReadBack) {
  using Fields = std::tuple<std::string, std::int64_t, std::string>;
  Random random;
  std::map<std::string, Fields> by_key;
  for (int count = 0; count < 3000; ++count) {
    const Fields fields(random.TextUpTo(2), static_cast<int>(random.Below(5)) - 2,
                        random.TextUpTo(2));
    ByteBuffer key;
    AppendKeyField(key, std::string_view(get<0>(fields)));
    AppendKeyField(key, get<1>(fields));
    KeyFields read(key.view());
    ASSERT_EQ(read.Take<std::string_view>(), get<0>(fields));
    ASSERT_EQ(read.Take<std::int64_t>(), get<1>(fields));
    ASSERT_EQ(read.rest(), "");
    AppendKeyField(key, std::string_view(get<2>(fields)), true);
    by_key[std::string(key.view())] = fields;
  }
  EXPECT_TRUE(std::ranges::is_sorted(by_key, [](const auto& left, const auto& right) {
    const Fields& a = left.second;
    const Fields& b = right.second;
    return std::tie(get<0>(a), get<1>(a), get<2>(b)) < std::tie(get<0>(b), get<1>(b), get<2>(a));
  }));
}

TEST(KeyFields, PaddedTextGivesTheSameBytes) {
  Random random;
  for (int count = 0; count < 3000; ++count) {
    std::string padded = random.Text(160, "ab\xFF");
    padded[random.Below(padded.size())] = '\0';
    const std::string_view text(padded.data(), random.Below(80));
    ByteBuffer plain, fast;
    AppendKeyField(plain, text);
    plain.Append(text);
    AppendPaddedKeyField(fast, text);
    AppendPadded(fast, text);
    ASSERT_EQ(fast.view(), plain.view());
  }
}

TEST(CombineBytes, GathersEveryNumberOnceUnderItsKey) {
  using Bytes = std::string_view;
  Random random;
  // A record counts under its key, and its number under the key and the number's remainder.
  std::vector<std::pair<std::string, GatheredNumber>> records;
  std::map<std::string, std::string> counts;
  const auto count = [&](const std::string& key) {
    ++counts.try_emplace(key, 1, '\0').first->second[0];
  };
  for (int left = 15'000; left != 0; --left) {
    const auto& [key, item] = records.emplace_back(
        std::string(random.Below(2) * 20, 'a') + random.TextUpTo(3, "abc"),
        GatheredNumber{random.Below(8) != 0, static_cast<std::int64_t>(random.Below(1ULL << 40))});
    count(key);
    if (item.count != 0) count(key + std::to_string(item.number % 3));
  }
  const auto map = [](const auto& record, auto& emit) {
    emit(record.first,
         '\1' + std::string(reinterpret_cast<const char*>(&record.second), sizeof record.second));
  };
  const auto add = [](char* into, const char* more) { *into = static_cast<char>(*into + *more); };
  const auto pass_on = [](const Gathered& gathered, const EmitGathered& emit) {
    EXPECT_LE(gathered.numbers.size(), gathered.all_numbers);
    emit(gathered.key, gathered.value);
    for (const std::int64_t number : gathered.numbers) {
      emit(std::string(gathered.key) + std::to_string(number % 3), "\1");
    }
  };
  const auto job = Map<Bytes, Bytes>(map).CombineBytes(1, add, pass_on);
  const Pairs expected(counts.begin(), counts.end());
  for (const Options& options :
       {Options{.threads = 1}, Options{.threads = 3, .isolate_tasks = true},
        Options{.combines_in_map = false}}) {
    EXPECT_TRUE(Same(Collect(job, records, options), expected));
  }
}

TEST(CombineBytes, InAnyOrderGivesEachKeyOnce) {
  using Bytes = std::string_view;
  Random random;
  for (const std::size_t size : {1, 24}) {
    const auto add = [size](char* into, const char* more) {
      for (std::size_t at = 0; at < size; ++at) into[at] = static_cast<char>(into[at] + more[at]);
    };
    Pairs pairs;
    std::map<std::string, std::string> sums;
    for (int count = 0; count < 2000; ++count) {
      std::string value = random.Bytes(random.Below(size + 1));
      value.resize(size);
      pairs.emplace_back(
          std::string(count % 200 == 0 ? 70'000 : count % 2 * 20, 'a') + random.TextUpTo(4), value);
      add(sums.try_emplace(pairs.back().first, size, '\0').first->second.data(), value.data());
    }
    ForEachVariation([&](const Options& options) {
      Pairs found =
          Collect(Map<Bytes, Bytes>().CombineBytes(size, add).InAnyOrder(), pairs, options);
      std::ranges::sort(found);
      EXPECT_TRUE(Same(found, Pairs(sums.begin(), sums.end())));
    });
  }
}

// Some of the keys will share a bucket, whose table has no room for two.
TEST(CombineBytes, InAnyOrderTakesMoreRoundsWhereMemoryIsShort) {
  using Bytes = std::string_view;
  std::vector<std::string> names;
  names.reserve(300);
  Pairs expected;
  for (int count = 0; count < 300; ++count) names.push_back(std::to_string(100 + count % 150));
  for (int count = 0; count < 150; ++count) expected.emplace_back(names[count], "\2");
  const auto map = [](const std::string& name, auto& emit) {
    emit(name + std::string(400'000, 'a'), "\1");
  };
  const auto add = [](char* into, const char* more) { *into = static_cast<char>(*into + *more); };
  const auto reduce = [](Bytes key, auto& values, auto& emit) {
    for (const Bytes value : values) emit(key.substr(0, 3), value);
  };
  Pairs found = Collect(Map<Bytes, Bytes>(map).CombineBytes(1, add).InAnyOrder().Reduce(reduce),
                        names, {.threads = 4, .memory_bytes = kLeastMemoryBytes});
  std::ranges::sort(found);
  EXPECT_TRUE(Same(found, expected));
}

TEST(CombineBytes, FoldsValuesOfAnyOneSizeAndCanFeedAnotherJob) {
  using Bytes = std::string_view;
  Random random;
  for (const std::size_t size : {1, 8, 300}) {
    const auto add = [size](char* into, const char* more) {
      for (std::size_t at = 0; at < size; ++at) into[at] = static_cast<char>(into[at] + more[at]);
    };
    Pairs pairs;
    std::map<std::string, std::string> sums;
    for (int count = 0; count < 500; ++count) {
      const auto& [key, value] = pairs.emplace_back(random.TextUpTo(3), random.Bytes(size));
      add(sums.try_emplace(key, size, '\0').first->second.data(), value.data());
    }
    const auto job = Map<Bytes, Bytes>([](const auto& pair, auto& emit) {
                       emit(pair.first, pair.second);
                     }).CombineBytes(size, add);
    ForEachVariation([&](const Options& options) {
      EXPECT_TRUE(
          Same(Collect(job, OutputOf(job, pairs), options), Pairs(sums.begin(), sums.end())));
    });
  }
}

TEST(Finish, IsCalledOnceAndCanStillFailTheJob) {
  struct Format : LineFormat {
    void Finish() const {
      if (++*calls == 2) throw Error(ErrorCode::kBadInput, "not what was wanted");
    }
    int* calls;
  };
  const ScratchDirectory files;
  int calls = 0;
  const auto input = Read(files.Write("in", std::string(9000, '\n')), Format{{}, &calls});
  const auto job = Map<int, int>([](std::string_view, auto& emit) { emit(0, 1); });
  EXPECT_EQ(Collect(job, input, TinySizes(3)).size(), 9000);
  EXPECT_EQ(calls, 1);
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "not what was wanted",
                    [&] { spillway::Run(job.MapOnly(), input, OutputFile(files / "out")); }));
  EXPECT_EQ(files.List(), std::vector<std::string>{"in"});
}

}  // namespace
}  // namespace spillway::test
