// Whether the outputs of a reduction by key are proven to lie apart from its inputs.
#pragma once

#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/model/selection.hpp>
#include <myscan/detail/runtime/queries.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// Whether all the memory that an iterator stands for lies in arrays that it goes through forwards. An input's
/// transform may read anything.
template <class It>
constexpr bool shows_arrays();

template <class... Its>
constexpr bool all_show_arrays(type_is<cstd::tuple<Its...>> /*members*/) {
  return (launch::shows_arrays<Its>() && ...);
}

template <class It>
constexpr bool shows_arrays() {
  if constexpr (is_valid<launch::members_t, It>) {
    return launch::all_show_arrays(type_is<launch::members_t<It>>{});
  } else if constexpr (launch::transforms_output<It>) {
    return launch::shows_arrays<base_t<It>>();
  } else {
    return launch::is_contiguous<It> || launch::is_generator<It>;
  }
}

struct array_start {
  const void* first;
  std::size_t item_bytes;

  [[nodiscard]] std::uintptr_t address_of(index_t item) const {
    return reinterpret_cast<std::uintptr_t>(first) + static_cast<std::size_t>(item) * item_bytes;
  }
};

/// Calls `f(array_start)` for each of those arrays.
template <class It, class F>
void for_each_start([[maybe_unused]] const It& it, [[maybe_unused]] const F& f) {
  if constexpr (is_valid<launch::members_t, It>) {
    cstd::apply([&](const auto&... members) { (launch::for_each_start(members, f), ...); }, launch::members_of(it));
  } else if constexpr (launch::transforms_output<It>) {
    launch::for_each_start(it.base(), f);
  } else if constexpr (launch::is_contiguous<It>) {
    const volatile void* const first = thrust::try_unwrap_contiguous_iterator(it);
    f(array_start{const_cast<const void*>(first), sizeof(value_t<It>)});
  }
}

enum class overlap {
  none,
  behind,  // item i of the output may also lie over items of the input up to i
};

/// For `size` items of the input. The output may have room for as many, or end with its allocation.
template <class In, class Out>
bool overlaps_at_most(overlap allowed, const In& in, const Out& out, index_t size) {
  bool holds = true;
  launch::for_each_start(in, [&](array_start read) {
    launch::for_each_start(out, [&](array_start written) {
      const std::uintptr_t from = read.address_of(0);
      if (written.address_of(0) >= read.address_of(size) || written.address_of(size) <= from) return;
      if (allowed == overlap::behind && written.address_of(0) <= from && written.item_bytes <= read.item_bytes) return;
      holds = holds && runtime::end_of_allocation(runtime::driver::if_started(), written.first) <= from;
    });
  });
  return holds;
}

/// Whether a reduction may read its keys late, and write each total as soon as it has it. `false_type` if the types
/// leave that open, and for other selections. Keys that are not written are read once, so they may lie anywhere.
template <class In, class Rule, class Out, class Totals, class Values, class Op>
auto outputs_lie_apart([[maybe_unused]] const selection<In, Rule, Out, Totals, Values, Op>& s) {
  if constexpr (is_given<Op> && launch::all_show_arrays(type_is<cstd::tuple<Out, Totals, Values>>{})) {
    const auto spares = [&](const auto& in, overlap by_totals) {
      return launch::overlaps_at_most(overlap::none, in, s.out, s.size()) &&
             launch::overlaps_at_most(by_totals, in, s.second, s.size());
    };
    if constexpr (launch::is_discard_iterator<Out>) {
      return spares(s.values, overlap::behind);
    } else if constexpr (launch::shows_arrays<In>()) {
      return spares(s.values, overlap::behind) && spares(s.first, overlap::none);
    } else {
      return cstd::false_type{};
    }
  } else {
    return cstd::false_type{};
  }
}

MYSCAN_END_HOST_LAYER
