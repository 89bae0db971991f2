// Selections and reductions by key, beside Thrust's and CUB's. Each call ends with its count on the host.
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include <myscan/myscan.hpp>

#include "selections.cuh"

namespace bench {
namespace {

using cub_classes =
    device_classes<cub::DeviceSelect, cub::DevicePartition, cub::DeviceReduce, cub::DeviceRunLengthEncode>;

index_t fetch_count(const arena& a) {
  int found = 0;
  check(cudaMemcpyAsync(&found, a.storage, sizeof found, cudaMemcpyDeviceToHost, a.stream));
  check(cudaStreamSynchronize(a.stream));
  return found;
}

template <kind Kind, class Key, class Value = Key>
void add(const std::string& title, std::initializer_list<pattern> patterns) {
  using case_type = selection_case<Kind, Key, Value>;
  for (const pattern p : patterns) {
    const case_type c{p};
    const std::string name = "select/" + title + p.name();
    add_workload(name, c);
    const auto add_peer = [&](const char* peer, auto run) {
      runners().push_back({name, peer, [=](const arena& a) {
                             if (run(a) != p.kept(a.size))
                               throw std::runtime_error(name + ": a wrong count from " + peer);
                           }});
    };
    add_peer("myscan", [=](const arena& a) { return c.run_thrust(myscan::par.on(a.stream), a); });
    if constexpr (case_type::parts && case_type::in_place) {
      add_peer("myscan with a pool", [=](const arena& a) {
        fixed_allocator pool{a.storage};
        return c.run_thrust(myscan::par(pool).on(a.stream), a);
      });
    }
    add_peer("Thrust", [=](const arena& a) { return c.run_thrust(thrust::cuda::par.on(a.stream), a); });
    add_peer("Thrust with a pool", [=](const arena& a) {
      fixed_allocator pool{a.storage};
      return c.run_thrust(thrust::cuda::par_nosync(pool).on(a.stream), a);
    });
    if constexpr (!case_type::parts && Kind != kind::gather) {
      add_peer("CUB", [=](const arena& a) {
        c.template run_cub<cub_classes>(a);
        return fetch_count(a);
      });
    }
  }
}

template <class T>
void add_for(const std::string& type) {
  const std::initializer_list<pattern> shares{{1000}, {100}, {2}, {100, true}};
  add<kind::copy_if, T>("copy_if/" + type, shares);
  add<kind::remove_if, T>("remove_if/" + type, shares);
  add<kind::partition, T>("partition_copy/" + type, shares);
  add<kind::unstable, T>("partition/" + type, {{100}, {2}});
  add<kind::stable, T>("stable_partition/" + type, {{100}, {2}});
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
