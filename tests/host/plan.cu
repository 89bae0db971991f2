// The plan for each kind of job on each kind of GPU. It needs nvcc for the sizes of the kernels' memory, and no GPU.
#include <thrust/device_vector.h>

#include <myscan/detail/launch/engines.hpp>
#include <myscan/detail/launch/lower.hpp>
#include <myscan/detail/launch/submit.hpp>

#include "../support/data.hpp"

using namespace test;
namespace detail = myscan::detail;
namespace device = detail::device;
namespace launch = detail::launch;
namespace schedule = detail::schedule;
using launch::kernel_kind;

namespace {

struct gpu_model {
  int architecture;
  int sms;
  int shared_kib;  // per block
  int stages;      // of the ring for an aligned array of 4-byte items; none if there is no pipeline

  [[nodiscard]] launch::gpu_offers offers() const {
    return {sms, device::features_of(10 * architecture), {1024, 1024 * shared_kib}};
  }
};

constexpr gpu_model gpus[] = {{75, 40, 64, 0},   {80, 108, 163, 5},  {86, 84, 99, 3},
                              {90, 132, 227, 7}, {100, 148, 227, 7}, {120, 170, 99, 3}};
constexpr gpu_model hopper = gpus[3];

template <int Bytes>
struct blob {
  char bytes[Bytes];
};

template <class Value, class Acc = Value, class Ends = detail::none>
launch::job_needs needs_of(index_t size, std::uintptr_t address = 256) {
  using job = device::job<detail::scan_mode<Value, Acc, detail::scan_kind::inclusive>, const Value*, Acc*, detail::none,
                          detail::none, Ends, detail::none>;
  job j{};
  j.in = reinterpret_cast<const Value*>(address);  // NOLINT(performance-no-int-to-ptr)
  j.size = size;
  return launch::tile_needs<device::scan_worker<job, detail::tuned_for::latency>,
                            device::scan_worker<job, detail::tuned_for::throughput>>(j, {});
}

template <int ValueBytes, int AccumulatorBytes>
constexpr int patch_memory() {
  using acc = blob<AccumulatorBytes>;
  using job = device::job<detail::scan_mode<blob<ValueBytes>, acc, detail::scan_kind::inclusive>,
                          const blob<ValueBytes>*, acc*, detail::none, detail::none, detail::none, detail::none>;
  constexpr auto goal = detail::tuned_for::latency;
  std::size_t bytes = sizeof(device::direct_memory<device::row_worker<job, goal>>);
  if constexpr (device::fits_columns<acc>) {
    bytes = std::max(bytes, sizeof(device::direct_memory<device::column_worker<job, goal>>));
  }
  return static_cast<int>(bytes);
}

/// Over every size of accumulator, and every narrower size of item that is staged as it is.
template <int... I>
int largest_patches(std::integer_sequence<int, I...> /*sizes*/) {
  return std::max({patch_memory<I + 1, I + 1>()..., patch_memory<I % 8 + 1, I / 8 % 8 + 1>()...});
}

template <class... Values>
std::vector<launch::job_needs> jobs_of(index_t size, std::uintptr_t address) {
  return {needs_of<Values>(size, address)..., needs_of<Values, Values, device::row_ends>(size, address)...,
          needs_of<char, double>(size, address)};
}

template <int ValueBytes, int AccBytes>
constexpr bool listed_tile_fits() {
  using mode = detail::scan_mode<blob<ValueBytes>, blob<AccBytes>, detail::scan_kind::inclusive>;
  using job = device::job<mode, const blob<ValueBytes>*, blob<AccBytes>*, detail::none, detail::none,
                          device::listed_ends, detail::none>;
  using worker = device::scan_worker<job, detail::tuned_for::latency>;
  return sizeof(device::direct_memory<worker>) <= detail::limits::smallest_shared_memory;
}

/// Every pair of sizes up to 8 bytes, and every size of its own up to 256.
template <int... I>
constexpr bool listed_tiles_fit(std::integer_sequence<int, I...> /*numbers*/) {
  return ((listed_tile_fits<I % 8 + 1, I / 8 % 8 + 1>() && listed_tile_fits<I + 1, I + 1>()) && ...);
}

constexpr index_t long_input = index_t{1} << 28;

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

TEST_CASE("every plan can be launched on its GPU") {
  rng random(81);
  for (int trial = 0; trial < 3000; ++trial) {
    const gpu_model& model = gpus[trial % 6];
    launch::gpu_offers gpu = model.offers();
    if (random() % 3 == 0) gpu.pipeline.threads = 256 + 128 * static_cast<int>(below(random, 7));
    if (random() % 3 == 0) gpu.pipeline.shared_bytes -= static_cast<int>(below(random, 48 * 1024));
    const std::uintptr_t address = 256 + 8 * below(random, 4);
    for (const launch::job_needs& job :
         jobs_of<char, short, blob<3>, float, double, blob<12>, blob<16>, blob<36>, blob<63>, blob<64>, blob<65>,
                 blob<128>, blob<192>, blob<256>>(1 + any_size(random, 34), address)) {
      const launch::plan plan = launch::make_plan(job, gpu);
      CAPTURE(model.architecture, job.tiles, job.stage_bytes, gpu.pipeline.threads, gpu.pipeline.shared_bytes);
      bool sound = plan.blocks >= 1 && plan.blocks <= job.tiles;
      if (plan.kernel == kernel_kind::pipeline) {
        const device::ring_config ring = plan.ring;
        const int workers = plan.threads / 32 - device::service_warps;
        sound &= model.architecture >= 80 && job.tiles > index_t{model.sms} * job.blocks_per_sm;
        sound &= plan.blocks == model.sms && plan.threads <= gpu.pipeline.threads;
        sound &= plan.shared_bytes == job.header_bytes + ring.stages * job.stage_bytes + workers * job.warp_bytes;
        sound &= plan.shared_bytes <= gpu.pipeline.shared_bytes;
        sound &= ring.stages >= schedule::fewest_stages && ring.stages <= schedule::most_stages;
        sound &= workers * 32 >= job.threads && ring.lead >= 1 && ring.lead <= ring.stages;
        sound &= ring.bulk == (model.architecture >= 90 && job.bulk_source) && (!job.bulk_source || address % 16 == 0);
      } else {
        sound &= plan.kernel == kernel_kind::direct && plan.blocks == job.tiles &&
                 plan.shared_bytes <= 1024 * model.shared_kib;
      }
      REQUIRE(sound);
    }
  }
}

TEST_CASE("a tile of listed segments fits the smallest shared memory") {
  STATIC_REQUIRE(listed_tiles_fit(std::make_integer_sequence<int, 256>{}));
}

TEST_CASE("one wave of tiles takes the direct kernel, and more the pipeline wherever there is one") {
  for (const gpu_model& model : gpus) {
    CAPTURE(model.architecture);
    const index_t wave = index_t{model.sms} * schedule::direct_blocks_per_sm(4);
    const index_t wave_items = wave * device::shape_for(4, 4, false).items();
    const launch::plan last_direct = launch::make_plan(needs_of<float>(wave_items), model.offers());
    REQUIRE((last_direct.kernel == kernel_kind::direct && last_direct.blocks == wave));

    const launch::plan next = launch::make_plan(needs_of<float>(wave_items + 1), model.offers());
    REQUIRE(next.kernel == (model.stages > 0 ? kernel_kind::pipeline : kernel_kind::direct));
    REQUIRE(next.ring.stages == model.stages);
  }
}

TEST_CASE("the plan gives way to what the user's functions take") {
  const auto plan_with = [](int threads, int static_kib) {
    launch::gpu_offers gpu = hopper.offers();
    gpu.pipeline = {threads, gpu.pipeline.shared_bytes - 1024 * static_kib};
    launch::job_needs job = needs_of<float>(long_input);
    job.light = false;
    return launch::make_plan(job, gpu);
  };
  REQUIRE(plan_with(1024, 0).threads == 32 * schedule::most_pipeline_warps);
  REQUIRE(plan_with(640, 0).threads == 640);
  REQUIRE(plan_with(256, 0).kernel == kernel_kind::direct);
  REQUIRE(plan_with(896, 40).ring.stages == hopper.stages - 1);
}

TEST_CASE("tiles that rows leave part empty are claimed further ahead") {
  REQUIRE(launch::lead_for(7168, 7168) == schedule::lead);
  REQUIRE(launch::lead_for(1'000'000, 1'003'520) == schedule::lead);
  REQUIRE(launch::lead_for(3584, 7168) == 2 * schedule::lead);
}

TEST_CASE("the tiles of rows and columns fit the shared memory of every GPU, whatever the types") {
  const int largest = largest_patches(std::make_integer_sequence<int, detail::order::largest_tiled_type>{});
  REQUIRE(largest <= detail::limits::smallest_shared_memory);
}

TEST_CASE("an iterator's type shows whether it may call user code, or read a table that needs the L1 cache") {
  using array = thrust::device_vector<int>::iterator;
  using negated = thrust::transform_iterator<::cuda::std::negate<int>, array>;
  using zipped = thrust::zip_iterator<thrust::tuple<negated, double*>>;
  using reversed = device::reversed_view<zipped>;
  STATIC_REQUIRE((!device::footprint<reversed>::calls && !device::footprint<reversed>::gathers));
  STATIC_REQUIRE(!device::footprint<thrust::constant_iterator<int>>::gathers);
  STATIC_REQUIRE(device::footprint<device::transformed_view<int, int, int*, compose>>::calls);
  STATIC_REQUIRE(device::footprint<thrust::permutation_iterator<double*, array>>::gathers);
  STATIC_REQUIRE(device::footprint<device::transformed_view<int, int, int*, blob<8>>>::gathers);

  launch::job_needs job = needs_of<float>(long_input);
  job.gathers = true;
  REQUIRE(launch::make_plan(job, hopper.offers()).shared_bytes <= schedule::ring_bytes_beside_table);
  job.output_reads = true;
  REQUIRE(launch::make_plan(job, hopper.offers()).kernel == kernel_kind::direct);
}

// nvcc checks these for the device, and the host compiler again.
TEST_CASE("the host and the device agree on a tile's layout where only the device sees an output's type") {
  using mode = detail::scan_mode<char, long, detail::scan_kind::inclusive>;
  using none = detail::none;
  using reversed = device::job<mode, const char*, device::reversed_view<char*>, none, none, none, none>;
  using deduced = device::job<mode, const char*, deducing_output, none, none, none, none>;
  STATIC_REQUIRE(device::tile_layout<reversed, detail::tuned_for::throughput>::in_place);
  STATIC_REQUIRE(!device::tile_layout<deduced, detail::tuned_for::throughput>::in_place);
}

TEST_CASE("a job is built in only if no part of it is the user's") {
  using none = detail::none;
  using plus = ::cuda::std::plus<>;
  const auto is_built_in = [](auto in, auto op, auto ends) {
    using mode = detail::scan_mode<int, long, detail::scan_kind::exclusive>;
    return device::is_built_in<device::job<mode, decltype(in), device::reversed_view<long*>, decltype(op),
                                           detail::init_value<long>, decltype(ends), none>>;
  };
  const int* const numbers = nullptr;
  REQUIRE(is_built_in(numbers, device::flipped<plus>{}, device::key_ends<int, const int*, detail::flag_is_clear>{}));
  REQUIRE_FALSE(is_built_in(numbers, compose{}, none{}));
  REQUIRE_FALSE(is_built_in(numbers, plus{}, device::key_ends<int, const int*, compose>{}));
  REQUIRE_FALSE(is_built_in(static_cast<const blob<4>*>(nullptr), plus{}, none{}));
  REQUIRE_FALSE(is_built_in(device::transformed_view<int, int, const int*, compose>{}, plus{}, none{}));
}

TEST_CASE("the plan goes by what the kernels were compiled for, not by the GPU") {
  launch::gpu_offers gpu = hopper.offers();
  gpu.features = device::features_of(750);
  REQUIRE(launch::make_plan(needs_of<float>(long_input), gpu).kernel == kernel_kind::direct);
  gpu.features = device::features_of(800);
  const launch::plan plan = launch::make_plan(needs_of<float>(long_input), gpu);
  REQUIRE((plan.kernel == kernel_kind::pipeline && !plan.ring.bulk));
  REQUIRE(launch::make_plan(needs_of<float>(long_input, 260), gpu).shared_bytes <= schedule::ring_bytes_beside_l1);
}

TEST_CASE("scratch memory grows linearly, and stays under a thousandth of the input") {
  for (const int bits : {26, 28, 33}) {
    REQUIRE(scratch_share<std::uint32_t>(index_t{1} << bits) < 0.0003);
    REQUIRE(scratch_share<std::uint64_t>(index_t{1} << bits) < 0.0006);
  }
}
