// Where a rank's scans run. Even the few summaries of other ranks are joined there, since the operator may work on
// one side only.
#pragma once

#include <vector>

#include <myscan/detail/front/run.hpp>
#include <myscan/detail/mpi/exchange.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::mpi {

/// Receives a total as bytes.
template <class T>
struct total_slot {
  mpi_detail::bytes_of<T>* place;

  MYSCAN_HOST_DEVICE total_slot operator+(index_t /*zero*/) const { return *this; }
  MYSCAN_HOST_DEVICE total_slot& operator*() { return *this; }
  MYSCAN_HOST_DEVICE total_slot& operator[](index_t /*zero*/) { return *this; }
  MYSCAN_HOST_DEVICE total_slot& operator=(const T& total) {
    memcpy(place->bytes, static_cast<const void*>(&total), sizeof(T));
    return *this;
  }
};

/// A scan of which only the total is kept.
template <class Value, class T, direction Way, class In, class Op, class Init, class Transform>
auto reduction(In first, In last, Op op, Init init, Transform transform, mpi_detail::bytes_of<T>* total) {
  return detail::make_problem<scan_mode<Value, T, scan_kind::inclusive, Way>>(
      first, last, thrust::discard_iterator<>{}, op, init, none{}, total_slot<T>{total}, transform);
}

template <class Policy>
struct host_side {
  template <class Problem>
  void run(Problem p) {
    sequential::run(p);
  }

  /// Runs the problem that `problem_for(place)` returns, and gives back what it wrote there.
  template <class T, class ProblemFor>
  T fetch(ProblemFor problem_for) {
    mpi_detail::bytes_of<T> total{};
    run(problem_for(&total));
    return total.get();
  }

  /// Calls `f` with a copy of `items` that this side can read.
  template <class T, class F>
  auto with_items(const T* items, std::size_t /*count*/, F f) {
    return f(items);
  }
};

#if MYSCAN_HAS_KERNELS
template <class Policy>
struct gpu_side {
  Policy& policy;

  template <class Problem>
  void run(const Problem& p) {
    detail::run_on_gpu("myscan::mpi::scan", policy, p, detail::length_of(p.first, p.last));
  }

  template <class T, class ProblemFor>
  T fetch(ProblemFor problem_for) {
    return with_memory<mpi_detail::bytes_of<T>>(1, [&](mpi_detail::bytes_of<T>* place) {
      run(problem_for(place));
      mpi_detail::bytes_of<T> total{};
      copy(&total, place, sizeof(T));
      return total.get();
    });
  }

  template <class T, class F>
  auto with_items(const T* items, std::size_t count, F f) {
    return with_memory<T>(count, [&](T* place) {
      copy(place, items, count * sizeof(T));
      return f(static_cast<const T*>(place));
    });
  }

 private:
  template <class T, class F>
  auto with_memory(std::size_t count, F f) {
    gpu::status result;
    const gpu::scratch_size size{0, count * sizeof(T)};
    const policy_scratch<Policy> memory(policy, size, result);
    result.throw_on_error();
    return f(reinterpret_cast<T*>(memory.get().memory));
  }

  void copy(void* to, const void* from, std::size_t bytes) {
    gpu::status result;
    result.check("copy a summary", cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, detail::stream_of(policy)));
    detail::synchronize(policy, result);
    result.throw_on_error();
  }
};
#else
template <class Policy>
struct gpu_side;
#endif

}  // namespace detail::mpi
MYSCAN_END_NAMESPACE
