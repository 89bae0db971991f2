// The cases of selections, partitions and reductions by key, and the calls of Thrust and CUB that do them.
#pragma once

#include <thrust/iterator/constant_iterator.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/unique.h>

#include "values.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

using u32 = std::uint32_t;
using u64 = std::uint64_t;

enum class kind {
  copy_if,
  stencil,
  tested_stencil,
  remove_if,
  partition,
  unstable,
  stable,
  two_way,
  flagged_two_way,
  three_way,
  unique,
  unique_by_key,
  reduce,
  gather,
  encode
};

/// CUB's classes, or their stand-ins.
template <class Select, class Partition, class Reduce, class RunLengthEncode>
struct device_classes {
  using select = Select;
  using partition = Partition;
  using reduce = Reduce;
  using run_length = RunLengthEncode;
};

/// The same items are kept in every kind: one of each run of random length, or for more than half, all the others.
struct pattern {
  index_t mean;
  bool inverted = false;

  [[nodiscard]] std::string name() const { return (inverted ? "/drop-1-in-" : "/keep-1-in-") + std::to_string(mean); }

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

struct has_second_bit {
  template <class T>
  __host__ __device__ bool operator()(T x) const {
    return (x & 2) != 0;
  }
};

/// Items or keys are in `in`, and values or a stencil in `aux`. A second output is there too, or else follows the
/// first.
template <kind Kind, class Key, class Value>
struct selection_case {
  static constexpr bool tests = Kind < kind::unique;
  static constexpr bool parts = Kind >= kind::partition && tests;
  static constexpr bool flagged =
      Kind == kind::stencil || Kind == kind::tested_stencil || Kind == kind::flagged_two_way;
  static constexpr bool in_place = Kind == kind::remove_if || Kind == kind::unstable || Kind == kind::stable;
  static constexpr bool reads_aux = flagged || (Kind > kind::unique && Kind != kind::encode);
  static constexpr bool writes_values = Kind > kind::unique;
  pattern p;

  [[nodiscard]] double moved_bytes() const {
    const double share = p.inverted ? 1 - 1.0 / static_cast<double>(p.mean) : 1.0 / static_cast<double>(p.mean);
    const double written = sizeof(Key) + (writes_values ? sizeof(Value) : 0);
    return sizeof(Key) + (reads_aux ? sizeof(Value) : 0) + written * (parts ? 1 : share);
  }

  [[nodiscard]] __device__ Key item(index_t i) const {
    const u64 bits = Kind == kind::three_way ? noise(i) << 1 | p.place_of(i) % 2 : noise(i);
    return static_cast<Key>(tests ? bits << 1 | (p.keeps(i) ? 1 : 0) : segment_at(i, p.mean));
  }
  [[nodiscard]] __device__ Value value(index_t i) const {
    if constexpr (flagged || Kind == kind::encode) {
      return Kind == kind::encode || p.keeps(i) ? 1 : 0;
    } else {
      return random_item<Value>(i);
    }
  }
  [[nodiscard]] __host__ __device__ Key* out(const arena& a) const { return as<Key>(in_place ? a.in : a.out); }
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
      } else if (Kind == kind::three_way) {
        right = (place % 2 == 1 ? c.template second<Key>(a) : c.out(a) + c.p.kept(a.size))[place / 2] == c.item(i);
      } else if (parts) {
        right = c.out(a)[Kind == kind::stable ? c.p.kept(a.size) + place : a.size - 1 - place] == c.item(i);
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
      } else if constexpr (Kind == kind::unstable) {
        return thrust::partition(policy, first, last, has_parity<1>{});
      } else if constexpr (Kind == kind::stable) {
        return thrust::stable_partition(policy, first, last, has_parity<1>{});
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

  /// Leaves the count at the start of the storage.
  template <class Classes>
  void run_cub(const arena& a) const {
    Key* const in = as<Key>(a.in);
    [[maybe_unused]] Value* const values = as<Value>(a.aux);
    int* const count = as<int>(a.storage);
    char* const storage = a.storage + 256;
    std::size_t bytes = a.storage_bytes - 256;
    const auto size = static_cast<int>(a.size);
    if constexpr (Kind == kind::copy_if) {
      check(Classes::select::If(storage, bytes, in, out(a), count, size, has_parity<1>{}, a.stream));
    } else if constexpr (Kind == kind::stencil) {
      check(Classes::select::Flagged(storage, bytes, in, values, out(a), count, size, a.stream));
    } else if constexpr (Kind == kind::tested_stencil) {
      check(Classes::select::FlaggedIf(storage, bytes, in, values, out(a), count, size, has_parity<1>{}, a.stream));
    } else if constexpr (Kind == kind::two_way) {
      check(Classes::partition::If(storage, bytes, in, out(a), count, size, has_parity<1>{}, a.stream));
    } else if constexpr (Kind == kind::flagged_two_way) {
      check(Classes::partition::Flagged(storage, bytes, in, values, out(a), count, size, a.stream));
    } else if constexpr (Kind == kind::three_way) {
      check(Classes::partition::If(storage, bytes, in, out(a), second<Key>(a), out(a) + p.kept(a.size), count, size,
                                   has_parity<1>{}, has_second_bit{}, a.stream));
    } else if constexpr (Kind == kind::remove_if) {
      check(Classes::select::If(storage, bytes, in, count, size, has_parity<1>{}, a.stream));
    } else if constexpr (Kind == kind::unique) {
      check(Classes::select::Unique(storage, bytes, in, out(a), count, size, a.stream));
    } else if constexpr (Kind == kind::unique_by_key) {
      check(Classes::select::UniqueByKey(storage, bytes, in, values, out(a), second<Value>(a), count, size, a.stream));
    } else if constexpr (Kind == kind::reduce) {
      check(Classes::reduce::ReduceByKey(storage, bytes, in, out(a), values, second<Value>(a), count,
                                         ::cuda::std::plus<>{}, size, a.stream));
    } else if constexpr (Kind == kind::encode) {
      check(Classes::run_length::Encode(storage, bytes, in, out(a), second<Value>(a), count, size, a.stream));
    }
  }
};

/// Registers the data and the checks of a case.
template <kind Kind, class Key, class Value>
void add_workload(const std::string& name, selection_case<Kind, Key, Value> c) {
  using case_type = decltype(c);
  const step fill = [=](const arena& a) { for_each_index(a, a.size, typename case_type::write_input{a, c}); };
  const step clear = [=](const arena& a) {
    const index_t kept = c.p.kept(a.size);
    const index_t others = case_type::parts ? a.size - kept : (case_type::writes_values ? kept : 0);
    check(cudaMemsetAsync(a.out, 0xA5, (case_type::parts ? a.size : kept) * sizeof(Key), a.stream));
    if (case_type::parts && case_type::reads_aux) return;
    check(cudaMemsetAsync(c.template second<Value>(a), 0xA5, others * sizeof(Value), a.stream));
  };
  constexpr int value_bytes = case_type::reads_aux ? std::max(sizeof(Key), sizeof(Value)) : sizeof(Key);
  workloads().push_back({name, value_bytes, c.moved_bytes(), fill, case_type::in_place ? fill : clear,
                         [=](const arena& a) { for_each_index(a, a.size, typename case_type::verify_item{a, c}); }, 1,
                         case_type::in_place});
}

}  // namespace
}  // namespace bench
