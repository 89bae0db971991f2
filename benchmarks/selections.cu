// Selections and reductions by key, beside Thrust's and CUB's. Each call ends with its count on the host.
#include <thrust/iterator/constant_iterator.h>
#include <thrust/partition.h>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include <myscan/myscan.hpp>

#include "values.cuh"

namespace bench {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

enum class kind { copy_if, stencil, remove_if, partition, unique, unique_by_key, reduce, gather, encode };

/// The same items are kept in every kind: one of each run of random length, or for more than half, all the others.
struct pattern {
  index_t mean;
  bool inverted = false;

  [[nodiscard]] __host__ __device__ index_t runs(index_t size) const {
    return (size - 1) / mean + (segment_start((size - 1) / mean, mean) < size ? 1 : 0);
  }
  [[nodiscard]] __host__ __device__ index_t kept(index_t size) const {
    return inverted ? size - runs(size) : runs(size);
  }
  [[nodiscard]] __device__ bool keeps(index_t i) const { return starts_segment(i, mean) != inverted; }

  /// Where item `i` goes, among those that share its fate.
  [[nodiscard]] __device__ index_t place_of(index_t i) const {
    return starts_segment(i, mean) ? segment_at(i, mean) : i - segment_at(i, mean) - 1;
  }
};

/// A struct that starts with a number.
template <int Bytes>
struct record {
  u32 words[Bytes / 4];

  record() = default;
  __device__ explicit record(u64 x) {
    for (int i = 0; i < Bytes / 4; ++i) words[i] = static_cast<u32>(x) + i;
  }
  __host__ __device__ u32 operator&(u32 mask) const { return words[0] & mask; }
  __device__ bool operator==(const record& other) const {
    return words[0] == other.words[0] && words[Bytes / 4 - 1] == other.words[Bytes / 4 - 1];
  }
};

template <int Remainder>
struct has_parity {
  template <class T>
  __host__ __device__ bool operator()(T x) const {
    return (x & 1) == Remainder;
  }
};

/// Items or keys are in `in`, and values or a stencil in `aux`. A second output is there too, or else follows the
/// first.
template <kind Kind, class Key, class Value>
struct selection_case {
  static constexpr bool tests = Kind < kind::unique;
  static constexpr bool reads_aux = Kind == kind::stencil || (Kind > kind::unique && Kind != kind::encode);
  static constexpr bool writes_values = Kind > kind::unique;
  pattern p;

  [[nodiscard]] double moved_bytes() const {
    const double share = p.inverted ? 1 - 1.0 / static_cast<double>(p.mean) : 1.0 / static_cast<double>(p.mean);
    const double written = sizeof(Key) + (writes_values ? sizeof(Value) : 0);
    return sizeof(Key) + (reads_aux ? sizeof(Value) : 0) + written * (Kind == kind::partition ? 1 : share);
  }

  [[nodiscard]] __device__ Key item(index_t i) const {
    return static_cast<Key>(tests ? noise(i) << 1 | (p.keeps(i) ? 1 : 0) : segment_at(i, p.mean));
  }
  [[nodiscard]] __device__ Value value(index_t i) const {
    if constexpr (Kind == kind::stencil || Kind == kind::encode) {
      return Kind == kind::encode || p.keeps(i) ? 1 : 0;
    } else {
      return random_item<Value>(i);
    }
  }
  [[nodiscard]] __host__ __device__ Key* out(const arena& a) const {
    return as<Key>(Kind == kind::remove_if ? a.in : a.out);
  }
  template <class T>
  [[nodiscard]] __host__ __device__ T* second(const arena& a) const {
    return as<T>(reads_aux ? a.out + (p.kept(a.size) * sizeof(Key) + 255) / 256 * 256 : a.aux);
  }

  struct write_input {
    arena a;
    selection_case c;
    __device__ void operator()(index_t i) const {
      as<Key>(a.in)[i] = c.item(i);
      if (reads_aux) as<Value>(a.aux)[i] = c.value(i);
    }
  };

  struct verify_item {
    arena a;
    selection_case c;
    __device__ void operator()(index_t i) const {
      const index_t place = c.p.place_of(i);
      bool right = true;
      if (c.p.keeps(i)) {
        Value total = c.value(i);
        for (index_t j = i + 1; Kind >= kind::reduce && j < a.size && !c.p.keeps(j); ++j) total = total + c.value(j);
        right = c.out(a)[place] == c.item(i) && (!writes_values || c.template second<Value>(a)[place] == total);
      } else if (Kind == kind::partition) {
        right = c.template second<Key>(a)[place] == c.item(i);
      }
      if (!right) atomicAdd(a.wrong, 1);
    }
  };

  /// Returns the count.
  template <class Policy>
  [[nodiscard]] index_t run_thrust(const Policy& policy, const arena& a) const {
    Key* const first = as<Key>(a.in);
    Key* const last = first + a.size;
    [[maybe_unused]] Value* const values = as<Value>(a.aux);
    const auto end = [&] {
      if constexpr (Kind == kind::copy_if) {
        return thrust::copy_if(policy, first, last, out(a), has_parity<1>{});
      } else if constexpr (Kind == kind::stencil) {
        return thrust::copy_if(policy, first, last, values, out(a), has_parity<1>{});
      } else if constexpr (Kind == kind::remove_if) {
        return thrust::remove_if(policy, first, last, has_parity<0>{});
      } else if constexpr (Kind == kind::partition) {
        return thrust::partition_copy(policy, first, last, out(a), second<Key>(a), has_parity<1>{}).first;
      } else if constexpr (Kind == kind::unique) {
        return thrust::unique_copy(policy, first, last, out(a));
      } else if constexpr (Kind == kind::unique_by_key) {
        return thrust::unique_by_key_copy(policy, first, last, values, out(a), second<Value>(a)).first;
      } else if constexpr (Kind == kind::reduce) {
        return thrust::reduce_by_key(policy, first, last, values, out(a), second<Value>(a)).first;
      } else if constexpr (Kind == kind::gather) {
        const auto in_order = thrust::make_permutation_iterator(values, thrust::counting_iterator<int>(0));
        return thrust::reduce_by_key(policy, first, last, in_order, out(a), second<Value>(a)).first;
      } else {
        return thrust::reduce_by_key(policy, first, last, thrust::constant_iterator<Value>(1), out(a), second<Value>(a))
            .first;
      }
    };
    return end() - out(a);
  }

  /// The same. CUB's partition has one output, so it has no part in that case.
  [[nodiscard]] index_t run_cub(const arena& a) const {
    Key* const in = as<Key>(a.in);
    [[maybe_unused]] Value* const values = as<Value>(a.aux);
    int* const count = as<int>(a.storage);
    char* const storage = a.storage + 256;
    std::size_t bytes = a.storage_bytes - 256;
    const auto size = static_cast<int>(a.size);
    if constexpr (Kind == kind::copy_if) {
      check(cub::DeviceSelect::If(storage, bytes, in, out(a), count, size, has_parity<1>{}, a.stream));
    } else if constexpr (Kind == kind::stencil) {
      check(cub::DeviceSelect::Flagged(storage, bytes, in, values, out(a), count, size, a.stream));
    } else if constexpr (Kind == kind::remove_if) {
      check(cub::DeviceSelect::If(storage, bytes, in, count, size, has_parity<1>{}, a.stream));
    } else if constexpr (Kind == kind::unique) {
      check(cub::DeviceSelect::Unique(storage, bytes, in, out(a), count, size, a.stream));
    } else if constexpr (Kind == kind::unique_by_key) {
      check(
          cub::DeviceSelect::UniqueByKey(storage, bytes, in, values, out(a), second<Value>(a), count, size, a.stream));
    } else if constexpr (Kind == kind::reduce) {
      check(cub::DeviceReduce::ReduceByKey(storage, bytes, in, out(a), values, second<Value>(a), count,
                                           ::cuda::std::plus<>{}, size, a.stream));
    } else if constexpr (Kind == kind::encode) {
      check(cub::DeviceRunLengthEncode::Encode(storage, bytes, in, out(a), second<Value>(a), count, size, a.stream));
    }
    int found = 0;
    check(cudaMemcpyAsync(&found, count, sizeof found, cudaMemcpyDeviceToHost, a.stream));
    check(cudaStreamSynchronize(a.stream));
    return found;
  }
};

template <kind Kind, class Key, class Value = Key>
void add(const std::string& title, std::initializer_list<pattern> patterns) {
  using case_type = selection_case<Kind, Key, Value>;
  for (const pattern p : patterns) {
    const case_type c{p};
    const std::string name = "select/" + title + (p.inverted ? "/drop-1-in-" : "/keep-1-in-") + std::to_string(p.mean);
    const step fill = [=](const arena& a) { for_each_index(a, a.size, typename case_type::write_input{a, c}); };
    const step clear = [=](const arena& a) {
      const index_t kept = p.kept(a.size);
      const index_t others = Kind == kind::partition ? a.size - kept : (case_type::writes_values ? kept : 0);
      check(cudaMemsetAsync(a.out, 0xA5, kept * sizeof(Key), a.stream));
      check(cudaMemsetAsync(c.template second<Value>(a), 0xA5, others * sizeof(Value), a.stream));
    };
    constexpr int value_bytes = case_type::reads_aux ? std::max(sizeof(Key), sizeof(Value)) : sizeof(Key);
    workloads().push_back({name, value_bytes, c.moved_bytes(), fill, Kind == kind::remove_if ? fill : clear,
                           [=](const arena& a) { for_each_index(a, a.size, typename case_type::verify_item{a, c}); }, 1,
                           Kind == kind::remove_if});
    const auto add_peer = [&](const char* peer, auto run) {
      runners().push_back({name, peer, [=](const arena& a) {
                             if (run(a) != p.kept(a.size))
                               throw std::runtime_error(name + ": a wrong count from " + peer);
                           }});
    };
    add_peer("myscan", [=](const arena& a) { return c.run_thrust(myscan::par.on(a.stream), a); });
    add_peer("Thrust", [=](const arena& a) { return c.run_thrust(thrust::cuda::par.on(a.stream), a); });
    add_peer("Thrust with a pool", [=](const arena& a) {
      fixed_allocator pool{a.storage};
      return c.run_thrust(thrust::cuda::par_nosync(pool).on(a.stream), a);
    });
    if (Kind != kind::partition && Kind != kind::gather) add_peer("CUB", [=](const arena& a) { return c.run_cub(a); });
  }
}

template <class T>
void add_for(const std::string& type) {
  const std::initializer_list<pattern> shares{{1000}, {100}, {2}, {100, true}};
  add<kind::copy_if, T>("copy_if/" + type, shares);
  add<kind::remove_if, T>("remove_if/" + type, shares);
  add<kind::partition, T>("partition_copy/" + type, shares);
  add<kind::stencil, T, std::uint8_t>("stencil/" + type, {{100}, {2}});
  add<kind::unique, T>("unique/" + type, {{1000}, {8}, {1}});
  add<kind::unique_by_key, T>("unique_by_key/" + type, {{1000}, {8}, {1}});
  add<kind::encode, T, u32>("run-length/" + type, {{1000}, {8}, {1}});
}

bool register_all() {
  add_for<u32>("u32");
  add_for<u64>("u64");
  add<kind::copy_if, std::uint8_t>("copy_if/u8", {{100}, {2}});
  add<kind::copy_if, record<24>, u32>("copy_if/24-bytes", {{100}, {2}});
  add<kind::copy_if, record<64>, u32>("copy_if/64-bytes", {{100}, {2}});
  add<kind::copy_if, record<200>, u32>("copy_if/200-bytes", {{100}, {2}});
  const std::initializer_list<pattern> runs{{1000}, {8}, {2}, {1}};
  add<kind::gather, u32, float>("reduce_by_key/u32-gathered-f32", runs);
  add<kind::reduce, u32, u32>("reduce_by_key/u32-u32", runs);
  add<kind::reduce, u32, float>("reduce_by_key/u32-f32", runs);
  add<kind::reduce, u32, double>("reduce_by_key/u32-f64", runs);
  add<kind::reduce, u64, float>("reduce_by_key/u64-f32", runs);
  add<kind::reduce, u64, double>("reduce_by_key/u64-f64", runs);
  add<kind::reduce, u32, std::uint8_t>("reduce_by_key/u32-u8", runs);
  add<kind::reduce, std::uint8_t, float>("reduce_by_key/u8-f32", runs);
  add<kind::reduce, u32, __half>("reduce_by_key/u32-half", runs);
  add<kind::reduce, u32, lanes<float, 3>>("reduce_by_key/u32-12-bytes", runs);
  add<kind::reduce, u32, lanes<double, 16>>("reduce_by_key/u32-128-bytes", runs);
  add<kind::reduce, record<24>, float>("reduce_by_key/24-bytes-f32", runs);
  add<kind::reduce, record<64>, float>("reduce_by_key/64-bytes-f32", runs);
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
