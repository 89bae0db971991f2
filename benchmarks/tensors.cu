// Short rows and columns, beside the kernels that a programmer would write for them. They are meant for tensors of a
// few megabytes, so give a length with --items.
#include <myscan/myscan.hpp>

#include "itemwise.cuh"

namespace bench {
namespace {

/// Sums, or with factors a recurrence, along the middle axis of [batch][length][stride]. Every result is a small whole
/// number, which is exact in every type and order.
template <class T, bool HasFactors>
struct tensor {
  arena a;
  unsigned length;
  unsigned stride;

  [[nodiscard]] __device__ static float state(index_t i) { return static_cast<float>(noise(i) % 16); }
  [[nodiscard]] __host__ __device__ T* items() const { return as<T>(a.in); }
  [[nodiscard]] __host__ __device__ T* factors() const { return as<T>(a.aux); }

  __device__ void operator()(unsigned i, bool verifies) const {
    if (verifies) {
      if (static_cast<float>(as<T>(a.out)[i]) != state(i)) atomicAdd(a.wrong, 1);
      return;
    }
    const float factor = HasFactors && noise(~index_t{i}) % 2 == 0 ? -1 : 1;
    factors()[i] = factor;
    items()[i] = state(i) - (i / stride % length == 0 ? 0 : factor * state(i - stride));
  }
};

template <class T, bool HasFactors>
__global__ void column_per_thread_kernel(const T* __restrict__ items, const T* __restrict__ factors,
                                         T* __restrict__ out, unsigned length, unsigned stride, unsigned count) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= count) return;
  unsigned i = column / stride * length * stride + column % stride;
  float state = 0;
#pragma unroll 8
  for (unsigned row = 0; row < length; ++row, i += stride) {
    out[i] = state = (HasFactors ? static_cast<float>(factors[i]) : 1) * state + static_cast<float>(items[i]);
  }
}

/// A lane takes four items at a time, which the lengths are multiples of.
template <class T>
__global__ void row_per_warp_kernel(const T* __restrict__ items, T* __restrict__ out, unsigned length, unsigned count) {
  struct alignas(4 * sizeof(T)) four {
    T at[4];
  };
  const unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const unsigned lane = threadIdx.x % 32;
  if (row >= count) return;
  float carry = 0;
#pragma unroll 4
  for (unsigned first = 0; first < length; first += 128) {
    const unsigned i = (row * length + first) / 4 + lane;
    const bool real = first + 4 * lane < length;
    four own = real ? reinterpret_cast<const four*>(items)[i] : four{};
    float sums[4];
    for (int j = 0; j < 4; ++j) sums[j] = (j > 0 ? sums[j - 1] : 0) + static_cast<float>(own.at[j]);
    float through = sums[3];
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const float before = __shfl_up_sync(~0U, through, distance);
      if (lane >= distance) through += before;
    }
    for (int j = 0; j < 4; ++j) own.at[j] = carry + (through - sums[3]) + sums[j];
    if (real) reinterpret_cast<four*>(out)[i] = own;
    carry += __shfl_sync(~0U, through, 31);
  }
}

template <class T, bool HasFactors>
void add_shape(const std::string& kind, unsigned length, unsigned stride) {
  using case_type = tensor<T, HasFactors>;
  const std::string name = "tensor/" + kind + "/" + std::to_string(length) + "x" + std::to_string(stride);
  const auto case_for = [=](const arena& a) { return case_type{a, length, stride}; };
  add_case(name, sizeof(T), (HasFactors ? 3 : 2) * sizeof(T), index_t{length} * stride, case_for,
           [](const case_type& c) {
             const auto policy = myscan::par_nosync.on(c.a.stream);
             const auto along = myscan::along(c.length, c.stride);
             if constexpr (HasFactors) {
               myscan::linear_recurrence(policy, c.factors(), c.factors() + c.a.size, c.items(), as<T>(c.a.out), along);
             } else {
               myscan::scan(policy, c.items(), c.items() + c.a.size, as<T>(c.a.out), along);
             }
           });
  runners().push_back({name, "simple kernel", [=](const arena& a) {
                         const case_type c = case_for(a);
                         const auto count = static_cast<unsigned>(a.size / length);
                         if (stride == 1) {
                           row_per_warp_kernel<<<count / 8 + 1, 256, 0, a.stream>>>(c.items(), as<T>(a.out), length,
                                                                                    count);
                         } else {
                           column_per_thread_kernel<T, HasFactors><<<count / 256 + 1, 256, 0, a.stream>>>(
                               c.items(), c.factors(), as<T>(a.out), length, stride, count);
                         }
                       }});
}

template <class T>
void add_type(const std::string& type) {
  for (const unsigned length : {32, 100, 256, 512, 1000, 2000}) add_shape<T, false>(type + "-sum", length, 1);
  const std::pair<unsigned, unsigned> columns[] = {{4, 1000}, {24, 65'536}, {32, 1024},
                                                   {64, 96},  {128, 1024},  {512, 257}};
  for (const auto& [length, stride] : columns) {
    add_shape<T, false>(type + "-sum", length, stride);
    add_shape<T, true>(type + "-recurrence", length, stride);
  }
}

bool register_all() {
  add_type<float>("f32");
  add_type<__nv_bfloat16>("bfloat16");
  for (const unsigned length : {100, 1000}) add_shape<int, false>("i32-sum", length, 1);
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
