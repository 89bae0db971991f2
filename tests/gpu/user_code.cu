// Operators, predicates and transforms see only real data, and outputs are written once and never read.
#include "../support/front_ends.cuh"
#include "../support/plans.cuh"

using namespace test;

namespace {

/// Stands for the items [begin, end). The init stands for none, and only ever comes first. Padding takes it to
/// other kernels.
template <int Padding>
struct span {
  static constexpr int from_data = 0x5EED;
  static constexpr int from_init = 0x1417;
  int begin;
  int end;
  int origin[Padding + 1];
};

template <class Span>
struct join_spans {
  unsigned* faults;
  int segment;

  __device__ Span operator()(const Span& a, const Span& b) const {
    const bool bare_init = a.origin[0] == Span::from_init && a.end < 0;
    const bool adjacent = (a.origin[0] == Span::from_data || a.origin[0] == Span::from_init) && a.end == b.begin;
    const bool opens_segment = b.begin % segment == 0;
    if (b.origin[0] != Span::from_data || (bare_init ? !opens_segment : !adjacent || opens_segment))
      atomicAdd(faults, 1);
    return {bare_init ? b.begin : a.begin, b.end, {a.origin[0]}};
  }
};

template <class Span>
struct span_of_index {
  unsigned* faults;
  int size;

  __host__ __device__ Span operator()(int number) const {
#ifdef __CUDA_ARCH__
    if (number < 1 || number > size) atomicAdd(faults, 1);
#endif
    return {number - 1, number, {Span::from_data}};
  }
};

/// Keys count from 1.
struct same_segment {
  unsigned* faults;
  int segment;

  __device__ bool operator()(int previous, int current) const {
    if (previous < 1 || current != previous + 1) atomicAdd(faults, 1);
    return previous % segment != 0;
  }
};

/// An output that cannot be read. It counts the right values written to each place, and any others as faults.
template <class Span>
struct auditor {
  using value_type = void;
  using difference_type = index_t;
  using pointer = void;
  using reference = void;
  using iterator_category = std::random_access_iterator_tag;

  unsigned* writes;
  unsigned* faults;
  int size;
  int segment;
  bool exclusive;
  index_t position = 0;

  __host__ __device__ auditor operator+(index_t count) const {
    return {writes, faults, size, segment, exclusive, position + count};
  }
  __host__ __device__ auditor operator[](index_t i) const { return *this + i; }
  __host__ __device__ auditor operator*() const { return *this; }
  __host__ __device__ auditor& operator++() { return *this = *this + 1; }

  __device__ auditor& operator=(const Span& s) {
    const index_t head = position - position % segment;
    const bool holds =
        exclusive && position == head ? s.end < 0 : s.begin == head && s.end == position + (exclusive ? 0 : 1);
    const bool right = holds && s.origin[0] == (exclusive ? Span::from_init : Span::from_data);
    atomicAdd(right && position >= 0 && position < size ? writes + position : faults, 1);
    return *this;
  }
};

template <class Span>
void audit(const std::set<index_t>& sizes, const scanner& scans) {
  const Span init{-1, -1, {Span::from_init}};
  rng random(21);
  for (const index_t wide_size : sizes) {
    const auto size = static_cast<int>(wide_size);
    const int segment = 1 + static_cast<int>(random() % 2 == 0 ? any_size(random, 20) : tile_items<span<0>>(true) - 1);
    CAPTURE(size, segment);
    const gpu_counter faults;
    const gpu_array<unsigned> writes(std::vector<unsigned>(size, 0));
    const gpu_array<int> numbers(tabulate(size, [](index_t i) { return static_cast<int>(i + 1); }));
    const span_of_index<Span> make{faults.begin(), size};
    const gpu_array<Span> spans(tabulate(size, [&](index_t i) { return make(static_cast<int>(i + 1)); }));
    const auto out = [&](int length, bool exclusive) {
      return auditor<Span>{writes.begin(), faults.begin(), size, length, exclusive};
    };
    const auto join = [&](int length) { return join_spans<Span>{faults.begin(), length}; };
    const same_segment same{faults.begin(), segment};

    scans.inclusive(spans.begin(), size, out(INT_MAX, false), join(INT_MAX));
    thrust::transform_exclusive_scan(myscan::par, numbers.begin(), numbers.end(), out(INT_MAX, true), make, init,
                                     join(INT_MAX));
    scans.inclusive_by_key(numbers.begin(), spans.begin(), size, out(segment, false), same, join(segment));
    scans.exclusive_by_key(numbers.begin(), spans.begin(), size, out(segment, true), init, same, join(segment));
    REQUIRE(faults.value() == 0);
    REQUIRE_SAME(writes.read(), std::vector<unsigned>(size, 4));
  }
}

template <class In, class Out>
void require_any_alignment() {
  constexpr index_t margin = 64;
  scanner scans(front_end::thrust);
  for (const index_t size : {index_t{1}, index_t{7}, index_t{45}, 2 * tile_items<In>() + 3, long_size<In>() / 2}) {
    const std::vector<In> items = tabulate(size + margin, [](index_t i) { return static_cast<In>(noise(i)); });
    const gpu_array<In> in(items);
    for (const auto& [from, to] : {std::pair{0, 0}, {1, 0}, {0, 1}, {3, 2}, {2, 31}, {64, 16}}) {
      CAPTURE(sizeof(In), sizeof(Out), size, from, to);
      const gpu_array<Out> out(size + 2 * margin);
      std::vector<Out> expected = out.read();
      Out sum = 9;
      for (index_t i = 0; i < size; sum += items[from + i++]) expected[to + i] = sum;
      // myscan::scan would accumulate in the wider of the two types.
      if constexpr (sizeof(In) > sizeof(Out)) {
        thrust::exclusive_scan(myscan::par, in.begin() + from, in.begin() + from + size, out.begin() + to, Out{9});
      } else {
        scans.way = all_front_ends[(from + to) % 3];
        scans.exclusive(in.begin() + from, size, out.begin() + to, Out{9}, ::cuda::std::plus<Out>{});
      }
      REQUIRE_SAME(out.read(), expected);
    }
    REQUIRE_SAME(in.read(), items);
  }
}

}  // namespace

TEST_CASE("user code sees only adjacent real data around every boundary") {
  require_gpu();
  for_each_front_end([](const scanner& scans) { audit<span<0>>(boundary_sizes<span<0>>(true), scans); });
  const scanner scans(front_end::thrust);
  for_each_plan([&] { audit<span<0>>({forced_size<span<0>>(true)}, scans); });
}

TEST_CASE("user code sees only adjacent real data in tiles of large values") {
  require_gpu();
  audit<span<29>>(boundary_sizes<span<29>>(true), scanner(front_end::thrust));
}

TEST_CASE("user code sees only adjacent real data in the three-pass engine") {
  require_gpu();
  for_each_front_end([](const scanner& scans) {
    audit<span<62>>({0, 1, 31, 32, 33, 64, 65, 1024, 1025, 1056, 1057, 1089, 33'825, 33'857, 1'100'001}, scans);
  });
}

TEST_CASE("nothing outside the output is written, at any alignment and width") {
  require_gpu();
  require_any_alignment<std::uint8_t, std::uint8_t>();
  require_any_alignment<std::uint16_t, std::uint16_t>();
  require_any_alignment<std::uint32_t, std::uint32_t>();
  require_any_alignment<std::uint8_t, std::uint64_t>();
  require_any_alignment<std::uint64_t, std::uint32_t>();
}

TEST_CASE("the output may be the values or the keys") {
  require_gpu();
  rng random(22);
  const auto require_size = [&](index_t size, const scanner& scans) {
    for (const index_t mean : {1, 50, 100'000}) {
      CAPTURE(size, mean);
      const std::vector<int> labels = keys_for(random_offsets(random, size, mean));
      const std::vector<int> items = tabulate(size, [](index_t i) { return static_cast<int>(noise(i) % 3); });
      std::vector<int> expected = items;
      for (index_t i = 1; i < size; ++i) expected[i] += labels[i] == labels[i - 1] ? expected[i - 1] : 0;
      for (const bool over_keys : {false, true}) {
        const gpu_array<int> keys(labels);
        const gpu_array<int> values(items);
        const gpu_array<int>& out = over_keys ? keys : values;
        scans.inclusive_by_key(keys.begin(), values.begin(), size, out.begin(), std::equal_to<>{}, std::plus<>{});
        REQUIRE_SAME(out.read(), expected);
      }
    }
  };
  for_each_front_end([&](const scanner& scans) {
    for (const index_t size : {index_t{5}, 40 * tile_items<int>(true), long_size<int>(true)}) require_size(size, scans);
  });
  const scanner scans(front_end::thrust);
  for_each_plan([&] { require_size(forced_size<int>(true), scans); });
}
