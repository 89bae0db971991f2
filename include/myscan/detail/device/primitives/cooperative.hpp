// The scan behind the public warp and block functions. Each thread reduces its items, the warp or block scans those
// aggregates, and each thread scans its items from its prefix.
#pragma once

#include <cuda/ptx>

#include <myscan/detail/device/primitives/block_scan.hpp>
#include <myscan/detail/device/primitives/running_sum.hpp>
#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

MYSCAN_DEVICE int thread_rank() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}
MYSCAN_DEVICE int lane_index() { return static_cast<int>(::cuda::ptx::get_sreg_laneid()); }
MYSCAN_DEVICE int block_threads() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }

/// Which threads have items. If all do, the type says so, and the conditions are compiled away.
struct all_threads {
  MYSCAN_DEVICE static bool includes(int /*rank*/) { return true; }
  MYSCAN_DEVICE static int of(int threads) { return threads; }
};
struct first_threads {
  int count;

  MYSCAN_DEVICE bool includes(int rank) const { return rank < count; }
  MYSCAN_DEVICE int of(int /*threads*/) const { return count; }
};

/// The calling warp. A block's last warp may have fewer than 32 lanes; shuffles do not wait for those that are missing.
struct warp_group {
  int rank;
  int threads;

  MYSCAN_DEVICE warp_group()
      : rank(device::lane_index()),
        threads(detail::smaller<int>(device::block_threads() - (device::thread_rank() - rank), warp_lanes)) {}

  /// Given the aggregates of the threads that are `filled`, sets `before` for each of them, and returns the aggregate
  /// of all.
  template <class Op, class Aggregate, class Filled>
  MYSCAN_DEVICE Aggregate scan(Op& op, const Aggregate& own, Filled filled, flat_prefix<Aggregate>& before,
                               Aggregate& after) const {
    after = device::scan_lanes(op, own, rank, filled.includes(rank));
    before = shift<Op>(own, after);
    return device::aggregate_in_lane(after, detail::larger(filled.of(threads) - 1, 0));
  }

  /// Turns the lanes' inclusive prefixes into exclusive ones.
  template <class Op, class Aggregate>
  MYSCAN_DEVICE flat_prefix<Aggregate> shift([[maybe_unused]] const Aggregate& own, const Aggregate& inclusive) const {
    using T = typename Aggregate::value_type;
    if constexpr (cstd::is_integral_v<T> && sizeof(T) >= 4 && computes<cstd::plus, Op, T> && !Aggregate::segmented) {
      return {{inclusive.value - own.value}, true};  // a subtraction is cheaper than another shuffle
    } else {
      return {device::aggregate_in_lane(inclusive, rank - 1), rank > 0};
    }
  }
};

template <class T>
using block_memory = block_scan<aggregate<held<T>, true>, warp_lanes>;

/// The calling block.
template <class T>
struct block_group {
  block_memory<T>& shared;
  int rank;
  int threads;

  MYSCAN_DEVICE explicit block_group(block_memory<T>& shared)
      : shared(shared), rank(device::thread_rank()), threads(device::block_threads()) {}

  template <class Op, class Aggregate, class Filled>
  MYSCAN_DEVICE Aggregate scan(Op& op, const Aggregate& own, Filled filled, flat_prefix<Aggregate>& before,
                               Aggregate& after) const {
    const warp_group warp;
    const auto warp_tile = static_cast<int>(static_cast<unsigned>(rank) / warp_lanes);
    const int warp_tiles = (filled.of(threads) + warp_lanes - 1) / warp_lanes;
    const int last_lane = detail::smaller<int>(filled.of(threads) - warp_tile * warp_lanes, warp_lanes) - 1;
    const bool valid = filled.includes(rank);
    const Aggregate inclusive = shared.scan_warp_tile(op, warp_tile, own, warp.rank, valid, last_lane);
    const flat_prefix<Aggregate> within = warp.shift<Op>(own, inclusive);
    __syncthreads();
    if (warp_tile == 0) shared.template scan_totals<Aggregate>(op, warp_tiles, warp.rank);
    __syncthreads();
    before = {shared.template before<Aggregate>(warp_tile), valid && warp_tile > 0};
    const Aggregate all = shared.template total<Aggregate>();
    after = device::combine_if(before.filled, op, before.sum, inclusive);
    before.append_if(within.filled && valid, op, within.sum);
    return all;
  }
};

/// Calls `f(i)` for each i below `count`. With a `Capacity`, the loop is unrolled, so that an array stays in registers.
template <int Capacity, class F>
MYSCAN_DEVICE void for_each_below(int count, F f) {
  if constexpr (Capacity == 0) {
    for (int i = 0; i < count; ++i) f(i);
  } else {
#pragma unroll
    for (int i = 0; i < Capacity; ++i) {
      if (i < count) f(i);
    }
  }
}

/// Scans the first `valid` items of the group in place, or all if that is `none`, where each thread has `thread_items`
/// of them from its `items` on. Returns the total of the last segment, with the init.
template <scan_kind Kind, int Capacity, bool Segmented, class Group, class T, class Valid, class Op, class Init>
MYSCAN_DEVICE T scan_thread_items(const Group& group, T* items, int thread_items, [[maybe_unused]] Valid valid,
                                  unsigned heads, Op& op, Init start) {
  using aggregate_type = aggregate<held<T>, Segmented>;
  using running = running_sum<held<T>, Kind == scan_kind::exclusive, is_given<Init>>;
  const auto is_head = [&](int i) { return Segmented && (heads >> i & 1) != 0; };
  const held<T> init = device::hold_init<T>(start);

  int count = thread_items;
  cstd::conditional_t<is_given<Valid>, first_threads, all_threads> filled{};
  if constexpr (is_given<Valid>) {
    count = detail::items_within(valid, index_t{group.rank} * thread_items, thread_items);
    filled.count = detail::smaller(detail::ceil_div(detail::larger(valid, 0), thread_items), group.threads);
  }

  flat_prefix<aggregate_type> own;
  device::for_each_below<Capacity>(count, [&](int i) {
    own.append(op, aggregate_type::of(device::hold(items[i]), is_head(i) ? segment_flag::restarts : 0));
    device::cut_chain<Op>(i, own.sum.value);
  });
  flat_prefix<aggregate_type> before;
  aggregate_type after = aggregate_type::unfilled();
  const flat_prefix<aggregate_type> all{group.scan(op, own.sum, filled, before, after), filled.includes(0)};

  if constexpr (Capacity == 1 && Kind == scan_kind::inclusive) {
    if (count > 0)
      items[0] = device::object_in(running::after(flat_prefix<aggregate_type>{after, true}, op, init).value);
  } else {
    before.filled = before.filled && count > 0;
    running sum = running::after(before, op, init);
    device::for_each_below<Capacity>(count, [&](int i) {
      if (is_head(i)) sum.restart(init);
      items[i] = device::object_in(sum.add(op, i, device::hold(items[i])));
    });
  }
  return device::object_in(running::after(all, op, init).value);
}

/// One item, or an array of them.
template <class Items>
using item_t = cstd::remove_extent_t<Items>;

/// Scans the `items` that each thread of `group` has.
template <scan_kind Kind, class Group, class Items, class Op, class... Options>
MYSCAN_DEVICE item_t<Items> cooperative_scan(const Group& group, Items& items, Op& op, const Options&... options) {
  using T = item_t<Items>;
  constexpr int thread_items = detail::larger<int>(cstd::extent_v<Items>, 1);
  constexpr int limits = count_role<role::valid_items, Options...>;
  constexpr int flags = count_role<role::head_flags, Options...>;
  constexpr int inits = count_role<role::init, Options...>;
  static_assert(limits + flags + inits == sizeof...(Options) && limits <= 1 && flags <= 1 && inits <= 1,
                "Warp and block scans take myscan::valid_items, myscan::head_flags and one init, each at most once.");
  static_assert(flags == 0 || thread_items <= 32, "myscan::head_flags has bits for 32 items per thread.");
  static_assert(moves_as_bits<T>, "Warp and block scans move values as bits, so these need a trivial destructor.");

  const auto valid = detail::find_option<role::valid_items>(none{}, options...);
  constexpr bool segmented = flags != 0;
  return device::scan_thread_items<Kind, thread_items, segmented>(
      group, reinterpret_cast<T*>(&reinterpret_cast<char&>(items)), thread_items, valid,
      detail::find_option<role::head_flags>(0U, options...), op, detail::find_option<role::init>(none{}, options...));
}

/// Scans `count` items in memory. Each thread takes an odd number of them, which avoids bank conflicts.
template <scan_kind Kind, class T, class Op, class Init>
MYSCAN_DEVICE T cooperative_scan_array(const block_group<T>& group, T* data, int count, Op& op, const Init& init) {
  const int thread_items = detail::ceil_div(detail::larger(count, 0), group.threads) | 1;
  T* const items = data + (index_t{group.rank} * thread_items < count ? group.rank * thread_items : 0);
  __syncthreads();
  const T total = device::scan_thread_items<Kind, 0, false>(group, items, thread_items, count, 0, op, init);
  __syncthreads();
  return total;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
