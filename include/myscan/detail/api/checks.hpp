// The mistakes that a problem's types show. Each gets one message that names the fix, and nothing more is compiled.
#pragma once

#include <myscan/detail/backend/memory_space.hpp>
#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

template <class It>
inline constexpr bool is_input = !is_given<It> || !cstd::is_void_v<value_t<It>>;

/// Whether results can be assigned through `It`. A proxy that is not Thrust's gets the benefit of the doubt.
template <class It, class Acc>
constexpr bool is_output() {
  if constexpr (!is_valid<dereference_t, It>) {
    return !is_given<It> || (is_valid<jump_t, It> && is_valid<subscript_t, It>);
  } else if constexpr (cstd::is_const_v<referent_t<dereference_t<It>>>) {
    return cstd::is_assignable_v<referent_t<dereference_t<It>>&, Acc&>;
  } else {
    return !cstd::is_scalar_v<dereference_t<It>>;
  }
}

/// Whether `Op` is sure not to combine accumulators, nor to fold items into them.
template <class Op, class Acc, class Value>
constexpr bool cannot_combine() {
  return backend::rejects<Op, Acc&, Acc&>() && backend::rejects<Op, Acc&, Value&>() &&
         backend::rejects<Op, Value&, Acc&>();
}

template <class Mode, class In, class End, class Out, class Op, class Init, class Segments, class Totals,
          class Transform>
constexpr bool check_functions(
    type_is<problem<Mode, In, End, Out, Op, Init, Segments, Totals, Transform>> /*problem*/) {
  using item = value_t<In>;
  using key =
      cstd::conditional_t<is_instance_of<key_segments, Segments>, value_t<backend::iterator_in_t<Segments>>, none>;
  if constexpr (backend::rejects<Transform, const item&>() && backend::rejects<Transform, item&>()) {
    static_assert(refused<Transform>, "The transform must take one element of the input.");
  } else if constexpr (api::cannot_combine<Op, typename Mode::accumulator, typename Mode::value_type>()) {
    static_assert(!launch::is_host_device<Op>,
                  "The items' type lacks the operator that the scan needs, which by default is +. Define it, or pass a "
                  "function object: to myscan::scan, as myscan::op(f).");
    static_assert(launch::is_host_device<Op>, "The operator must take two values of the accumulator's type.");
  } else if constexpr (backend::rejects<typename backend::predicate_in<Segments>::type, key&, key&>()) {
    static_assert(refused<Segments>, "Keys need an operator==, or a predicate that takes two of them.");
  } else {
    return true;
  }
  return false;
}

template <class Problem>
constexpr bool check_for_gpu() {
  constexpr bool fits = sizeof(typename Problem::mode::accumulator) <= limits::largest_type;
  static_assert(fits,
                "myscan scans values of up to 4096 bytes on the GPU, because every thread keeps several in local "
                "memory. Scan the members as separate arrays, or with myscan::along.");
  return fits;
}

template <class Problem>
constexpr bool check_backend() {
  using spaces = backend::spaces_by_type<Problem>;
  if constexpr (spaces::host && spaces::device) {
    static_assert(refused<Problem>,
                  "myscan cannot scan between a host container and device memory. Copy the data to one side first.");
  } else if constexpr (spaces::device && !MYSCAN_HAS_KERNELS) {
    static_assert(refused<Problem>, "A scan of device data must be compiled by nvcc.");
  } else if constexpr (spaces::host && spaces::device_lambda) {
    static_assert(refused<Problem>,
                  "Host data is scanned on the host, which cannot call a __device__ lambda. Drop the annotation.");
  } else {
    return true;
  }
  return false;
}

/// Whether the types allow the GPU as the backend.
template <class Problem>
inline constexpr bool may_use_gpu = MYSCAN_HAS_KERNELS && !backend::spaces_by_type<Problem>::host;

template <class... Outputs>
constexpr bool check_not_null() {
  constexpr bool null = is_one_of<cstd::nullptr_t, Outputs...>;
  static_assert(!null,
                "An output cannot be nullptr. For results that you do not need, pass thrust::make_discard_iterator().");
  return !null;
}

template <class Count>
constexpr bool check_count() {
  constexpr bool writable = api::is_output<Count, index_t>();
  static_assert(writable, "myscan::count_to takes an iterator that can be written through, such as &count.");
  return writable;
}

/// `OnlyGpu` is for an API that has no host backend.
template <class Problem, bool OnlyGpu>
constexpr bool check_problem() {
  using acc = typename Problem::mode::accumulator;
  if constexpr (!is_input<decltype(Problem::first)>) {
    static_assert(refused<Problem>, "The input must be given by iterators, such as v.begin() and v.end().");
  } else if constexpr (!api::check_not_null<decltype(Problem::out)>()) {
    return false;
  } else if constexpr (!api::is_output<decltype(Problem::out), acc>()) {
    static_assert(refused<Problem>, "The output must be an iterator that can be written through, not a const one.");
  } else if constexpr (!api::is_output<decltype(Problem::totals), acc>()) {
    static_assert(refused<Problem>,
                  "myscan::total_to takes an iterator that can be written through, such as &total or totals.begin().");
  } else if constexpr (!api::check_count<typename count_in<decltype(Problem::segments)>::type>()) {
    return false;
  } else if constexpr (!is_input<backend::iterator_in_t<decltype(Problem::init)>>) {
    static_assert(refused<Problem>,
                  "myscan::init_from takes an iterator, and so does init_each. For a value, use myscan::init.");
  } else if constexpr (!is_input<backend::iterator_in_t<decltype(Problem::segments)>>) {
    static_assert(refused<Problem>, "Keys and flags must be given by an iterator, such as keys.begin().");
  } else if constexpr (!api::check_functions(type_is<Problem>{})) {
    return false;
  } else if constexpr (OnlyGpu) {
    if constexpr (backend::spaces_by_type<Problem>::plain_lambda) {
      static_assert(
          refused<Problem>,
          "A lambda on device data needs __host__ __device__ after its captures, and nvcc --extended-lambda.");
    } else {
      return api::check_for_gpu<Problem>();
    }
  } else if constexpr (!api::check_backend<Problem>()) {
    return false;
  } else if constexpr (may_use_gpu<Problem>) {
    return api::check_for_gpu<Problem>();
  } else {
    return true;
  }
  return false;
}

template <class Problem, bool OnlyGpu = false>
inline constexpr bool is_sound = api::check_problem<Problem, OnlyGpu>();

MYSCAN_END_HOST_LAYER
