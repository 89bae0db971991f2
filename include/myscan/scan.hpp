// One scan with options: totals, direction, segments and axes.
#pragma once

#include <stdexcept>

#include <myscan/detail/front/accumulator.hpp>
#include <myscan/execution_policy.hpp>
#include <myscan/options.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// The policy as its most derived type, which is where Thrust's hooks are attached. Hooks take it as mutable.
MYSCAN_ANY_SPACE
template <class Derived>
MYSCAN_HOST_DEVICE Derived& derived_policy(const thrust::execution_policy<Derived>& policy) {
  static_assert(!MYSCAN_CUDA_SYSTEM || std::is_convertible_v<Derived, thrust::device_system_tag>,
                "myscan takes a CUDA execution policy such as myscan::par, for host data too.");
  return static_cast<Derived&>(const_cast<thrust::execution_policy<Derived>&>(policy));
}

MYSCAN_HOST_DEVICE inline void require([[maybe_unused]] bool holds, [[maybe_unused]] const char* message) {
#ifdef __CUDA_ARCH__
  if (!holds) __trap();
#else
  if (!holds) throw std::invalid_argument(message);
#endif
}

/// Rejects what can be known to be wrong without reading any data.
MYSCAN_ANY_SPACE
template <class In, class Segments>
MYSCAN_HOST_DEVICE void check_segments([[maybe_unused]] In first, [[maybe_unused]] In last,
                                       [[maybe_unused]] const Segments& segments) {
  if constexpr (is_instance_of<offset_segments, Segments>) {
    require(segments.count >= (first == last ? 0 : 1), "myscan::by_offsets: m segments need m + 1 offsets");
  } else if constexpr (std::is_same_v<Segments, row_segments>) {
    detail::check_segments(first, last, column_segments{segments.length, 1});
  } else if constexpr (std::is_same_v<Segments, column_segments>) {
    require(segments.divides(detail::length_of(first, last)),
            "myscan::along: length times stride must be positive and divide the number of items");
  }
}

MYSCAN_ANY_SPACE
template <class Acc, class... Options>
MYSCAN_HOST_DEVICE auto init_in([[maybe_unused]] const Options&... options) {
  using given = scan_options<Options...>;
  if constexpr (given::kind == scan_kind::exclusive && !is_given<typename given::init>) {
    static_assert(std::is_default_constructible_v<Acc>,
                  "An exclusive scan of a type with no default constructor needs myscan::init or myscan::init_from.");
    return init_value<Acc>{Acc{}};
  } else {
    return detail::find_option<role::init>(none{}, options...);
  }
}

MYSCAN_ANY_SPACE
template <class In, class Out, class... Options>
MYSCAN_HOST_DEVICE auto problem_from_options(In first, In last, Out out, const Options&... options) {
  using given = scan_options<Options...>;
  using acc = typename scan_accumulator<In, Out, given>::type;
  static_assert(!is_given<typename given::totals> || !is_instance_of<key_segments, typename given::segments>,
                "myscan::total_to cannot be combined with by_keys or by_flags, whose number of segments is not known "
                "beforehand. Use by_offsets, or thrust::reduce_by_key.");
  static_assert(given::way == direction::forward || !std::is_void_v<value_t<Out>> || is_random_access<Out>,
                "myscan::reverse writes from the end, so the output cannot be an inserter.");

  const auto segments = detail::find_option<role::segments>(none{}, options...);
  detail::check_segments(first, last, segments);
  return detail::make_problem<scan_mode<value_t<In>, acc, given::kind, given::way>>(
      first, last, out, detail::find_option<role::op>(::cuda::std::plus<>{}, options...),
      detail::init_in<acc>(options...), segments, detail::find_option<role::totals>(none{}, options...));
}

}  // namespace detail

/// Scans [first, last) into `out`, and returns the end of the output. With no options, an inclusive sum.
///
/// `policy` is any CUDA policy, and the data may be the device's or the host's. `out` may equal `first`, the keys or
/// the flags; no other overlap is allowed. The same input gives the same bits on every run.
///
/// A sum of numbers accumulates in the common type of input, init and output, with `float` for the 16-bit floats.
/// Throws `std::invalid_argument`, before writing anything, if the segments do not fit the input.
MYSCAN_ANY_SPACE
template <class Derived, class In, class Out, class... Options>
MYSCAN_HOST_DEVICE Out scan(const thrust::execution_policy<Derived>& policy, In first, In last, Out out,
                            Options... options) {
  return detail::run("myscan::scan", detail::derived_policy(policy),
                     detail::problem_from_options(first, last, out, options...));
}

MYSCAN_END_NAMESPACE
