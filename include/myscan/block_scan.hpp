// Scans across the threads of a block, for use in your own kernels.
//
// Every thread of the block must call. The block may have any size and shape; threads are ordered by x, then y, then z.
// Items, options and the returned total are as in warp_scan.hpp.
#pragma once

#include <myscan/warp_scan.hpp>

#if MYSCAN_HAS_KERNELS

MYSCAN_BEGIN_NAMESPACE

/// Declare one as `__shared__`. Successive scans can share it with no barrier between them.
template <class T>
struct block_scan_storage {
  detail::device::block_memory<T> detail;
};

template <class T, class Items, class Op, class... Options>
MYSCAN_DEVICE T block_inclusive_scan(block_scan_storage<T>& storage, Items& items, Op op, Options... options) {
  return detail::device::cooperative_scan<detail::scan_kind::inclusive>(detail::device::block_group<T>{storage.detail},
                                                                        items, op, options...);
}

template <class T, class Items, class Op, class... Options>
MYSCAN_DEVICE T block_exclusive_scan(block_scan_storage<T>& storage, Items& items, detail::device::item_t<Items> start,
                                     Op op, Options... options) {
  return detail::device::cooperative_scan<detail::scan_kind::exclusive>(detail::device::block_group<T>{storage.detail},
                                                                        items, op, myscan::init(start), options...);
}

/// Scans an array in shared memory in place. The block is synchronised before it is read and after it is written.
template <class T, class Op>
MYSCAN_DEVICE T block_inclusive_scan_array(block_scan_storage<T>& storage, T* data, int count, Op op) {
  return detail::device::cooperative_scan_array<detail::scan_kind::inclusive>(
      detail::device::block_group<T>{storage.detail}, data, count, op, detail::none{});
}

template <class T, class Op>
MYSCAN_DEVICE T block_exclusive_scan_array(block_scan_storage<T>& storage, T* data, int count,
                                           detail::device::item_t<T> start, Op op) {
  return detail::device::cooperative_scan_array<detail::scan_kind::exclusive>(
      detail::device::block_group<T>{storage.detail}, data, count, op, detail::init_value<T>(start));
}

MYSCAN_END_NAMESPACE
#endif
