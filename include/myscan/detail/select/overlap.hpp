// Whether the keys that a reduction writes are proven to spare what it has yet to read.
#pragma once

#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/model/selection.hpp>
#include <myscan/detail/runtime/queries.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

enum class overlap {
  none,
  behind,  // item i of the output may also lie over items of the input up to i
};

/// Whether an output overlaps `size` items of an input no more than is `allowed`. The output is taken to be as long, or
/// to end with its allocation.
template <class In, class Out>
bool overlaps_at_most(overlap allowed, const In& in, const Out& out, index_t size) {
  const auto items = static_cast<std::uintptr_t>(size);
  bool holds = true;
  detail::for_each_array(in, 0, 1, [&](const void* read, int read_bytes) {
    detail::for_each_array(out, 0, 1, [&](const void* written, int written_bytes) {
      const auto from = reinterpret_cast<std::uintptr_t>(read);
      const auto to = reinterpret_cast<std::uintptr_t>(written);
      if (to >= from + items * read_bytes || to + items * written_bytes <= from) return;
      if (allowed == overlap::behind && to <= from && written_bytes <= read_bytes) return;
      holds = holds && runtime::end_of_allocation(runtime::driver::if_started(), written) <= from;
    });
  });
  return holds;
}

/// Whether a reduction may write its keys before it reads its values. `false_type` if the types leave that open, and
/// for other selections.
template <class In, class Rule, class Out, class Totals, class Values, class Op, class End>
auto keys_may_lead([[maybe_unused]] const selection<In, Rule, Out, Totals, Values, Op, End>& s) {
  if constexpr (is_given<Op> && covers_arrays<In> && covers_arrays<Out> && covers_arrays<Values>) {
    return launch::overlaps_at_most(overlap::behind, s.first, s.out, s.size()) &&
           launch::overlaps_at_most(overlap::none, s.values, s.out, s.size());
  } else {
    return cstd::false_type{};
  }
}

MYSCAN_END_HOST_LAYER
