// Runs one of Thrust's selections under an execution policy.
#pragma once

#include <myscan/detail/api/checks.hpp>
#include <myscan/detail/api/thrust/selections.hpp>
#include <myscan/detail/backend/choice.hpp>
#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

template <class Algorithm, class... Args>
using selection_t = decltype(Algorithm::describe(cstd::declval<Args>()...));

template <class Selection>
constexpr bool fits_gpu() {
#if MYSCAN_HAS_KERNELS
  return launch::fits_tiles(type_is<Selection>{});
#else
  return false;
#endif
}

/// Whether either backend can take a selection.
template <class Selection>
constexpr bool has_backend() {
  if constexpr (may_use_gpu<Selection>) {
    return api::fits_gpu<Selection>();
  } else {
    return !backend::spaces_by_type<Selection>::device && !backend::spaces_by_type<Selection>::device_lambda;
  }
}

/// What myscan does not take is left to Thrust's own overloads, so that every call compiles as it did without them.
template <class Algorithm, class... Args>
using if_taken_t = cstd::enable_if_t<api::has_backend<selection_t<Algorithm, Args...>>(), int>;

/// What Thrust returns for a selection that has kept `count` items.
template <class Selection>
auto ends_after(const Selection& s, index_t count) {
  if constexpr (is_given<decltype(s.second)>) {
    const index_t others = is_given<decltype(s.values)> ? count : s.size() - count;
    return cstd::make_pair(detail::advanced(s.out, count), detail::advanced(s.second, others));
  } else {
    return detail::advanced(s.out, count);
  }
}

template <class Selection>
using ends_t =
    cstd::conditional_t<is_given<decltype(Selection::second)>,
                        cstd::pair<decltype(Selection::out), decltype(Selection::second)>, decltype(Selection::out)>;

template <class Algorithm, class Policy, class... Args>
ends_t<selection_t<Algorithm, Args...>> select_from_host(Policy& policy, const Args&... args) {
  const auto s = Algorithm::describe(args...);
  return backend::with_backend_for(Algorithm::title, policy, s,
                                   [&](auto chosen) -> ends_t<selection_t<Algorithm, Args...>> {
                                     if constexpr (cstd::is_same_v<decltype(chosen), backend::host_backend>) {
                                       return chosen.template execute_thrusts<Algorithm>(args...);
                                     } else {
                                       return api::ends_after(s, chosen.fetch_count(s));
                                     }
                                   });
}

/// Returns what Thrust does, and so waits under any policy.
MYSCAN_ANY_SPACE
template <class Algorithm, class Policy, class... Args>
MYSCAN_HOST_DEVICE ends_t<selection_t<Algorithm, Args...>> execute_selection([[maybe_unused]] Policy& policy,
                                                                             const Args&... args) {
  using described = selection_t<Algorithm, Args...>;
  if constexpr (api::check_not_null<decltype(described::out), decltype(described::second)>()) {
#ifdef __CUDA_ARCH__
    static_cast<void>(&api::select_from_host<Algorithm, Policy, Args...>);  // see `execute`
    return Algorithm::sequential(args...);
#else
    return api::select_from_host<Algorithm>(policy, args...);
#endif
  } else {
    __builtin_unreachable();
  }
}

/// Takes a policy by conversion, so that a function with this parameter loses to every other overload.
struct last_resort {
  template <class Derived>
  last_resort(const thrust::execution_policy<Derived>& /*policy*/) {}  // NOLINT(google-explicit-constructor)
};

template <class Selection>
ends_t<Selection> refuse_without_count() {
  static_assert(refused<Selection>,
                "This form takes myscan::count_to(it) as its last argument. To get the end of the output back, write "
                "thrust:: before the name, and keep myscan::par.");
  __builtin_unreachable();
}

/// A form with a count has nothing of Thrust's to go on to.
template <class Selection, class Count>
constexpr bool check_counted() {
  using whole = counted<Selection, Count>;
  if constexpr (!api::check_not_null<decltype(Selection::out), decltype(Selection::second)>()) {
    return false;
  } else if constexpr (!api::check_count<Count>()) {
    return false;
  } else if constexpr (!api::check_backend<whole>()) {
    return false;
  } else if constexpr (may_use_gpu<whole>) {
    constexpr bool fits = api::fits_gpu<Selection>();
    static_assert(fits,
                  "myscan::count_to takes items of up to 256 bytes with no destructor. Use Thrust's form for others.");
    return fits;
  } else {
    return true;
  }
  return false;
}

/// Counts the items that Thrust's loop writes. An output need not have a difference, nor one with the usual sign.
template <class Out>
struct counting_output {
  Out out;
  index_t count = 0;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE dereference_t<Out> operator*() { return *out; }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE counting_output& operator++() {
    ++out;
    ++count;
    return *this;
  }
};

template <bool Counts, class Arg>
auto counting_if(const Arg& arg) {
  if constexpr (Counts) {
    return counting_output<Arg>{arg};
  } else {
    return arg;
  }
}

/// Runs Thrust's loop on the `Arguments` among `all`, and returns the length of its first output.
template <class Algorithm, class Backend, class Selection, class All, std::size_t... Arguments>
index_t count_on_host(const Backend& chosen, [[maybe_unused]] const Selection& s, const All& all,
                      cstd::index_sequence<Arguments...> /*arguments*/) {
  constexpr bool in_place = thrust_selections::works_in_place<Algorithm>;
  constexpr std::size_t output = is_given<decltype(s.rule.stencil)> || is_given<decltype(s.values)> ? 3 : 2;
  const auto ends = chosen.template execute_thrusts<Algorithm>(api::counting_if < !in_place &&
                                                               Arguments == output > (cstd::get<Arguments>(all))...);
  const auto length_up_to = [&](const auto& end) {
    if constexpr (in_place) {
      return detail::length_of(s.first, end);
    } else {
      return end.count;
    }
  };
  if constexpr (is_given<decltype(s.second)>) {
    return length_up_to(ends.first);
  } else {
    return length_up_to(ends);
  }
}

/// Runs a selection that writes its count to an iterator. `all` has the `Arguments` of the algorithm, and then that
/// option.
template <class Algorithm, class Policy, class All, std::size_t... Arguments>
void execute_counted_selection(Policy& policy, const All& all, cstd::index_sequence<Arguments...> arguments) {
  auto count = cstd::get<sizeof...(Arguments)>(all).value;
  auto s = Algorithm::describe(cstd::get<Arguments>(all)...);
  if constexpr (api::check_counted<decltype(s), decltype(count)>()) {
    backend::with_backend_for(Algorithm::title, policy, counted<decltype(s), decltype(count)>{s, count},
                              [&](auto chosen) {
                                if constexpr (cstd::is_same_v<decltype(chosen), backend::host_backend>) {
                                  sequential::write_to(count, api::count_on_host<Algorithm>(chosen, s, all, arguments));
                                } else {
                                  chosen.execute(s, count);
                                }
                              });
  }
}

MYSCAN_END_HOST_LAYER
