// The kernel for rows of up to half a tile, which row_packing.hpp shares out. Their thread tiles, and then their warp
// tiles, are combined as tile_scan.hpp combines those of a tile, so a row gets the bits that it would get alone.
#pragma once

#include <myscan/detail/axis/row_packing.hpp>
#include <myscan/detail/axis/staging.hpp>
#include <myscan/detail/axis/thread_scan.hpp>
#include <myscan/detail/device/io/prefetch.hpp>
#include <myscan/detail/device/primitives/block_scan.hpp>
#include <myscan/detail/device/primitives/shared_memory.hpp>
#include <myscan/detail/device/tile/bounds.hpp>
#include <myscan/detail/scan/layout.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// A block's shared memory, and the shape of its warps' work.
template <class Job>
struct row_memory {
  using layout = scan_layout<Job, tuned_for::throughput>;
  using items = whole_items<Job>;
  static constexpr int capacity = layout::warp_tile_items;
  static constexpr int longest_row = layout::items / 2;
  static constexpr int most_warps =
      detail::larger(layout::warp_tiles / 2, detail::smaller(int{layout::warp_tiles}, int{schedule::row_warps}));
  static constexpr int item_bytes = sizeof(typename items::staged);

  /// Plain arrays take the shortest code, since finding the items of a warp costs about as much as scanning them.
  static constexpr bool as_bytes = points_to<decltype(Job::in), typename items::staged> &&
                                   points_to<decltype(Job::out), typename items::result> &&
                                   cstd::is_trivially_copy_assignable_v<typename items::result>;

  words<held<typename Job::accumulator>> warp_tiles[most_warps];  // their aggregates

  /// The items follow those.
  MYSCAN_HOST_DEVICE static constexpr int bytes_with(int items_bytes) {
    return detail::round_up<int>(sizeof(row_memory), cache_line_bytes) + items_bytes;
  }
  MYSCAN_HOST_DEVICE static constexpr int most_bytes() {
    return bytes_with(most_warps * axis::row_room(capacity * item_bytes));
  }

  MYSCAN_HOST_DEVICE static row_packing pack(const Job& job, index_t rows, int length) {
    row_access access = is_strided<decltype(Job::in)> ? row_access::pitched : row_access::items;
    if constexpr (as_bytes) {
      const auto addresses = reinterpret_cast<cstd::uintptr_t>(job.in) | reinterpret_cast<cstd::uintptr_t>(job.out);
      access = (addresses | length * item_bytes) % max_vector_bytes == 0 ? row_access::vectors : row_access::bytes;
    }
    return axis::pack_rows(rows, length, layout::thread_items, most_warps, {item_bytes, layout::vector_items}, access);
  }
};

/// One lane's steps for its warp's rows, or for its warp tile of a row.
template <class Job>
class row_agent {
  using memory = row_memory<Job>;
  using layout = typename memory::layout;
  using items = typename memory::items;
  using acc = typename Job::accumulator;
  using held_acc = held<acc>;
  using aggregate_type = typename Job::aggregate_type;
  using thread_tiles =
      thread_scan<Job, items, memory::capacity, cstd::conditional_t<(layout::vector_items > 1), layout, none>, 1>;

 public:
  MYSCAN_DEVICE row_agent(Job& job, const row_packing& packing, memory& shared, int warp)
      : job_(job),
        packing_(packing),
        shared_(shared),
        warp_(warp),
        lane_(static_cast<int>(threadIdx.x % warp_lanes)),
        warp_tile_(warp - packing.by_row_warps.into(warp) * packing.row_warps),
        first_row_(index_t{blockIdx.x} * packing.block_rows +
                   index_t{packing.by_row_warps.into(warp) * packing.warp_rows}),
        rows_(detail::items_within(packing.rows, first_row_, packing.warp_rows)),
        rest_(packing.length - warp_tile_ * memory::capacity),
        bytes_(reinterpret_cast<char*>(&shared) +
               memory::bytes_with(packing.by_row_warps.into(warp) * packing.room +
                                  warp_tile_ * memory::capacity * memory::item_bytes)) {
    if constexpr (can_skew<items, decltype(Job::in), decltype(Job::out)>) {
      if (packing.vectors != vectorized::all_items && packing.access == row_access::bytes) {
        bytes_ += device::address_of(job.in + first()) % max_vector_bytes;
      }
    }
  }

  /// Fetches the items that lie so far `ahead`, which keeps memory busy while warps scan.
  MYSCAN_DEVICE void prefetch([[maybe_unused]] int ahead) const {
    if constexpr (!calls_user_code<decltype(Job::in)> && !is_strided<decltype(Job::in)>) {
      const index_t later = first() + ahead;
      const int count = rows_ * own_lines().length;
      if (later + count <= job_.size) device::prefetch(job_.in, later, count, lane_);
    }
  }

  MYSCAN_DEVICE void load() {
    if (rows_ == 0) return;
    if constexpr (!memory::as_bytes) {
      items::template load<memory::capacity>(bytes_, job_.in + first(), own_lines(), lane_);
    } else if (packing_.access == row_access::bytes) {
      device::copy_line<copy_kind::load, memory::capacity>(bytes_, job_.in + first(), rows_ * own_lines().length,
                                                           lane_);
    } else {
      device::load_units<vector_rows>([&](int i) -> uint4& { return padded(i); },
                                      reinterpret_cast<const uint4*>(job_.in + first()), count_vectors(), lane_);
    }
  }

  MYSCAN_DEVICE void scan() {
    if (packing_.row_threads == 1 && thread_scan_of().are_short(packing_.length)) {
      return thread_scan_of().scan_short(
          rows_, packing_.length, lane_, [&](int row) { return row * packing_.pitch; },
          [&](int row) { return init_of(row); }, [&](int row, const held_acc& total) { write_total(row, total); });
    }
    int row = 0;
#pragma unroll 1
    do {  // a warp with no rows still has a barrier to pass
      scan_round(row);
      row += packing_.round_rows;
    } while (row < rows_);
  }

  MYSCAN_DEVICE void store() {
    if (rows_ == 0) return;
    if constexpr (!memory::as_bytes) {
      device::store_items<memory::capacity>(job_.out + first(), shared_items<typename items::result, 0>{bytes_},
                                            own_lines(), lane_);
    } else if (packing_.access == row_access::bytes) {
      device::copy_line<copy_kind::store, memory::capacity>(bytes_, job_.out + first(), rows_ * own_lines().length,
                                                            lane_);
    } else {
      auto* const out = reinterpret_cast<uint4*>(job_.out + first());
      device::move_rows<vector_rows, schedule::store_batch, false>(
          count_vectors(), lane_, [&](int i) { return padded(i); },
          [&](int i, const uint4& vector) { out[i] = vector; });
    }
  }

 private:
  static constexpr int vector_rows =
      detail::ceil_div(memory::capacity * memory::item_bytes / max_vector_bytes, int{warp_lanes});

  MYSCAN_DEVICE int count_vectors() const {
    return rows_ * (own_lines().length * memory::item_bytes / max_vector_bytes);
  }

  /// The place of the `i`th vector, if each row is made of whole ones, and may have a gap after it.
  MYSCAN_DEVICE uint4& padded(int i) const {
    return reinterpret_cast<uint4*>(bytes_)[i + packing_.by_row_vectors.into(i) * packing_.gap_vectors];
  }

  MYSCAN_DEVICE index_t first() const { return first_row_ * packing_.length + index_t{warp_tile_ * memory::capacity}; }
  MYSCAN_DEVICE line_set own_lines() const {
    return {rows_, detail::smaller(rest_, int{memory::capacity}), packing_.length, packing_.pitch};
  }
  MYSCAN_DEVICE thread_tiles thread_scan_of() const { return {job_, bytes_, 1, packing_.vectors}; }

  MYSCAN_DEVICE held_acc init_of(int row) const { return device::hold_init<acc>(job_.init, first_row_ + row); }
  MYSCAN_DEVICE void write_total([[maybe_unused]] int row, [[maybe_unused]] const held_acc& total) const {
    if constexpr (Job::has_totals) device::write_at(job_.totals, first_row_ + row, device::object_in(total));
  }

  /// Scans the rows from `first_row` on, with a thread tile for each lane.
  MYSCAN_DEVICE void scan_round(int first_row) {
    const int own_row = packing_.by_row_threads.into(lane_);
    const int place = lane_ - own_row * packing_.row_threads;
    const int row = first_row + own_row;
    const int first = row * packing_.pitch + place * layout::thread_items;
    const int left =
        own_row < packing_.round_rows && row < rows_ ? rest_ - place * layout::thread_items : 0;  // in the row
    const bool followed = left > layout::thread_items;

    prefix_t<Job, 2> before;
    if (packing_.row_threads > 1) {
      const held_acc own =
          followed ? thread_scan_of().reduce(first, layout::thread_items) : device::placeholder<held_acc>();
      const held_acc through =
          scan_places(own, place, detail::smaller((rest_ - 1) / layout::thread_items, int{warp_lanes}), followed);
      if (packing_.row_warps > 1) append_warp_tiles(before, through);
      const held_acc threads = device::shuffle_up(through, 1);
      if (place > 0 && left > 0) before.append(job_.op, aggregate_type{threads});
    }
    if (left <= 0) return;
    const held_acc last =
        thread_scan_of().scan(first, detail::smaller(left, int{layout::thread_items}), before, init_of(row));
    if (!followed) write_total(row, last);
  }

  /// Called by the whole block. The last lane has the aggregate of the warp tile, if another follows.
  MYSCAN_DEVICE void append_warp_tiles(prefix_t<Job, 2>& before, const held_acc& through) {
    if (lane_ == warp_lanes - 1) shared_.warp_tiles[warp_] = words<held_acc>::of(through);
    device::sync_warps(packing_.block_warps);
    if (warp_tile_ == 0 || rows_ == 0) return;
    const bool valid = lane_ < warp_tile_;
    const held_acc own = shared_.warp_tiles[valid ? warp_ - warp_tile_ + lane_ : warp_].get();
    before.append(job_.op, aggregate_type{device::shuffle(scan_places(own, lane_, warp_tile_, valid), warp_tile_ - 1)});
  }

  /// An inclusive scan over the lanes of each row, in which this one has that `place`. The first `count` are `valid`.
  MYSCAN_DEVICE held_acc scan_places(const held_acc& own, int place, [[maybe_unused]] int count, bool valid) {
    if constexpr (Job::nested) {
      const int reach = valid ? place : 0;
      held_acc sum = device::shuffle(own, lane_ - place);
#pragma unroll 4
      for (int i = 1; i < count; ++i) {
        const held_acc next = device::shuffle(own, lane_ - place + i);
        if (i <= reach) sum = device::combine(job_.op, sum, next);
      }
      return sum;
    } else {
      return device::scan_lanes<warp_lanes, tuned_for::throughput>(job_.op, aggregate_type{own}, place, valid).value;
    }
  }

  Job& job_;
  const row_packing& packing_;
  memory& shared_;
  int warp_;
  int lane_;
  int warp_tile_;  // within its row
  index_t first_row_;
  int rows_;
  int rest_;  // of a row, from the warp tile on
  char* bytes_;
};

/// The code for plain arrays needs no bound, and takes fewer registers without one.
template <class Job>
inline constexpr int row_sm_threads =
    row_memory<Job>::as_bytes
        ? 0
        : warp_lanes * schedule::row_warps_per_sm(row_memory<Job>::capacity * row_memory<Job>::item_bytes);

template <class Job>
MYSCAN_TUNED_BOUNDS(Job, row_sm_threads<Job>)
__global__ void rows_kernel(Job job, row_packing packing, int ahead) {
  const int warp = device::warp_index();
  if (warp >= packing.block_warps) return;  // further warps are padding
  row_agent<Job> agent(job, packing, device::dynamic_shared_memory<row_memory<Job>>(), warp);
  if (ahead > 0) agent.prefetch(ahead);
  agent.load();
  device::complete_loads();
  agent.scan();
  __syncwarp();
  agent.store();
}

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
