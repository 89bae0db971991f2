// Where a problem's data lives: what the iterators' types prove, and what their addresses show at run time.
#pragma once

#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/tuple.h>

#include <deque>
#include <string>
#include <vector>

#include <myscan/detail/launch/adaptors.hpp>
#include <myscan/detail/model/functions.hpp>

#if MYSCAN_CUDA_SYSTEM
#  include <cuda_runtime_api.h>
#endif

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class It, class... Containers>
inline constexpr bool iterates_over =
    ((std::is_same_v<It, typename Containers::iterator> || std::is_same_v<It, typename Containers::const_iterator>) ||
     ...);

template <class It>
constexpr bool is_host_container_iterator() {
  if constexpr (is_valid<category_t, It>) {
    using value = value_t<It>;
    if constexpr (std::is_object_v<value> && std::is_copy_constructible_v<value>) {
      return iterates_over<It, std::vector<value>, std::deque<value>, thrust::host_vector<value>, std::string>;
    }
  }
  return false;
}

/// Proof of host data. Thrust's host tag is none: raw pointers to device memory carry it too.
template <class It>
struct proves_host : std::bool_constant<cannot_jump<It>::value || is_host_container_iterator<It>()> {};

template <class It>
using system_t = typename thrust::iterator_system<It>::type;

template <class It, class = void>
struct proves_device : std::false_type {};
#if MYSCAN_CUDA_SYSTEM
template <class It>
struct proves_device<It, std::void_t<category_t<It>, system_t<It>>>
    : std::is_same<system_t<It>, thrust::device_system_tag> {};
#endif

template <class It>
using is_device_iterator = proves_device<It>;

/// Whether the host can use the iterator when its addresses are the host's: it calls no function of the user's.
template <class It>
constexpr bool is_transparent();

template <class Tuple, std::size_t... I>
constexpr bool all_transparent(std::index_sequence<I...> /*members*/) {
  return (is_transparent<std::decay_t<decltype(thrust::get<I>(std::declval<Tuple>()))>>() && ...);
}

template <class It>
using zip_members = std::make_index_sequence<thrust::tuple_size<zipped_t<It>>::value>;

template <class It>
constexpr bool is_transparent() {
  if constexpr (is_reverse_iterator<It>) {
    return is_transparent<base_t<It>>();
  } else if constexpr (is_valid<zipped_t, It>) {
    return all_transparent<zipped_t<It>>(zip_members<It>{});
  } else if constexpr (!is_given<It> || is_instance_of<thrust::counting_iterator, It> ||
                       is_instance_of<thrust::constant_iterator, It> || is_instance_of<thrust::discard_iterator, It>) {
    return true;
  } else {
    return thrust::is_contiguous_iterator_v<It> && !proves_device<It>::value;
  }
}

// The iterator and the function, if any, in each optional part of a problem.

template <class Part>
none iterator_in(const Part& /*part*/) {
  return {};
}
template <class It>
It iterator_in(const init_iterator<It>& init) {
  return init.source;
}
template <class Keys, class Predicate>
Keys iterator_in(const key_segments<Keys, Predicate>& segments) {
  return segments.keys;
}
template <class Offsets>
Offsets iterator_in(const offset_segments<Offsets>& segments) {
  return segments.offsets;
}

template <class Segments>
struct predicate_in : type_is<none> {};
template <class Keys, class Predicate>
struct predicate_in<key_segments<Keys, Predicate>> : type_is<Predicate> {};

/// What the types of a problem say about where it can run.
template <class Problem>
struct placement;

template <class Mode, class In, class Out, class Op, class Init, class Segments, class Totals, class Transform>
struct placement<problem<Mode, In, Out, Op, Init, Segments, Totals, Transform>> {
  using init_source = decltype(detail::iterator_in(std::declval<Init>()));
  using segment_source = decltype(detail::iterator_in(std::declval<Segments>()));
  using predicate = typename predicate_in<Segments>::type;

  template <template <class> class Test>
  static constexpr bool any_iterator =
      holds_within<Test, In> || holds_within<Test, Out> || holds_within<Test, init_source> ||
      holds_within<Test, segment_source> || holds_within<Test, Totals>;

  static constexpr bool on_host = any_iterator<proves_host>;
  static constexpr bool on_device = any_iterator<is_device_iterator>;
  static constexpr bool has_device_lambda = any_iterator<is_device_lambda> || holds_within<is_device_lambda, Op> ||
                                            holds_within<is_device_lambda, predicate> ||
                                            holds_within<is_device_lambda, Transform>;

  /// No trait tells a `__device__` function object from one that the host can call, so only known ones are tried.
  static constexpr bool runs_anywhere = is_standard_function<Op> && is_standard_function<predicate> &&
                                        is_standard_function<Transform> && is_transparent<In>() &&
                                        is_transparent<Out>() && is_transparent<init_source>() &&
                                        is_transparent<segment_source>() && is_transparent<Totals>();
};

#if MYSCAN_CUDA_SYSTEM

#  if !MYSCAN_HAS_KERNELS
// Null in a program that does not link the CUDA runtime, which then has no device memory either.
static cudaError_t query_pointer(cudaPointerAttributes*, const void*)
    __attribute__((weakref("cudaPointerGetAttributes")));
#  endif

/// The kinds of memory that a problem's iterators start in.
class memory_survey {
 public:
  bool pageable = false;
  bool device = false;
  bool shared = false;  // pinned or managed, which suit both sides
  bool gpu_present = true;

  template <class Problem>
  static memory_survey of(const Problem& p, index_t size) {
    memory_survey survey;
    // An empty range may start at any address.
    if (size > 0) {
      survey.visit(p.first);
      survey.visit(p.out);
    }
    const bool has_segment = size > 0 || detail::count_segments(p.segments, 0) > 0;
    if (size > 0 || is_instance_of<offset_segments, decltype(p.segments)>) {
      survey.visit(detail::iterator_in(p.segments));
    }
    if (size > 0 || (has_segment && is_given<decltype(p.totals)>)) {
      survey.visit(detail::iterator_in(p.init));
      survey.visit(p.totals);
    }
    return survey;
  }

 private:
  template <class It>
  void visit([[maybe_unused]] const It& it) {
    if constexpr (!is_given<It> || proves_host<It>::value) {
      return;
    } else if constexpr (proves_device<It>::value) {
      device = true;
    } else if constexpr (std::is_pointer_v<It>) {
      locate(const_cast<const std::remove_cv_t<std::remove_pointer_t<It>>*>(it));
    } else if constexpr (thrust::is_contiguous_iterator_v<It>) {
      visit(thrust::raw_pointer_cast(&*it));
    } else if constexpr (is_reverse_iterator<It> && is_random_access<It>) {
      visit(it.base() - 1);
    } else if constexpr (is_valid<zipped_t, It>) {
      visit_members(it.get_iterator_tuple(), zip_members<It>{});
    } else if constexpr (is_instance_of<thrust::transform_iterator, It> ||
                         is_instance_of<thrust::transform_output_iterator, It>) {
      visit(it.base());
    }
  }

  template <class Tuple, std::size_t... I>
  void visit_members(const Tuple& iterators, std::index_sequence<I...> /*members*/) {
    (visit(thrust::get<I>(iterators)), ...);
  }

  void locate(const void* address) {
    cudaPointerAttributes attributes{};
#  if MYSCAN_HAS_KERNELS
    const cudaError_t error = cudaPointerGetAttributes(&attributes, address);
#  else
    const cudaError_t error = query_pointer != nullptr ? query_pointer(&attributes, address) : cudaErrorNoDevice;
#  endif
    if (error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary) {
      gpu_present = false;
      pageable = true;
    } else if (error == cudaSuccess) {  // any other error comes up again, and is reported, at the launch
      pageable |= attributes.type == cudaMemoryTypeUnregistered;
      device |= attributes.type == cudaMemoryTypeDevice;
      shared |= attributes.type == cudaMemoryTypeHost || attributes.type == cudaMemoryTypeManaged;
    }
  }
};

#endif  // MYSCAN_CUDA_SYSTEM

}  // namespace detail
MYSCAN_END_NAMESPACE
