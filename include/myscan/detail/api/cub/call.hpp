// What the stand-ins for CUB's selections and reductions share. A call whose types our kernels cannot take goes on to
// CUB.
#pragma once

#include <myscan/detail/api/cub/storage.hpp>
#include <myscan/detail/iterators/cccl.hpp>

#ifdef MYSCAN_REROUTE_CUB
#  define MYSCAN_UPSTREAM(name) Upstream##name
#else
#  define MYSCAN_UPSTREAM(name) name
#endif

// CUB's own headers would slow every file down, and few calls need them.
CUB_NAMESPACE_BEGIN
struct MYSCAN_UPSTREAM(DeviceSelect);
struct MYSCAN_UPSTREAM(DevicePartition);
struct MYSCAN_UPSTREAM(DeviceRunLengthEncode);
struct DeviceReduce;
struct DeviceSegmentedReduce;
CUB_NAMESPACE_END

MYSCAN_BEGIN_HOST_LAYER(api)
namespace upstream {
using DeviceSelect = CUB_NS_QUALIFIER::MYSCAN_UPSTREAM(DeviceSelect);
using DevicePartition = CUB_NS_QUALIFIER::MYSCAN_UPSTREAM(DevicePartition);
using DeviceRunLengthEncode = CUB_NS_QUALIFIER::MYSCAN_UPSTREAM(DeviceRunLengthEncode);
using DeviceReduce = CUB_NS_QUALIFIER::DeviceReduce;
using DeviceSegmentedReduce = CUB_NS_QUALIFIER::DeviceSegmentedReduce;
}  // namespace upstream
#undef MYSCAN_UPSTREAM

/// The value type of an output, or the `Fallback` if it states none.
template <class Out, class Fallback>
using written_t =
    cstd::conditional_t<is_one_of<value_t<Out>, void, value_t<thrust::discard_iterator<>>>, Fallback, value_t<Out>>;

/// Enables a single call. The second argument of a call in two phases is an integer.
template <class Environment, class Second, bool Fits = true>
using if_single_call = if_environment<Environment, !cstd::is_integral_v<Second> && Fits>;

template <class T>
using size_of_t = decltype(sizeof(T));

/// A call's name for profilers, its environment, and the same call of CUB's `Class`.
template <class Class, class Environment, class CallCub>
struct cub_call {
  const char* name;
  const Environment& environment;
  CallCub call_cub;

  template <class Work>
  [[nodiscard]] cudaError_t execute(const Work& work) const {
    return api::execute_in(name, environment, work);
  }

  [[nodiscard]] cudaError_t pass_on() const {
    if constexpr (!is_valid<size_of_t, Class>) {
      static_assert(refused<Class>, "myscan leaves calls with these types to CUB. Include <cub/cub.cuh> too.");
      return cudaErrorNotSupported;
    } else if constexpr (cstd::is_same_v<Environment, given_storage>) {
      return call_cub(type_is<Class>{}, environment.stream, environment.memory, environment.bytes);
    } else {
      return call_cub(type_is<Class>{}, environment);
    }
  }
};

template <class Class, class Environment, class CallCub>
cub_call<Class, Environment, CallCub> make_call(const char* name, const Environment& environment, CallCub call_cub) {
  return {name, environment, call_cub};
}

MYSCAN_END_HOST_LAYER

/// The `cub_call` of an overload with the parameter `env`, and these before it.
#define MYSCAN_CUB_CALL(Class, member, ...)                                                    \
  detail::api::make_call<detail::api::upstream::Class>(                                        \
      "myscan::" #Class "::" #member, env, [&](auto cub, const auto& last, auto&... storage) { \
        return decltype(cub)::type::member(storage..., __VA_ARGS__, last);                     \
      })
