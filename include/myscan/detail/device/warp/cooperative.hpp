// A scan of the items that the threads of a warp or a block hold, in the steps and on the warp scan that tiles use.
#pragma once

#include <climits>

#include <myscan/detail/device/job/job.hpp>
#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

MYSCAN_DEVICE int thread_rank() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}
MYSCAN_DEVICE int block_threads() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }

/// The calling warp. A block's last warp may have fewer than 32 lanes.
struct warp_group {
  int rank = thread_rank() % warp_lanes;
  int threads = smaller<int>(block_threads() - (thread_rank() - rank), warp_lanes);

  MYSCAN_DEVICE unsigned members() const { return all_lanes >> (warp_lanes - threads); }

  /// Given the summaries of the first `filled` threads, sets `before` for each of them and returns the summary of all.
  template <class Op, class Summary>
  MYSCAN_DEVICE Summary scan(Op& op, const Summary& own, int filled, summary_chain<Summary>& before) const {
    const Summary inclusive = scan_lanes(op, own, rank, rank < filled, members());
    before = {summary_in_lane(inclusive, larger(rank - 1, 0), members()), rank > 0};
    return summary_in_lane(inclusive, larger(filled - 1, 0), members());
  }
};

template <class T>
struct warp_totals {
  words<summary<T, true>> of_warp[warp_lanes];
};

/// The calling block.
template <class T>
struct block_group {
  warp_totals<T>& shared;
  int rank = thread_rank();
  int threads = block_threads();

  template <class Op, class Summary>
  MYSCAN_DEVICE Summary scan(Op& op, const Summary& own, int filled, summary_chain<Summary>& before) const {
    const warp_group warp;
    const int first = rank - warp.rank;
    summary_chain<Summary> within;
    const Summary warp_total = warp.scan(op, own, items_within(filled, first, warp.threads), within);
    if (warp.rank == 0)
      shared.of_warp[first / warp_lanes] = words<summary<T, true>>::of({warp_total.value, warp_total.flags});
    __syncthreads();

    summary_chain<Summary> all;
    for (int start = 0; start < filled; start += warp_lanes) {
      if (start == first) before = all;
      const summary<T, true> next = shared.of_warp[start / warp_lanes].get();
      all.append(op, Summary::of(next.value, next.flags));
    }
    __syncthreads();  // the storage may be used again at once
    if (within.filled && rank < filled) before.append(op, within.sum);
    return all.sum;
  }
};

/// One item, or an array of them.
template <class Items>
using item_t = std::remove_extent_t<Items>;

/// Scans `items` in place across `group`. Returns the total of the last segment, with the init.
template <scan_kind Kind, class Group, class Items, class Op, class... Options>
MYSCAN_DEVICE item_t<Items> cooperative_scan(const Group& group, Items& held, Op& op, const Options&... options) {
  using T = item_t<Items>;
  constexpr int per_thread = larger<int>(std::extent_v<Items>, 1);
  constexpr bool has_init = count_role<role::init, Options...> != 0;
  constexpr bool segmented = count_role<role::head_flags, Options...> != 0;
  static_assert(count_role<role::valid_items, Options...> + count_role<role::head_flags, Options...> +
                            count_role<role::init, Options...> ==
                        sizeof...(Options) &&
                    count_role<role::valid_items, Options...> <= 1 && count_role<role::head_flags, Options...> <= 1 &&
                    count_role<role::init, Options...> <= 1,
                "Warp and block scans take myscan::valid_items, myscan::head_flags and one init, each at most once.");
  static_assert(!segmented || per_thread <= 32, "myscan::head_flags has bits for 32 items per thread.");
  static_assert(moves_as_bits<T>, "Warp and block scans move values as bits, so these need a trivial destructor.");
  using summary_type = summary<T, segmented>;

  T* const items = reinterpret_cast<T*>(&held);
  const int valid = smaller(find_option<role::valid_items>(INT_MAX, options...), group.threads * per_thread);
  const int count = items_within(valid, index_t{group.rank} * per_thread, per_thread);
  const unsigned heads = find_option<role::head_flags>(0U, options...);
  const auto is_head = [&](int i) { return segmented && (heads >> i & 1) != 0; };
  T init = placeholder<T>();
  if constexpr (has_init) {
    auto source = find_option<role::init>(none{}, options...);
    init = read_init<T>(source);
  }

  summary_chain<summary_type> own;
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (i < count) own.append(op, summary_type::of(items[i], is_head(i) ? summary_flag::restarts : 0));
  }
  summary_chain<summary_type> before;
  const summary_chain<summary_type> all{group.scan(op, own.sum, ceil_div(larger(valid, 0), per_thread), before),
                                        valid > 0};

  using running = running_sum<T, Kind == scan_kind::exclusive, has_init>;
  before.filled = before.filled && count > 0;
  running sum = running::after(before, op, init);
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (i >= count) break;
    if (is_head(i)) sum.restart(init);
    items[i] = sum.add(op, items[i]);
  }
  return running::after(all, op, init).value;
}

/// Scans `count` items in memory in place. Each thread takes one stretch, of odd length against bank conflicts.
template <scan_kind Kind, bool HasInit, class T, class Op>
MYSCAN_DEVICE T cooperative_scan_array(const block_group<T>& group, T* data, int count, Op& op, const T& init) {
  using summary_type = summary<T, false>;
  count = larger(count, 0);
  const int stretch = ceil_div(count, group.threads) | 1;
  const int own_count = items_within(count, index_t{group.rank} * stretch, stretch);
  T* const items = data + (own_count > 0 ? group.rank * stretch : 0);

  __syncthreads();
  summary_chain<summary_type> own;
  for (int i = 0; i < own_count; ++i) own.append(op, {items[i]});
  summary_chain<summary_type> before;
  const summary_chain<summary_type> all{group.scan(op, own.sum, ceil_div(count, stretch), before), count > 0};

  using running = running_sum<T, Kind == scan_kind::exclusive, HasInit>;
  if (own_count > 0) {
    running sum = running::after(before, op, init);
    for (int i = 0; i < own_count; ++i) items[i] = sum.add(op, items[i]);
  }
  __syncthreads();
  return running::after(all, op, init).value;
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
