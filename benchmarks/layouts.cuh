// Where a case has its data. Each says how to write item i of its input, what the scan then sees, and what it gave.
#pragma once

#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>
#include <cuda/functional>

#if CCCL_VERSION >= 3001000
#  include <cuda/iterator>
namespace tabulating = ::cuda;
#else
#  include <thrust/iterator/tabulate_output_iterator.h>
namespace tabulating = ::thrust;
#endif

#include "data.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

using plus = ::cuda::std::plus<>;
using times = ::cuda::std::multiplies<>;
using maximum = ::cuda::maximum<>;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// An array in, an array out.
template <class In, class Op = plus, class Out = In>
struct arrays {
  using result = Out;
  using op = Op;
  static constexpr bool keyed = false;
  static constexpr bool widens = !std::is_same_v<In, Out>;  // then an init sets the accumulator of an inclusive scan
  static constexpr int widest = sizeof(Out);
  static constexpr double moved_bytes = sizeof(In) + sizeof(Out);

  int in_shift = 0;
  int out_shift = 0;
  bool in_place = false;

  __host__ __device__ In* in(const arena& a) const { return as<In>(in_place ? a.out : a.in) + in_shift; }
  __host__ __device__ Out* out(const arena& a) const { return as<Out>(a.out) + out_shift; }
  __device__ In item(index_t i) const {
    if constexpr (widens) return static_cast<In>(noise(i) & (sizeof(In) == 1 ? 1 : 0xFFFFFF));
    return random_item<In>(i);
  }
  __device__ void write(const arena& a, index_t i) const { in(a)[i] = item(i); }
  __device__ bool is_head(index_t i) const { return i == 0; }
  __device__ Out found(const arena& a, index_t i) const { return out(a)[i]; }
};

struct halve {
  template <class T>
  __host__ __device__ T operator()(T x) const {
    return x / 2;
  }
};

/// Costly, and with branches that no load can be moved across.
struct wave {
  template <class T>
  __host__ __device__ T operator()(T x) const {
    const auto angle = static_cast<float>(x % 1024);
    return static_cast<T>(static_cast<u32>(4096 + 1024 * sinf(angle) * logf(angle + 1) / 8));
  }
};

template <class T, class F>
struct transformed : arrays<T> {
  auto in(const arena& a) const { return thrust::make_transform_iterator(as<T>(a.in), F{}); }
  __device__ T item(index_t i) const { return F{}(arrays<T>::item(i)); }
};

template <class T>
struct transformed_output : arrays<T> {
  /// Undoes itself.
  struct flip {
    __host__ __device__ T operator()(T x) const { return x ^ x >> 4 * sizeof(T); }
  };

  auto out(const arena& a) const { return thrust::make_transform_output_iterator(as<T>(a.out), flip{}); }
  __device__ T found(const arena& a, index_t i) const { return flip{}(as<T>(a.out)[i]); }
};

template <class T>
struct reversed : arrays<T> {
  __host__ __device__ auto in(const arena& a) const { return thrust::reverse_iterator<T*>(as<T>(a.in) + a.size); }
  __host__ __device__ auto out(const arena& a) const { return thrust::reverse_iterator<T*>(as<T>(a.out) + a.size); }
  __device__ void write(const arena& a, index_t i) const { in(a)[i] = this->item(i); }
  __device__ T found(const arena& a, index_t i) const { return out(a)[i]; }
};

/// One word of each record.
template <int Words>
struct field : arrays<u32> {
  static constexpr int widest = Words * sizeof(u32);
  static constexpr double moved_bytes = widest + sizeof(u32);
  struct record {
    u32 word[Words];
  };
  struct first_word {
    __host__ __device__ u32 operator()(const record& r) const { return r.word[0]; }
  };

  auto in(const arena& a) const { return thrust::make_transform_iterator(as<record>(a.in), first_word{}); }
  __device__ void write(const arena& a, index_t i) const { as<record>(a.in)[i] = {{item(i)}}; }
};

/// Writes a share of a table whose entries are a function of their index, with 16 low bits of zero.
__device__ inline void write_table(const arena& a, index_t i, u32 entries) {
  for (index_t k = i; k < entries; k += a.size) as<u32>(a.aux)[k] = random_item<u32>(k) << 16;
}

/// The input holds indices into a table.
struct gathered : arrays<u32> {
  u32 entries;

  auto in(const arena& a) const { return thrust::make_permutation_iterator(as<u32>(a.aux), as<u32>(a.in)); }
  __device__ u32 item(index_t i) const { return random_item<u32>(arrays::item(i) % entries) << 16; }
  __device__ void write(const arena& a, index_t i) const {
    as<u32>(a.in)[i] = arrays::item(i) % entries;
    write_table(a, i, entries);
  }
};

/// Through a permutation that leaves the order as it is.
struct scattered : arrays<u32> {
  static constexpr double moved_bytes = 3 * sizeof(u32);

  auto out(const arena& a) const { return thrust::make_permutation_iterator(as<u32>(a.out), as<u32>(a.aux)); }
  __device__ void write(const arena& a, index_t i) const {
    arrays::write(a, i);
    as<u32>(a.aux)[i] = static_cast<u32>(i);
  }
};

/// Each result goes through a table, in a way that undoes itself.
struct looked_up : arrays<u32> {
  static constexpr u32 entries = 1024;
  struct mask {
    const u32* table;
    __host__ __device__ u32 operator()(u32 x) const { return x ^ table[x % entries]; }
  };

  auto out(const arena& a) const {
    return thrust::make_transform_output_iterator(as<u32>(a.out), mask{as<u32>(a.aux)});
  }
  __device__ void write(const arena& a, index_t i) const {
    arrays::write(a, i);
    write_table(a, i, entries);
  }
  __device__ u32 found(const arena& a, index_t i) const { return mask{as<u32>(a.aux)}(as<u32>(a.out)[i]); }
};

/// Each result is added to an item of another array.
struct biased : arrays<u32> {
  static constexpr double moved_bytes = 3 * sizeof(u32);
  struct add_bias {
    const u32* bias;
    u32* out;
    __host__ __device__ void operator()(index_t i, u32 x) const { out[i] = x + bias[i]; }
  };

  auto out(const arena& a) const {
    return tabulating::make_tabulate_output_iterator(add_bias{as<u32>(a.aux), as<u32>(a.out)});
  }
  __device__ void write(const arena& a, index_t i) const {
    arrays::write(a, i);
    as<u32>(a.aux)[i] = random_item<u32>(~i);
  }
  __device__ u32 found(const arena& a, index_t i) const { return as<u32>(a.out)[i] - random_item<u32>(~i); }
};

using pair = thrust::tuple<u32, u32>;

struct add_pairs {
  __host__ __device__ pair operator()(const pair& a, const pair& b) const {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

struct zipped : arrays<pair, add_pairs> {
  __host__ __device__ static auto zip(char* memory, index_t size) {
    return thrust::make_zip_iterator(thrust::make_tuple(as<u32>(memory), as<u32>(memory) + size));
  }
  __host__ __device__ auto in(const arena& a) const { return zip(a.in, a.size); }
  __host__ __device__ auto out(const arena& a) const { return zip(a.out, a.size); }
  __device__ pair item(index_t i) const { return {random_item<u32>(i), random_item<u32>(~i)}; }
  __device__ void write(const arena& a, index_t i) const { in(a)[i] = item(i); }
  __device__ pair found(const arena& a, index_t i) const { return out(a)[i]; }
};

/// Neighbours differ in the last word, so a comparison reads them all.
template <class Word, int Words>
struct wide_key {
  Word words[Words];

  wide_key() = default;
  __device__ explicit wide_key(index_t number) {
    for (int i = 0; i < Words; ++i) words[i] = static_cast<Word>(i + 1 < Words ? number / 4 : number % 4);
  }
  __host__ __device__ bool operator==(const wide_key& other) const {
    for (int i = 0; i < Words; ++i) {
      if (words[i] != other.words[i]) return false;
    }
    return true;
  }
};

template <class Key, class Value>
struct keyed_arrays : arrays<Value> {
  static constexpr bool keyed = true;
  static constexpr int widest = sizeof(Key) > 2 * sizeof(Value) ? sizeof(Key) : sizeof(Value);
  static constexpr double moved_bytes = sizeof(Key) + 2 * sizeof(Value);
  index_t mean_run;

  __host__ __device__ Key* keys(const arena& a) const { return as<Key>(a.aux); }
  __device__ void write(const arena& a, index_t i) const {
    arrays<Value>::write(a, i);
    keys(a)[i] = static_cast<Key>(segment_at(i, mean_run));
  }
  __device__ bool is_head(index_t i) const { return starts_segment(i, mean_run); }
};

struct zipped_keys : keyed_arrays<u64, u32> {
  __host__ __device__ auto keys(const arena& a) const { return zipped::zip(a.aux, a.size); }
  __device__ void write(const arena& a, index_t i) const {
    arrays::write(a, i);
    const auto number = static_cast<u32>(segment_at(i, mean_run));
    keys(a)[i] = pair{number / 4, number % 4};
  }
};

}  // namespace
}  // namespace bench
