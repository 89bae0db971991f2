// One way to call the three front ends that the guarantees name. With an operator that returns the accumulator's own
// type they share their kernels, so this costs little to compile.
#pragma once

#include <myscan/compat/cub.hpp>

#include "gpu.cuh"

namespace test {

enum class front_end { thrust, scan, device_scan };

inline constexpr front_end all_front_ends[] = {front_end::thrust, front_end::scan, front_end::device_scan};

/// Enqueues scans on a stream, one after another, and does not wait for them.
class scanner {
 public:
  explicit scanner(front_end way, cudaStream_t on = nullptr, index_t storage_bytes = index_t{16} << 20)
      : way(way), on(on), storage_(storage_bytes) {}

  front_end way;
  cudaStream_t on;

  template <class In, class Out, class Op>
  void inclusive(In first, index_t size, Out out, Op op) const {
    call([&](auto policy) { thrust::inclusive_scan(policy, first, first + size, out, op); },
         [&](auto policy) { myscan::scan(policy, first, first + size, out, myscan::op(op)); },
         [&](void* storage, std::size_t& bytes) {
           return myscan::DeviceScan::InclusiveScan(storage, bytes, first, out, op, size, on);
         });
  }

  template <class In, class Out, class T, class Op>
  void exclusive(In first, index_t size, Out out, T init, Op op) const {
    call([&](auto policy) { thrust::exclusive_scan(policy, first, first + size, out, init, op); },
         [&](auto policy) {
           myscan::scan(policy, first, first + size, out, myscan::exclusive, myscan::init(init), myscan::op(op));
         },
         [&](void* storage, std::size_t& bytes) {
           return myscan::DeviceScan::ExclusiveScan(storage, bytes, first, out, op, init, size, on);
         });
  }

  template <class Keys, class In, class Out, class Same, class Op>
  void inclusive_by_key(Keys keys, In first, index_t size, Out out, Same same, Op op) const {
    call([&](auto policy) { thrust::inclusive_scan_by_key(policy, keys, keys + size, first, out, same, op); },
         [&](auto policy) {
           myscan::scan(policy, first, first + size, out, myscan::by_keys(keys, same), myscan::op(op));
         },
         [&](void* storage, std::size_t& bytes) {
           return myscan::DeviceScan::InclusiveScanByKey(storage, bytes, keys, first, out, op, size, same, on);
         });
  }

  template <class Keys, class In, class Out, class T, class Same, class Op>
  void exclusive_by_key(Keys keys, In first, index_t size, Out out, T init, Same same, Op op) const {
    call([&](auto policy) { thrust::exclusive_scan_by_key(policy, keys, keys + size, first, out, init, same, op); },
         [&](auto policy) {
           myscan::scan(policy, first, first + size, out, myscan::exclusive, myscan::init(init),
                        myscan::by_keys(keys, same), myscan::op(op));
         },
         [&](void* storage, std::size_t& bytes) {
           return myscan::DeviceScan::ExclusiveScanByKey(storage, bytes, keys, first, out, op, init, size, same, on);
         });
  }

 private:
  template <class Thrust, class Scan, class TwoPhase>
  void call(Thrust through_thrust, Scan through_scan, TwoPhase two_phase) const {
    if (way == front_end::thrust) return through_thrust(myscan::par_nosync.on(on));
    if (way == front_end::scan) return through_scan(myscan::par_nosync.on(on));
    auto bytes = static_cast<std::size_t>(storage_.end() - storage_.begin());
    check(two_phase(storage_.begin(), bytes));
  }

  gpu_array<char> storage_;
};

/// Calls `body(scanner)` for each front end, on the default stream.
inline void for_each_front_end(const std::function<void(const scanner&)>& body) {
  scanner scans(front_end::thrust);
  for (const front_end way : all_front_ends) {
    CAPTURE(way);
    scans.way = way;
    body(scans);
  }
}

}  // namespace test
