// The plan for each kind of job on each kind of GPU. It needs nvcc for the sizes of the kernels' memory, and no GPU.
#include <thrust/device_vector.h>

#include <myscan/detail/backend/enqueue.hpp>
#include <myscan/detail/launch/submit.hpp>

#include "../support/data.hpp"

using namespace test;
namespace detail = myscan::detail;
namespace device = detail::device;
namespace launch = detail::launch;
namespace schedule = detail::schedule;

namespace {

struct gpu_model {
  int sms;
  double bytes_per_cycle;
};

constexpr gpu_model gpus[] = {{40, 200}, {108, 1450}, {84, 430}, {132, 1690}, {132, 2430}, {148, 4000}, {16, 0}};

/// A sum of 4-byte items.
launch::job_needs needs_of(index_t tiles, const gpu_model& gpu) {
  launch::job_needs job{};
  job.tiles = tiles;
  job.tile_bytes = 2 * detail::order::tile_bytes;
  job.whole = {{256, 30'000}, index_t{gpu.sms} * 3};
  job.parked = {{128, 15'000}, index_t{gpu.sms} * 6};
  job.ordered = tiles > 1;
  job.size_known = true;
  return job;
}

template <int Bytes>
struct blob {
  char bytes[Bytes];
};

template <int ValueBytes, int AccumulatorBytes>
constexpr int axis_memory() {
  using acc = blob<AccumulatorBytes>;
  using job =
      device::scan_job<detail::scan_mode<blob<ValueBytes>, acc, detail::scan_kind::inclusive>, const blob<ValueBytes>*,
                       acc*, detail::none, detail::none, device::single_segment, detail::none>;
  constexpr auto goal = detail::tuned_for::latency;
  int bytes = device::axis::row_memory<job>::most_bytes();
  if constexpr (device::axis::fits_columns<acc>) {
    bytes = std::max(bytes, device::tile_memory<device::axis::column_agent<job, goal>>::bytes_for());
  }
  return bytes;
}

/// Over every size of accumulator, and every narrower size of item that is staged as it is.
template <int... I>
int largest_axis_tiles(std::integer_sequence<int, I...> /*sizes*/) {
  return std::max({axis_memory<I + 1, I + 1>()..., axis_memory<I % 8 + 1, I / 8 % 8 + 1>()...});
}

template <int ValueBytes, int AccBytes>
constexpr bool listed_tile_fits() {
  using mode = detail::scan_mode<blob<ValueBytes>, blob<AccBytes>, detail::scan_kind::inclusive>;
  using job = device::scan_job<mode, const blob<ValueBytes>*, blob<AccBytes>*, detail::none, detail::none,
                               device::by_list, detail::none>;
  using agent = device::scan_agent<job, detail::tuned_for::latency>;
  return device::tile_memory<agent>::bytes_for() <= detail::limits::smallest_shared_memory;
}

/// Every pair of sizes up to 8 bytes, and every size of its own up to 256.
template <int... I>
constexpr bool listed_tiles_fit(std::integer_sequence<int, I...> /*numbers*/) {
  return ((listed_tile_fits<I % 8 + 1, I / 8 % 8 + 1>() && listed_tile_fits<I + 1, I + 1>()) && ...);
}

/// The scratch memory of an inclusive sum, as a share of its input.
template <class T>
double scratch_share(index_t size) {
  T* const data = nullptr;
  const auto p = detail::make_problem<detail::scan_mode<T, T, detail::scan_kind::inclusive>>(
      data, size, data, ::cuda::std::plus<T>{}, detail::none{});
  const auto needed = detail::launch::measure([&](detail::launch::queue& q) { detail::launch::enqueue(q, p); });
  return static_cast<double>(needed.total()) / static_cast<double>(size * sizeof(T));
}

}  // namespace

struct deducing_output {
  char* items;
  __device__ auto& operator[](index_t i) const { return items[i]; }
};

TEST_CASE("every plan has the blocks for all its tiles, and no more blocks than tiles") {
  rng random(81);
  for (int trial = 0; trial < 7000; ++trial) {
    const gpu_model& gpu = gpus[trial % 7];
    launch::job_needs job = needs_of(1 + any_size(random, 30), gpu);
    job.ordered = job.ordered && random() % 4 != 0;
    job.yields = random() % 4 == 0;
    if (random() % 4 == 0) job.parked = job.whole;
    const launch::plan plan = launch::make_plan(job, gpu.bytes_per_cycle);
    CAPTURE(gpu.sms, job.tiles, job.ordered, job.yields);
    const index_t ending = job.tiles >> plan.pace.turn_bits;
    REQUIRE((plan.blocks == job.tiles || (plan.blocks > ending && plan.blocks < job.tiles)));
    REQUIRE(plan.shape.threads == (plan.pace.parks ? 128 : 256));
    REQUIRE(plan.pace.turn_bits <= (job.ordered && !job.yields ? schedule::turn_bits : 0));
    REQUIRE_FALSE((job.yields && plan.pace.parks));
  }
}

TEST_CASE("a sum of 4-byte items has these plans on an H200") {
  struct expected {
    index_t tiles;
    bool yields;
    index_t blocks;
    int threads;
    int turn_bits;
    unsigned wave;
  };
  for (const expected& e : {expected{1, false, 1, 256, 0, 0},
                            {396, false, 396, 256, 0, 0},
                            {397, false, 397, 128, 1, 792},
                            {40'000, false, 21'584, 128, 1, 792},
                            {40'000, true, 40'000, 256, 0, 396}}) {
    CAPTURE(e.tiles, e.yields);
    launch::job_needs job = needs_of(e.tiles, gpus[4]);
    job.yields = e.yields;
    const launch::plan plan = launch::make_plan(job, gpus[4].bytes_per_cycle);
    CHECK(plan.blocks == e.blocks);
    CHECK(plan.shape.threads == e.threads);
    CHECK(plan.pace.parks == (e.threads == 128));
    CHECK(plan.pace.turn_bits == e.turn_bits);
    CHECK(plan.pace.wave == e.wave);
    CHECK(plan.pace.cycles == (e.wave > 0 ? 18 : 0));
    CHECK(plan.pace.ahead == (e.wave > 0 ? 256 : 0));
  }
}

TEST_CASE("a tile of listed segments fits the smallest shared memory") {
  STATIC_REQUIRE(listed_tiles_fit(std::make_integer_sequence<int, 256>{}));
}

TEST_CASE("one wave of tiles has a block for each, and more are parked") {
  for (const gpu_model& gpu : gpus) {
    const index_t wave = needs_of(1, gpu).whole.wave;
    const launch::plan last = launch::make_plan(needs_of(wave, gpu), gpu.bytes_per_cycle);
    REQUIRE((last.blocks == wave && !last.pace.parks && last.pace.delay_of(wave - 1, wave) == 0));
    REQUIRE(launch::make_plan(needs_of(wave + 1, gpu), gpu.bytes_per_cycle).pace.parks);
  }
}

TEST_CASE("shortened tiles take an input only if they hold it in one wave") {
  launch::job_needs job = needs_of(100, gpus[4]);
  job.shortened = {{256, 13'000}, 400};
  for (const index_t tiles : {400, 401}) {
    job.shortened_tiles = tiles;
    const launch::plan plan = launch::make_plan(job, gpus[4].bytes_per_cycle);
    REQUIRE(plan.shortened == (tiles == 400));
    REQUIRE(plan.blocks == (tiles == 400 ? 400 : 100));
  }
}

TEST_CASE("the first wave starts no later than memory could have moved it, whatever the GPU") {
  for (const gpu_model& gpu : gpus) {
    const launch::job_needs job = needs_of(100'000, gpu);
    const device::tile_pacing pace = launch::make_plan(job, gpu.bytes_per_cycle).pace;
    const auto wave = static_cast<unsigned>(job.parked.wave);
    REQUIRE(pace.delay_of(0, 100'000) <= 0);
    REQUIRE(pace.delay_of(wave, 100'000) == 0);
    REQUIRE((pace.delay_of(wave - 1, 100'000) > 0) == (gpu.bytes_per_cycle > 0));
    REQUIRE(pace.delay_of(wave - 1, 100'000) * gpu.bytes_per_cycle < 1.0 * wave * job.tile_bytes);
  }
}

TEST_CASE("the tiles of rows and columns fit the shared memory of every GPU, whatever the types") {
  const int largest = largest_axis_tiles(std::make_integer_sequence<int, detail::order::largest_tiled_type>{});
  REQUIRE(largest <= detail::limits::smallest_shared_memory);
}

TEST_CASE("an iterator's type shows whether it may call user code") {
  using array = thrust::device_vector<int>::iterator;
  using negated = thrust::transform_iterator<::cuda::std::negate<int>, array>;
  using zipped = thrust::zip_iterator<thrust::tuple<negated, double*>>;
  STATIC_REQUIRE(!detail::calls_user_code<device::reversed_view<zipped>>);
  STATIC_REQUIRE(!detail::calls_user_code<thrust::constant_iterator<int>>);
  STATIC_REQUIRE(detail::calls_user_code<device::transformed_view<int, int, int*, compose>>);
}

// nvcc checks these for the device, and the host compiler again.
TEST_CASE("the host and the device agree on a tile's layout where only the device sees an output's type") {
  using mode = detail::scan_mode<char, long, detail::scan_kind::inclusive>;
  using none = detail::none;
  using reversed =
      device::scan_job<mode, const char*, device::reversed_view<char*>, none, none, device::single_segment, none>;
  using deduced = device::scan_job<mode, const char*, deducing_output, none, none, device::single_segment, none>;
  STATIC_REQUIRE(device::scan_layout<reversed, detail::tuned_for::throughput>::in_place);
  STATIC_REQUIRE(!device::scan_layout<deduced, detail::tuned_for::throughput>::in_place);
}

TEST_CASE("a job is built in only if no part of it is the user's") {
  using none = detail::none;
  using plus = ::cuda::std::plus<>;
  const auto is_built_in = [](auto in, auto op, auto segments) {
    using mode = detail::scan_mode<int, long, detail::scan_kind::exclusive>;
    return device::is_built_in<device::scan_job<mode, decltype(in), device::reversed_view<long*>, decltype(op),
                                                detail::init_value<long>, decltype(segments), none>>;
  };
  const int* const numbers = nullptr;
  REQUIRE(is_built_in(numbers, device::flipped<plus>{}, device::by_keys<int, const int*, detail::flag_is_clear>{}));
  REQUIRE_FALSE(is_built_in(numbers, compose{}, device::single_segment{}));
  REQUIRE_FALSE(is_built_in(numbers, plus{}, device::by_keys<int, const int*, compose>{}));
  REQUIRE_FALSE(is_built_in(static_cast<const blob<4>*>(nullptr), plus{}, device::single_segment{}));
  REQUIRE_FALSE(
      is_built_in(device::transformed_view<int, int, const int*, compose>{}, plus{}, device::single_segment{}));
}

TEST_CASE("scratch memory grows linearly, and stays under a thousandth of the input") {
  for (const int bits : {26, 28, 33}) {
    REQUIRE(scratch_share<std::uint32_t>(index_t{1} << bits) < 0.0003);
    REQUIRE(scratch_share<std::uint64_t>(index_t{1} << bits) < 0.0006);
  }
}

TEST_CASE("stripes visit each item of a warp tile once, in the order of memory within a lane") {
  const auto check = [](auto order, int thread_items) {
    using stripes = decltype(order);
    std::vector<int> visits(std::size_t{32} * thread_items);
    bool sound = stripes::rows % stripes::batch_rows == 0;
    for (int lane = 0; lane < 32; ++lane) {
      for (int i = 0; i < thread_items; ++i) {
        ++visits.at(stripes::place(0, i, lane));
        sound &= stripes::place(0, i, lane) == stripes::place(i / stripes::width, i % stripes::width, lane);
        sound &= i == 0 || stripes::place(0, i - 1, lane) < stripes::place(0, i, lane);
      }
    }
    REQUIRE(sound);
    REQUIRE_SAME(visits, std::vector<int>(visits.size(), 1));
  };
  check(device::stripes<28, 4>{}, 28);
  check(device::stripes<28, 24>{}, 28);
  check(device::stripes<14, 256>{}, 14);
  check(device::stripes<11, 8>{}, 11);
  check(device::stripes<32, 8>{}, 32);
}
