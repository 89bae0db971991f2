// The programs' calls on CUB. As under Thrust, a selection ends with its count on the host.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "programs.cuh"

namespace bench {
namespace {

/// CUB's public calls compare items only with `==`.
struct cub_calls {
  arena a;

  template <class In, class Out, class Test>
  void copy_if(In in, Out out, Test test) const {
    counting([&](auto... first) { return cub::DeviceSelect::If(first..., in, out, count(), size(), test, a.stream); });
  }
  template <class In, class Stencil, class Out, class Test>
  void copy_if(In in, Stencil stencil, Out out, Test test) const {
    counting([&](auto... first) {
      return cub::DeviceSelect::FlaggedIf(first..., in, stencil, out, count(), size(), test, a.stream);
    });
  }
  template <class In, class Out, class Same>
  void unique(In in, Out out, Same /*same*/) const {
    if (!std::is_empty_v<Same>) throw not_offered{};
    counting([&](auto... first) { return cub::DeviceSelect::Unique(first..., in, out, count(), size(), a.stream); });
  }
  template <class Keys, class Values, class KeysOut, class Out, class Same, class Op>
  void reduce(Keys keys, Values values, KeysOut keys_out, Out out, Same /*same*/, Op op) const {
    if (!std::is_empty_v<Same>) throw not_offered{};
    counting([&](auto... first) {
      return cub::DeviceReduce::ReduceByKey(first..., keys, keys_out, values, out, count(), op, size(), a.stream);
    });
  }
  template <class Keys, class KeysOut>
  void encode(Keys keys, KeysOut keys_out, int* lengths) const {
    counting([&](auto... first) {
      return cub::DeviceRunLengthEncode::Encode(first..., keys, keys_out, lengths, count(), size(), a.stream);
    });
  }
  template <class In, class Out, class Op>
  void scan(In in, Out out, Op op) const {
    std::size_t bytes = a.storage_bytes;
    check(cub::DeviceScan::InclusiveScan(a.storage, bytes, in, out, op, static_cast<unsigned>(size()), a.stream));
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(a.size); }
  [[nodiscard]] int* count() const { return as<int>(a.storage); }

  template <class Call>
  void counting(Call call) const {
    check(call(a.storage + 256, a.storage_bytes - 256));
    int found = 0;
    check(cudaMemcpyAsync(&found, count(), sizeof found, cudaMemcpyDeviceToHost, a.stream));
    check(cudaStreamSynchronize(a.stream));
  }
};

const bool registered =
    register_program_peer("CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION),
                          [](const arena& a) { return cub_calls{a}; });

}  // namespace
}  // namespace bench
