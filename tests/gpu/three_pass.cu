// The three-pass engine, whose values move only by their own copy operations.
#include <thrust/iterator/transform_iterator.h>

#include "../support/hold.cuh"
#include "../support/listed.cuh"
#include "../support/plans.cuh"
#include "../support/selections.hpp"

using namespace test;

namespace {

__device__ int maps_alive = 0;

/// Its destructor sends it to this engine. Its runs are staged, unless it has much `Padding`.
template <int Padding>
struct mortal_map : affine {
  char padding[Padding] = {};

  __host__ __device__ explicit mortal_map(affine map) : affine(map) {
    NV_IF_TARGET(NV_IS_DEVICE, (atomicAdd(&maps_alive, 1);))
  }
  __host__ __device__ mortal_map(const mortal_map& other) : mortal_map(static_cast<const affine&>(other)) {}
  __host__ __device__ ~mortal_map() { NV_IF_TARGET(NV_IS_DEVICE, (atomicSub(&maps_alive, 1);)) }
  mortal_map& operator=(const mortal_map&) = default;
  static mortal_map at(index_t i) { return mortal_map(affine::at(i)); }
};

/// Shared memory is not aligned so strictly.
struct alignas(256) aligned_map : mortal_map<4> {
  using mortal_map::mortal_map;
  static aligned_map at(index_t i) { return aligned_map(affine::at(i)); }
};

void require_all_destroyed() {
  int left = -1;
  check(cudaMemcpyFromSymbol(&left, maps_alive, sizeof left));
  REQUIRE(left == 0);
}

/// Around a tile and a group of tiles.
template <class T, cut Cut, bool Exclusive, bool Reverse, start Start>
void check_mortals() {
  using shape = myscan::detail::device::objects::shape<T>;
  constexpr index_t tile = shape::tile_items;
  constexpr index_t group = tile * shape::threads;
  const std::vector<index_t> sizes{0,        1, 40, 40, tile, tile + 1, 7 * tile, group, group + 1, group + tile + 1,
                                   3 * group};
  if constexpr (Cut == cut::keys) {
    check_counted<gpu_array, Cut, Exclusive, Reverse, Start, T, compose_derived>(sizes);
  } else {
    check_options<gpu_array, Cut, Exclusive, Reverse, Start, true, T, compose_derived>(sizes);
  }
  require_all_destroyed();
}

template <int Lanes>
struct mortal_lanes {
  float lane[Lanes];
  __host__ __device__ ~mortal_lanes() {}  // NOLINT(modernize-use-equals-default)

  __host__ __device__ mortal_lanes operator+(mortal_lanes right) const {
    for (int k = 0; k < Lanes; ++k) right.lane[k] += lane[k];
    return right;
  }
};

template <int Lanes>
mortal_lanes<Lanes>* as_lanes(const gpu_array<float>& floats) {
  return reinterpret_cast<mortal_lanes<Lanes>*>(floats.begin());
}

/// Its product could fuse with the operator's sum.
struct scale_lanes {
  template <int Lanes>
  __host__ __device__ mortal_lanes<Lanes> operator()(mortal_lanes<Lanes> x) const {
    for (float& lane : x.lane) lane *= 1.1F;
    return x;
  }
};

/// Scans rows of `length`, alone and together, and with their items scaled by an iterator and beforehand.
template <int Lanes>
void require_same_bits(index_t length) {
  CAPTURE(Lanes, length);
  constexpr index_t rows = 5;
  const index_t size = rows * length;
  const gpu_array<float> raw(tabulate(size * Lanes, rough_float));
  const gpu_array<float> alone(tabulate(size * Lanes, [](index_t i) { return rough_float(i) * 1.1F; }));
  const gpu_array<float> together(size * Lanes);
  for (auto* row = as_lanes<Lanes>(alone); row < as_lanes<Lanes>(alone) + size; row += length) {
    myscan::scan(myscan::par, row, row + length, row);
  }
  const auto scaled = thrust::make_transform_iterator(as_lanes<Lanes>(raw), scale_lanes{});
  myscan::scan(myscan::par, scaled, scaled + size, as_lanes<Lanes>(together), myscan::along(length));
  REQUIRE_SAME_BITS(together.read(), alone.read());
}

}  // namespace

TEST_CASE("three passes take every kind of segment, and destroy all that they construct") {
  require_gpu();
  using staged = mortal_map<4>;
  check_mortals<staged, cut::none, false, false, start::none>();
  check_mortals<staged, cut::keys, true, true, start::value>();
  check_mortals<staged, cut::slice, true, false, start::each>();
  check_mortals<staged, cut::rows, false, true, start::iterator>();
  check_mortals<mortal_map<60>, cut::slice, false, true, start::none>();
  STATIC_REQUIRE_FALSE(myscan::detail::device::fits_tiles<staged>);
}

TEST_CASE("so do the blocks that take whole listed segments") {
  require_gpu();
  rng random(41);
  for (const index_t mean : {2, 300, 20'000}) {
    const segment_list list(random, random_offsets(random, 60'000, mean), placing::shuffled);
    check_listed<true>(list, mortal_map<4>({2, 2}), compose_derived{});
  }
  require_all_destroyed();
}

TEST_CASE("three passes take values on both sides of what shared memory can hold") {
  require_gpu();
  using myscan::detail::device::objects::block_slots;
  using largest = mortal_map<1536 - sizeof(affine)>;
  static_assert(sizeof(block_slots<largest>::memory) > 48 * 1024, "a kernel must ask for more than the default");
  static_assert(!block_slots<aligned_map>::on_chip);
  check_mortals<largest, cut::none, false, false, start::none>();
  check_mortals<aligned_map, cut::none, false, false, start::none>();
}

TEST_CASE("in three passes, neither the batch nor the kind of iterator changes a row's bits") {
  require_gpu();
  for (const index_t length : {3, 29, 500, 20'001}) {
    require_same_bits<2>(length);
    require_same_bits<20>(length);
  }
}

TEST_CASE("three passes finish beside a kernel that has a block on every SM", "[holds]") {
  require_gpu();
  constexpr index_t floats = 4'000'000;
  const gpu_array<float> data(std::vector(floats, 1.0F));
  const gpu_array<float> sums(floats);
  const stream held;
  const stream own;
  const auto scan_both = [&] {
    myscan::scan(myscan::par.on(own), as_lanes<2>(data), as_lanes<2>(data) + floats / 2, as_lanes<2>(sums));
    myscan::scan(myscan::par.on(own), as_lanes<20>(data), as_lanes<20>(data) + floats / 20, as_lanes<20>(sums));
  };
  scan_both();  // loads the kernels

  occupier others(held, device_attribute(cudaDevAttrMultiProcessorCount), 256, 16 * 1024);
  scan_both();
  REQUIRE(others.release());
  REQUIRE(sums.read(floats - 1, 1) == std::vector{floats / 20.0F});
}
