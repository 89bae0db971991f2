// The device-side building blocks.
#include <numeric>

#include "../support/gpu.cuh"
#include "../support/option_model.hpp"

using namespace test;

namespace {

enum class scope { warp, block };

__device__ int rank() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }

template <scope Scope, bool Exclusive, class Items, class... Options>
__device__ affine scan_own_items(Items& items, Options... options) {
  __shared__ myscan::block_scan_storage<affine> storage;
  if constexpr (Scope == scope::warp && Exclusive) {
    return myscan::warp_exclusive_scan(items, affine::at(-5), compose{}, options...);
  } else if constexpr (Scope == scope::warp) {
    return myscan::warp_inclusive_scan(items, compose{}, options...);
  } else if constexpr (Exclusive) {
    return myscan::block_exclusive_scan(storage, items, affine::at(-5), compose{}, options...);
  } else {
    return myscan::block_inclusive_scan(storage, items, compose{}, options...);
  }
}

/// One item per thread, all valid and in one segment; or three, with both options.
template <scope Scope, bool Exclusive, int PerThread>
__global__ void scan_kernel(affine* data, affine* totals, [[maybe_unused]] const unsigned char* flags,
                            [[maybe_unused]] int valid) {
  const int first = rank() * PerThread;
  if constexpr (PerThread == 1) {
    totals[rank()] = scan_own_items<Scope, Exclusive>(data[first]);
  } else {
    affine items[] = {data[first], data[first + 1], data[first + 2]};
    const unsigned heads = flags[first] | flags[first + 1] << 1 | flags[first + 2] << 2;
    totals[rank()] = scan_own_items<Scope, Exclusive>(items, myscan::head_flags(heads), myscan::valid_items(valid));
    for (int i = 0; i < PerThread; ++i) data[first + i] = items[i];
  }
}

template <bool Exclusive>
__global__ void scan_array_kernel(affine* data, affine* totals, int count) {
  __shared__ myscan::block_scan_storage<affine> storage;
  __shared__ std::uint64_t memory[5000];
  auto* const items = reinterpret_cast<affine*>(memory);
  const auto threads = static_cast<int>(blockDim.x * blockDim.y);
  for (int i = rank(); i < count; i += threads) items[i] = data[i];
  totals[rank()] = Exclusive ? myscan::block_exclusive_scan_array(storage, items, count, affine::at(-5), compose{})
                             : myscan::block_inclusive_scan_array(storage, items, count, compose{});
  for (int i = rank(); i < count; i += threads) data[i] = items[i];
}

const dim3 block_shapes[] = {1, 7, 32, 33, 100, dim3(24, 5), 256, 1000, 1024};

__global__ void sum_kernel(unsigned* data) {
  __shared__ myscan::block_scan_storage<unsigned> storage;
  unsigned item = data[rank()];
  for (int round = 0; round < 10; ++round) {
    const unsigned total = myscan::block_exclusive_scan(storage, item, 7U, ::cuda::std::plus<>{});
    item += total;
  }
  myscan::warp_exclusive_scan(item, 1U, ::cuda::std::plus<>{});
  data[rank()] = item;
}

std::optional<affine> init_if(bool exclusive) { return exclusive ? std::optional(affine::at(-5)) : std::nullopt; }

template <scope Scope, bool Exclusive, int PerThread>
void check_scope() {
  rng random(61);
  for (const dim3 shape : block_shapes) {
    for (int trial = 0; trial < 6; ++trial) {
      const index_t threads = index_t{shape.x} * shape.y;
      const index_t group = (Scope == scope::warp ? 32 : threads) * PerThread;
      const index_t size = threads * PerThread;
      const index_t valid = PerThread == 1 || trial == 0 ? group : 1 + below(random, group);
      const index_t spacing = 1 + any_size(random, 10);
      const auto flags =
          tabulate(size, [&](index_t) -> unsigned char { return PerThread > 1 && below(random, spacing) == 0; });
      CAPTURE(Scope, Exclusive, PerThread, threads, valid, spacing);

      std::vector<segmentation::line> lines;
      std::vector<std::size_t> last_line;  // of each group
      for (index_t i = 0; i < size; ++i) {
        if (i % group >= valid) continue;
        if (i % group == 0) last_line.emplace_back();
        if (i % group == 0 || flags[i] != 0) lines.push_back({i, 0});
        ++lines.back().count;
        last_line.back() = lines.size() - 1;
      }
      const std::vector<affine> items = tabulate(size, affine::at);
      const auto expected = model_scan(items, lines, 1, compose{}, init_if(Exclusive), Exclusive, false);

      const gpu_array<affine> data(items);
      const gpu_array<affine> totals(threads);
      const gpu_array<unsigned char> heads(flags);
      scan_kernel<Scope, Exclusive, PerThread>
          <<<1, shape>>>(data.begin(), totals.begin(), heads.begin(), static_cast<int>(valid));
      REQUIRE_SAME(data.read(), expected.out);
      REQUIRE_SAME(totals.read(),
                   tabulate(threads, [&](index_t t) { return expected.totals[last_line[t * PerThread / group]]; }));
    }
  }
}

template <bool Exclusive>
void check_array() {
  for (const dim3 shape : block_shapes) {
    for (const int count : {1, 31, 1000, 4999}) {
      const index_t threads = index_t{shape.x} * shape.y;
      CAPTURE(Exclusive, threads, count);
      const std::vector<affine> items = tabulate(count, affine::at);
      const auto expected = model_scan(items, {{0, count}}, 1, compose{}, init_if(Exclusive), Exclusive, false);
      const gpu_array<affine> data(items);
      const gpu_array<affine> totals(threads);
      scan_array_kernel<Exclusive><<<1, shape>>>(data.begin(), totals.begin(), count);
      REQUIRE_SAME(data.read(), expected.out);
      REQUIRE_SAME(totals.read(), std::vector(threads, expected.totals[0]));
    }
  }
}

}  // namespace

TEST_CASE("warp scans") {
  require_gpu();
  check_scope<scope::warp, false, 1>();
  check_scope<scope::warp, true, 1>();
  check_scope<scope::warp, false, 3>();
  check_scope<scope::warp, true, 3>();
}

TEST_CASE("block scans") {
  require_gpu();
  check_scope<scope::block, false, 1>();
  check_scope<scope::block, true, 1>();
  check_scope<scope::block, false, 3>();
  check_scope<scope::block, true, 3>();
}

TEST_CASE("sums of integers, one scan after another in the same storage") {
  require_gpu();
  for (const dim3 shape : block_shapes) {
    const int threads = static_cast<int>(shape.x * shape.y);
    std::vector<unsigned> expected = tabulate(threads, [](index_t i) { return static_cast<unsigned>(noise(i)); });
    const gpu_array<unsigned> data(expected);
    sum_kernel<<<1, shape>>>(data.begin());
    for (int round = 0; round < 10; ++round) {
      const unsigned total = std::accumulate(expected.begin(), expected.end(), 7U);
      std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), 7U + total);
    }
    for (int first = 0; first < threads; first += 32) {
      const auto warp = expected.begin() + first;
      std::exclusive_scan(warp, warp + std::min(32, threads - first), warp, 1U);
    }
    REQUIRE_SAME(data.read(), expected);
  }
}

TEST_CASE("block scans of an array in shared memory") {
  require_gpu();
  check_array<false>();
  check_array<true>();
}
