// Each overload of the stand-ins for CUB's selections, partitions and reductions by key, beside CUB's own.
#include <cub/cub.cuh>

#include <myscan/compat/cub.hpp>

#include "../tests/support/selections.hpp"
#include "forms.cuh"

using namespace test;

namespace {

template <class Select, class Partition, class Reduce, class RunLengths, bool IsLatest>
struct classes {
  using select = Select;
  using partition = Partition;
  using reduce = Reduce;
  using run_lengths = RunLengths;
  static constexpr bool is_latest = IsLatest;
};
using ours =
    classes<myscan::DeviceSelect, myscan::DevicePartition, myscan::DeviceReduce, myscan::DeviceRunLengthEncode, true>;
using cubs = classes<cub::DeviceSelect, cub::DevicePartition, cub::DeviceReduce, cub::DeviceRunLengthEncode,
                     CUB_VERSION >= 300500>;

/// The ranges of a `selection_data`, and two counts.
struct ranges {
  int size;
  unsigned* in = nullptr;
  unsigned* aux = nullptr;
  unsigned* out = nullptr;
  unsigned* second = nullptr;
  int* count = nullptr;
};

/// CUB's partition in three goes out of bounds if a predicate returns more than 1.
struct is_above {
  unsigned limit;
  __host__ __device__ bool operator()(unsigned x) const { return x > limit; }
};

constexpr int select_forms = 18;

/// Three forms of `Unique` are not in every CUB. Others that give the same results stand in for them.
template <class Classes>
cudaError_t call_unique(int form, const ranges& r, const way& w) {
  using select = typename Classes::select;
  if constexpr (Classes::is_latest) {
    if (form == 0) return CALL(w, select::Unique, r.in, r.out, r.count, r.size, same_half{});
    if (form == 1) return CALL(w, select::Unique, r.in, r.count, r.size, same_half{});
    return CALL(w, select::Unique, r.in, r.count, r.size);
  } else {
    unsigned* const out = form == 0 ? r.out : r.in;
    if (form == 2) return CALL(w, select::UniqueByKey, r.in, r.in, out, out, r.count, r.size);
    return CALL(w, select::UniqueByKey, r.in, r.in, out, out, r.count, r.size, same_half{});
  }
}

template <class Classes>
cudaError_t call_form(int form, const ranges& r, const way& w) {
  using select = typename Classes::select;
  using partition = typename Classes::partition;
  const has_bit test{2};
  switch (form) {
    case 0:
      return CALL(w, select::If, r.in, r.out, r.count, r.size, test);
    case 1:
      return CALL(w, select::If, r.in, r.count, r.size, test);
    case 2:
      return CALL(w, select::Flagged, r.aux, r.in, r.out, r.count, r.size);
    case 3:
      return CALL(w, select::Flagged, r.aux, r.in, r.count, r.size);
    case 4:
      return CALL(w, select::FlaggedIf, r.aux, r.in, r.out, r.count, r.size, test);
    case 5:
      return CALL(w, select::FlaggedIf, r.in, r.in, r.count, r.size, test);
    case 6:
      return CALL(w, select::Unique, r.in, r.out, r.count, r.size);
    case 7:
      return CALL(w, select::UniqueByKey, r.in, r.aux, r.out, r.second, r.count, r.size);
    case 8:
      return CALL(w, select::UniqueByKey, r.in, r.aux, r.out, r.second, r.count, r.size, same_half{});
    case 9:  // as Thrust calls it
      return CALL(w, select::UniqueByKey, r.in, r.aux, r.in, r.aux, r.count, r.size);
    case 10:
      return CALL(w, partition::If, r.aux, r.out, r.count, r.size, test);
    case 11:
      return CALL(w, partition::Flagged, r.aux, r.in, r.out, r.count, r.size);
    case 12:
      return CALL(w, partition::If, r.in, r.out, r.second, r.aux, r.count, r.size, is_above{3}, is_above{1});
    case 13:
      return CALL(w, Classes::run_lengths::Encode, r.in, r.out, r.second, r.count, r.size);
    case 14:
      return CALL(w, Classes::reduce::ReduceByKey, r.in, r.out, r.aux, r.second, r.count, sum_with_last_byte{}, r.size);
    default:
      return call_unique<Classes>(form - 15, r, w);
  }
}

template <class Classes>
form_call form_of(int form, ranges r) {
  return [=](const way& w) { return call_form<Classes>(form, r, w); };
}

/// Requires `call(classes, way, out)` to fill an output of so many `T`s alike with both libraries.
template <class T, class Call>
void require_as_cub(index_t room, const Call& call) {
  const gpu_array<T> expected(room);
  const gpu_array<T> found(room);
  run_cub([&](const way& w) { return call(cubs{}, w, expected.begin()); }, false);
  run_cub([&](const way& w) { return call(ours{}, w, found.begin()); }, false);
  REQUIRE_SAME_BITS(found.read(), expected.read());
}

struct heavy_record {
  unsigned words[80];
  __host__ __device__ unsigned operator&(unsigned mask) const { return words[0] & mask; }
};

struct is_odd_record {
  __host__ __device__ bool operator()(const heavy_record& item) const { return (item & 1) != 0; }
};

}  // namespace

TEST_CASE("every form of the selections and reductions by key gives CUB's results, directly and from a graph") {
  require_gpu();
  for (int seed = 0; seed < 9; ++seed) {
    rng random(seed);
    const selection_data data(random,
                              seed < 2 ? seed : (seed < 4 ? long_size<unsigned>(true) / 2 : any_size(random, 19)));
    const auto outcome_of = [&](const std::function<void(const ranges&)>& run) {
      const gpu_array<unsigned> all(data.all);
      const gpu_array<int> count(3);
      const auto range = [&](int number) { return all.begin() + number * data.pitch; };
      run({static_cast<int>(data.size), range(0), range(1), range(2), range(3), count.begin()});
      return std::pair(all.read(), count.read());
    };
    for (int form = 0; form < select_forms; ++form) {
      CAPTURE(seed, data.size, form);
      if (CUB_VERSION < 300000 && form == 12 && data.size == 0) continue;  // there CUB 2.8 writes no counts
      const auto expected = outcome_of([&](const ranges& r) { run_cub(form_of<cubs>(form, r), false); });
      for_each_way([&](const auto& run) {
        const auto found = outcome_of([&](const ranges& r) { run(form_of<ours>(form, r)); });
        REQUIRE(found.second == expected.second);
        REQUIRE_SAME(found.first, expected.first);
      });
    }
  }
}

TEST_CASE("the selections ask for storage that grows with the input, and refuse too little or a negative count") {
  char storage = 0;
  for (int form = 0; form < select_forms; ++form) {
    CAPTURE(form);
    std::size_t previous = 1;
    for (index_t size = 0; size < INT_MAX; size += size / 5 + 1) {
      const std::size_t bytes = bytes_for(form_of<ours>(form, {static_cast<int>(size)}));
      REQUIRE((bytes >= previous && bytes <= 4096 + static_cast<std::size_t>(size) / 100));
      previous = bytes;
    }
    std::size_t bytes = bytes_for(form_of<ours>(form, {500'000})) - 1;
    REQUIRE(form_of<ours>(form, {500'000})({&storage, bytes}) == cudaErrorInvalidValue);
    REQUIRE(form_of<ours>(form, {-1})({&storage, bytes}) == cudaErrorInvalidValue);
  }
  unsigned* const none = nullptr;
  std::size_t bytes = 0;
  REQUIRE(myscan::DevicePartition::If(nullptr, bytes, none, none, &storage, ~std::uint64_t{0}, has_bit{2}) ==
          cudaErrorInvalidValue);
}

TEST_CASE("reductions by key have CUB's accumulators, and compare keys as the type of their output") {
  require_gpu();
  constexpr int size = 100'000;
  const gpu_array<float> keys(tabulate(size, [](index_t i) { return static_cast<float>(i) / 777; }));
  const gpu_array<std::uint8_t> values(tabulate(size, accumulator_profile::item));
  require_as_cub<int>(1000, [&](auto library, const way& w, int* out) {
    return CALL(w, decltype(library)::reduce::ReduceByKey, keys.begin(), out + 1, values.begin(), out + 500, out,
                ::cuda::std::plus<>{}, size);
  });
  require_as_cub<int>(1000, [&](auto library, const way& w, int* out) {
    return CALL(w, decltype(library)::run_lengths::Encode, keys.begin(), out + 1, out + 500, out, size);
  });
}

TEST_CASE("a selection of a heavy type goes on to CUB, and the stream may be left out or be a literal") {
  require_gpu();
  const gpu_array<heavy_record> in(
      tabulate(1000, [](index_t i) { return heavy_record{{static_cast<unsigned>(noise(i))}}; }));
  const gpu_array<int> count(1);
  for (const bool in_one_call : ways_to_call) {
    require_as_cub<heavy_record>(1000, [&](auto library, way w, heavy_record* out) {
      w.in_one_call = in_one_call && w.storage != nullptr;
      return CALL(w, decltype(library)::select::If, in.begin(), out, count.begin(), 1000, is_odd_record{});
    });
  }

  unsigned* const none = nullptr;
  std::size_t bytes = 0;
  REQUIRE(myscan::DeviceSelect::Unique(nullptr, bytes, none, none, count.begin(), 5) == cudaSuccess);
  REQUIRE(myscan::DeviceSelect::Unique(nullptr, bytes, none, none, count.begin(), 5, 0) == cudaSuccess);
  REQUIRE(myscan::DeviceSelect::Unique(nullptr, bytes, none, none, count.begin(), 5, nullptr) == cudaSuccess);
  REQUIRE(myscan::DeviceSelect::If(nullptr, bytes, none, none, count.begin(), 5, has_bit{2}, {}) == cudaSuccess);
}
