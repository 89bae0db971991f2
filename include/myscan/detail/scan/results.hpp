// The types in which a job's results wait in shared memory.
#pragma once

#include <myscan/detail/device/primitives/user_code.hpp>
#include <myscan/detail/iterators/views.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Acc>
using wrapped_result_t = decltype(cstd::declval<const Acc&>().result());

/// Only the result of an accumulator that holds more, such as a recurrence's step. It takes the room of an `Item`.
template <class Acc, class Item>
struct alignas(detail::larger<int>(sizeof(Item) & -sizeof(Item), alignof(wrapped_result_t<Acc>))) bare_result {
  wrapped_result_t<Acc> number;

  MYSCAN_DEVICE explicit bare_result(const Acc& sum) : number(sum.result()) {}
  MYSCAN_HOST_DEVICE wrapped_result_t<Acc> result() const { return number; }
};

/// Whether a job's results can wait as `bare_result`s. That does not depend on its output.
template <class Job, class Acc = typename Job::accumulator, class Item = typename Job::value_type>
MYSCAN_HOST_DEVICE constexpr bool has_bare_results() {
  if constexpr (wraps_result<Acc>) {
    return is_number<wrapped_result_t<Acc>> && sizeof(bare_result<Acc, Item>) == sizeof(Item);
  } else {
    return false;
  }
}

/// The totals of segments are picked from the results, so these can be narrowed only to the totals' own type.
template <class Job, class Stored>
inline constexpr bool totals_match = !(Job::has_totals && Job::segmented) ||
                                     cstd::is_same_v<typename array_element<decltype(Job::totals)>::type, Stored>;

/// The narrowest type in which results may wait: a bare result, or the output's own if that is an array of numbers.
template <class Job, class Acc = typename Job::accumulator,
          class Stored = typename array_element<decltype(Job::out)>::type>
using result_type = cstd::conditional_t<
    device::has_bare_results<Job>(), bare_result<Acc, typename Job::value_type>,
    cstd::conditional_t<is_number<Acc> && is_number<Stored> && totals_match<Job, Stored>, Stored, Acc>>;

/// What a scan leaves in shared memory: that type if it can replace the `Staged` input, else accumulators.
template <class Job, class Staged>
using staged_result_t =
    cstd::conditional_t<sizeof(result_type<Job>) == sizeof(Staged), result_type<Job>, typename Job::accumulator>;

}  // namespace detail::device

namespace detail {
template <class Acc, class Item>
inline constexpr bool wraps_result<device::bare_result<Acc, Item>> = true;
}  // namespace detail
MYSCAN_END_NAMESPACE
