// The programs' data, and their calls on stock Thrust, whose results the others must match.
#include <memory>

#include <thrust/execution_policy.h>

#include "programs.cuh"

namespace bench {
namespace {

struct write_row {
  frame f;
  frame_data data;

  __device__ void operator()(index_t i) const {
    if (i < data.table_size) f.table[i] = static_cast<int>(2 * i + noise(i) % 2);
    if (i >= f.size) return;
    const auto key = static_cast<int>(segment_at(i, data.run));
    f.b[i] = f.a[i] = key;
    if (data.table_size > 0) {
      f.ids[i] = static_cast<int>(noise(~i) % data.table_size);
      return;
    }
    const index_t row = i * 1'000'000'007 % f.size;
    f.order[i] = static_cast<int>(row);
    f.ids[row] = key;
    f.x[i] = small_step(i);
    f.bytes[i] = static_cast<std::uint8_t>(key);
    for (int j = 0; j < 2; ++j) {
      const std::uint64_t letter = noise(2 * i + j) % 32;
      f.ends[i + j] = static_cast<int>(segment_start(i + j, 2));
      f.text[2 * i + j] = static_cast<char>(letter < 26 ? 'a' + letter : (letter < 31 ? ',' : '"'));
    }
  }
};

/// Adds up the words of the outputs, each with a weight of its own.
__global__ void checksum_kernel(const std::uint64_t* words, index_t count, unsigned long long* sum) {
  unsigned long long own = 0;
  for (index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += index_t{gridDim.x} * blockDim.x) {
    own += noise(static_cast<index_t>(words[i] + noise(i)));
  }
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, own);
}

unsigned long long checksum(const arena& a) {
  auto* const sum = as<unsigned long long>(a.storage);
  unsigned long long found = 0;
  check(cudaMemsetAsync(sum, 0, sizeof found, a.stream));
  checksum_kernel<<<512, 512, 0, a.stream>>>(as<std::uint64_t>(a.out), a.size * 3 / 2, sum);
  check(cudaMemcpyAsync(&found, sum, sizeof found, cudaMemcpyDeviceToHost, a.stream));
  check(cudaStreamSynchronize(a.stream));
  return found;
}

void clear_outputs(const arena& a, bool in_place) {
  const frame f(a);
  check(cudaMemsetAsync(a.out, 0xA5, a.size * 12, a.stream));
  if (!in_place) return;
  check(cudaMemcpyAsync(f.out<int>(), f.a, a.size * sizeof(int), cudaMemcpyDefault, a.stream));
  check(cudaMemcpyAsync(f.second<float>(), f.x, a.size * sizeof(float), cudaMemcpyDefault, a.stream));
}

bool register_all() {
  for_each_program([](const std::string& name, frame_data data, auto call) {
    const auto expected = std::make_shared<unsigned long long>();
    const step stock = [=](const arena& a) {
      fixed_allocator pool{a.storage};
      const auto policy = thrust::cuda::par_nosync(pool).on(a.stream);
      call(thrust_calls<decltype(policy)>{policy, a.size}, frame(a));
    };
    const step reset = [=](const arena& a) { clear_outputs(a, data.in_place); };
    const step fill = [=](const arena& a) {
      for_each_index(a, std::max<index_t>(a.size, data.table_size), write_row{frame(a), data});
      reset(a);
      stock(a);
      *expected = checksum(a);
    };
    const step verify = [=](const arena& a) {
      if (checksum(a) != *expected) check(cudaMemsetAsync(a.wrong, 1, 1, a.stream));
    };
    // What a case must move depends on its data, so its copy is that of a column of 4 bytes.
    workloads().push_back({name, frame::row_bytes, 8, fill, reset, verify, 16, data.in_place});
    runners().push_back({name, "Thrust with a pool", stock});
  });
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
