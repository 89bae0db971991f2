// Whether the outputs of a reduction by key are proven to lie apart from its inputs.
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

/// Whether a reduction may read its keys late, and write each total as soon as it has it. `false_type` if the types
/// leave that open, and for other selections. Keys that are not written are read once, so they may lie anywhere.
template <class In, class Rule, class Out, class Totals, class Values, class Op>
auto outputs_lie_apart([[maybe_unused]] const selection<In, Rule, Out, Totals, Values, Op>& s) {
  if constexpr (is_given<Op> && covers_arrays<Out> && covers_arrays<Totals> && covers_arrays<Values>) {
    const auto spares = [&](const auto& in, overlap by_totals) {
      return launch::overlaps_at_most(overlap::none, in, s.out, s.size()) &&
             launch::overlaps_at_most(by_totals, in, s.second, s.size());
    };
    if constexpr (detail::is_discard_iterator<Out>) {
      return spares(s.values, overlap::behind);
    } else if constexpr (covers_arrays<In>) {
      return spares(s.values, overlap::behind) && spares(s.first, overlap::none);
    } else {
      return cstd::false_type{};
    }
  } else {
    return cstd::false_type{};
  }
}

MYSCAN_END_HOST_LAYER
