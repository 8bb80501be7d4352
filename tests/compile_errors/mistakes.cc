// Each #if is a mistake that a user can make. Its comment is part of what the compiler must say.
#include <unordered_set>

#include <spillway/spillway.h>

namespace {

struct Unlisted {
  int x, y;
};

struct Viewing {
  std::string_view name;
  SPILLWAY_FIELDS(name)
};

const auto kCount = [](std::string_view line, auto& emit) { emit(line, 1); };
const auto kJob = spillway::Map<std::string_view, int>(kCount);

template <class K, class V>
auto Defaults() {
  return spillway::Map<K, V>([](std::string_view, auto& emit) { emit(K{}, V{}); });
}

}  // namespace

int main(int argc, char** argv) {
#if defined(MapperLacksEmit)  // a mapper is called as
  const auto job = spillway::Map<std::string_view, int>([](std::string_view) {});
#elif defined(MapperTakesWrongRecord)    // a mapper is called as
  const auto job = spillway::Map<int, int>([](int number, auto& emit) { emit(number, 1); });
#elif defined(MapperTakesEmitByValue)    // a mapper is called as
  const auto job = spillway::Map<int, int>([](std::string_view, auto emit) { emit(1, 1); });
#elif defined(CombinerTakesOneValue)     // a combiner is
  const auto job = kJob.Combine([](int value) { return value; });
#elif defined(CombinerReturnsWrongType)  // a combiner is
  const auto job = kJob.Combine([](int, int) { return "sum"; });
#elif defined(CombinerDropsItsResult)    // a combiner is
  const auto job = kJob.Combine([](int total, int more) { total += more; });
#elif defined(ReducerLacksEmit)          // a reducer is called as
  const auto job = kJob.Reduce([](std::string_view, auto&) {});
#elif defined(ReducerTakesWrongKey)      // a reducer is called as
  const auto job = kJob.Reduce([](int, auto&, auto&) {});
#elif defined(ReducerOutputLacksFields)  // SPILLWAY_FIELDS
  const auto job = kJob.Reduce<int, Unlisted>([](auto, auto&, auto& emit) { emit(1, Unlisted{}); });
#elif defined(KeyIsPointer)              // unsupported key type
  const auto job = Defaults<const char*, int>().Combine(std::plus{});
#elif defined(KeyIsHashContainer)        // unsupported key type
  const auto job = Defaults<std::unordered_set<int>, int>();
#elif defined(KeyLacksFields)            // SPILLWAY_FIELDS
  const auto job = Defaults<Unlisted, int>().Combine(std::plus{});
#elif defined(ValueLacksFields)          // SPILLWAY_FIELDS
  const auto job = Defaults<int, std::vector<Unlisted> >().Reduce(
      [](int key, auto& values, auto& emit) { emit(key, *values.begin()); });
#elif defined(PartitionerLacksCount)     // a partitioner is
  const auto job = kJob.PartitionBy([](std::string_view) { return 0; });
#elif defined(ComparatorTakesOneKey)     // a comparator is
  const auto job = kJob.SortKeysBy([](std::string_view key) { return key.size(); });
#elif defined(GroupTakesTwoKeys)         // GroupBy takes
  const auto job = kJob.GroupBy([](std::string_view a, std::string_view b) { return a == b; });
#elif defined(ValueOrderIsComparator)    // SortValuesBy takes
  const auto job = kJob.SortValuesBy([](int a, int b) { return a < b; });
#elif defined(StepIsGivenTwice)          // already has this step
  const auto job = kJob.Combine(std::plus{}).Combine(std::plus{});
#else
  const auto job = kJob;
#endif

#if defined(InputIsBarePath)  // an input is Read(paths)
  spillway::Collect(job, "words.txt");
#elif defined(OutputIsBarePath)         // an output is a sink
  spillway::Run(job, spillway::Read("words.txt"), "counts.txt");
#elif defined(CollectsStructWithViews)  // need std::string fields
  spillway::Collect(Defaults<Viewing, int>(), spillway::Read("words.txt"));
#endif
  return spillway::Main(job, argc, argv);
}
