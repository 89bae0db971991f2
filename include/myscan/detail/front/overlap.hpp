// Whether an output may lie over an input.
#pragma once

#include <myscan/detail/front/iterator_kinds.hpp>
#include <myscan/detail/runtime/queries.hpp>

MYSCAN_BEGIN_HOST_LAYER(front)

/// Calls `f(first, item_bytes)` for each array that `it` goes through forwards. False if it may have others.
template <class It, class F>
bool for_each_pointer([[maybe_unused]] const It& it, [[maybe_unused]] const F& f) {
  if constexpr (thrust::is_contiguous_iterator_v<It>) {
    const volatile void* const first = thrust::try_unwrap_contiguous_iterator(it);
    f(const_cast<const void*>(first), sizeof(value_t<It>));
    return true;
  } else if constexpr (is_valid<members_t, It>) {
    return cstd::apply([&](const auto&... members) { return (int{front::for_each_pointer(members, f)} & ...) != 0; },
                       front::members_of(it));
  } else if constexpr (is_transforming<It>) {
    return front::for_each_pointer(it.base(), f);
  } else {
    return is_generator<It>;
  }
}

/// For `size` items of each, although the output may have less room. Iterators that hide their memory are taken to
/// overlap if they are of one type.
template <class In, class Out>
bool may_overlap(const In& in, const Out& out, index_t size) {
  const runtime::driver* const cu = runtime::driver::if_started();
  bool found = false;
  const bool known = front::for_each_pointer(in, [&](const void* read, std::size_t read_bytes) {
    front::for_each_pointer(out, [&](const void* written, std::size_t written_bytes) {
      const auto from = reinterpret_cast<std::uintptr_t>(read);
      const auto to = reinterpret_cast<std::uintptr_t>(written);
      if (to >= from + size * read_bytes || from >= to + size * written_bytes) return;
      found |= cu == nullptr || runtime::allocation_id(*cu, read) == runtime::allocation_id(*cu, written);
    });
  });
  return found || (!known && cstd::is_same_v<In, Out>);
}

MYSCAN_END_HOST_LAYER
