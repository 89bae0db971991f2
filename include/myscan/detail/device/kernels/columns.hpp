// The columns engine: one pass along a strided axis. Neighbouring threads take neighbouring columns, so accesses
// coalesce, and each holds a *slab* of consecutive rows. A tile is a *strip* of columns by a *band* of slabs.
//
// Hundreds of bands of one column may be in flight, too many to fold in turn. They publish into a tree instead: the
// last band under a node publishes that node, and a band's prefix joins the earlier siblings of it and its ancestors.
#pragma once

#include <myscan/detail/device/job/board.hpp>
#include <myscan/detail/device/job/job.hpp>
#include <myscan/detail/device/job/shapes.hpp>
#include <myscan/detail/device/kernels/bounds.hpp>
#include <myscan/detail/device/warp/group_scan.hpp>
#include <myscan/detail/device/warp/running_sum.hpp>
#include <myscan/detail/device/warp/shared_memory.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Acc>
inline constexpr bool fits_columns = sizeof(Acc) <= order::largest_column_type && moves_as_bits<Acc>;

template <class Job>
class column_block {
  using acc = typename Job::accumulator;
  using held_acc = held<acc>;
  using summary_type = typename Job::summary_type;
  using board_type = summary_board<summary_type>;
  static constexpr int threads = order::column_threads;
  static constexpr int rows = device::slab_rows(sizeof(acc));
  static constexpr int fan_in = order::column_fan_in;
  static constexpr int most_levels = 11;  // 8^11 exceeds the number of blocks in a launch

 public:
  struct shared_memory {
    words<held_acc> items[rows][threads];
    words<held_acc> slab_prefix[threads];
    words<held_acc> siblings[most_levels][warp_lanes];
    unsigned tile;
  };

  MYSCAN_DEVICE column_block(Job& job, const column_tiles& where, const board_type& board, shared_memory& shared,
                             unsigned tile)
      : job_(job),
        where_(where),
        board_(board),
        shared_(shared),
        band_(tile / static_cast<unsigned>(where.strips)),
        place_(static_cast<int>(threadIdx.x) & (where.strip_columns - 1)),
        slab_(static_cast<int>(threadIdx.x) / where.strip_columns),
        column_(index_t{tile % static_cast<unsigned>(where.strips)} * where.strip_columns + place_) {}

  MYSCAN_DEVICE void run() {
    const index_t stride = where_.shape.stride;
    const index_t row = (index_t{band_} * where_.band_slabs() + slab_) * rows;
    const int count = column_ < where_.column_count ? detail::items_within(where_.shape.length, row, rows) : 0;
    const index_t first = count > 0 ? where_.shape.start_of(column_) + row * stride : 0;

    scan_slabs(count == rows ? load_slab<true>(first, rows) : load_slab<false>(first, count), count > 0);
    if (where_.bands > 1) {
      if (column_ < where_.column_count) exchange();
      __syncthreads();
    }
    if (count == 0) return;

    [[maybe_unused]] const held_acc total = scan_slab(count, [&](int i, const held_acc& value) {
      acc result = device::object_in(value);
      device::write_at(job_.out, first + i * stride, result);
    });
    if constexpr (Job::has_totals) {
      if (row + count == where_.shape.length) device::write_at(job_.totals, column_, device::object_in(total));
    }
  }

 private:
  /// Brings the thread's slab into shared memory, and returns its reduction. The nested order keeps running values.
  template <bool Full>
  MYSCAN_DEVICE held_acc load_slab(index_t first, int count) {
    constexpr int batch = Full ? rows : detail::smaller<int>(rows, schedule::partial_slab_batch);
    held_acc total = device::placeholder<held_acc>();
#pragma unroll 1
    for (int start = 0; start < count; start += batch) {
      words<held_acc> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (!Full && start + i >= count) break;
        const index_t item = first + (start + i) * where_.shape.stride;
        loaded[i] = words<held_acc>::of(device::hold(device::read_as<acc, typename Job::value_type>(job_.in, item)));
      }
      __syncwarp(__activemask());  // keeps the compiler from sinking loads to their stores
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (!Full && start + i >= count) break;
        total = start + i == 0 ? loaded[i].get() : device::join(job_.op, total, loaded[i].get());
        device::cut_chain<typename Job::op_type>(i, total);
        shared_.items[start + i][threadIdx.x] = Job::nested ? words<held_acc>::of(total) : loaded[i];
      }
    }
    return total;
  }

  /// Leaves the inclusive prefix of each slab, within its band, in shared memory.
  MYSCAN_DEVICE void scan_slabs(const held_acc& total, bool valid) {
    const auto thread = static_cast<int>(threadIdx.x);
    const auto share = [&](const held_acc& value) {
      shared_.slab_prefix[thread] = words<held_acc>::of(value);
      __syncthreads();
    };
    if constexpr (Job::nested) {
      share(total);
      if (slab_ == 0 && valid) fold_slabs(total);
      __syncthreads();
    } else {
      const auto value_before = [&](const held_acc& value, int distance) {
        share(value);
        const held_acc left = shared_.slab_prefix[detail::larger(thread - distance, 0)].get();
        __syncthreads();
        return left;
      };
      share(device::scan_by_doubling<threads>(job_.op, total, where_.strip_columns, valid ? thread : 0, value_before));
    }
  }

  /// The first slab's thread takes its column's slabs in turn.
  MYSCAN_DEVICE void fold_slabs(held_acc value) {
    constexpr int batch = schedule::partial_slab_batch;
    const int slabs = detail::items_within(detail::ceil_div<index_t>(where_.shape.length, rows),
                                           index_t{band_} * where_.band_slabs(), where_.band_slabs());
    const auto prefix = [&](int slab) -> auto& { return shared_.slab_prefix[slab * where_.strip_columns + place_]; };
#pragma unroll 1
    for (int start = 1; start < slabs; start += batch) {
      words<held_acc> totals[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) totals[i] = prefix(detail::smaller(start + i, slabs - 1));
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (start + i >= slabs) break;
        value = device::join(job_.op, value, totals[i].get());
        prefix(start + i) = words<held_acc>::of(value);
      }
    }
  }

  MYSCAN_DEVICE cstd::size_t slot_of(int level, unsigned node) const {
    return (where_.tree().level_start(level) + node) * where_.column_count + column_;
  }

  /// Publishes the nodes that this band completes, and gathers each level's earlier siblings. Slab 0 takes the levels
  /// that publishing depends on. The others share out the rest, so that no publication waits for a prefix.
  MYSCAN_DEVICE void exchange() {
    const bool publishes = slab_ == 0 && band_ + 1 < where_.bands;
    held_acc own = shared_.slab_prefix[threads - where_.strip_columns + place_].get();
    if (publishes) board_.publish(slot_of(0, band_), {own});

    int owner = 0;
    int level = 0;
    for (unsigned node = band_; node > 0; node /= fan_in, ++level) {
      const unsigned earlier = node % fan_in;
      if (owner > 0 || earlier != fan_in - 1) owner = owner % (where_.band_slabs() - 1) + 1;
      if (slab_ != owner || earlier == 0) continue;

      const held_acc siblings = fold_nodes(slot_of(level, node - earlier), static_cast<int>(earlier));
      shared_.siblings[level][place_] = words<held_acc>::of(siblings);
      if (publishes) {
        own = device::join(job_.op, siblings, own);
        board_.publish(slot_of(level + 1, node / fan_in), {own});
      }
    }
  }

  MYSCAN_DEVICE held_acc fold_nodes(cstd::size_t first_slot, int count) {
    typename board_type::snapshot seen[fan_in - 1] = {};
    while (!board_.try_read(seen, count, first_slot, where_.column_count)) {
    }
    held_acc value = seen[0].summary().value;
#pragma unroll
    for (int i = 1; i < fan_in - 1; ++i) {
      if (i < count) value = device::join(job_.op, value, seen[i].summary().value);
    }
    return value;
  }

  /// Calls `f` with what the rows above this thread's slab reduce to, level by level from the nearest back.
  template <class F>
  MYSCAN_DEVICE void for_each_level(F f) const {
    if (slab_ > 0) f(shared_.slab_prefix[threadIdx.x - where_.strip_columns].get());
    int level = 0;
    for (unsigned node = band_; node > 0; node /= fan_in, ++level) {
      if (node % fan_in != 0) f(shared_.siblings[level][place_].get());
    }
  }

  /// Calls `store(i, result)` for the `count` rows of the slab, and returns the last inclusive result.
  template <class Store>
  MYSCAN_DEVICE held_acc scan_slab(int count, Store store) {
    const held_acc init = device::hold_init<acc>(job_.init);
    summary_chain<summary_type> above;
    for_each_level([&](const held_acc& level) {
      above = {{above.filled ? device::join(job_.op, level, above.sum.value) : level}, true};
    });
    auto sum = running_sum<held_acc, Job::exclusive, Job::has_init>::after(above, job_.op, init);
    if constexpr (Job::nested) {
      return count == rows ? nest_slab<true>(rows, sum.value, init, store)
                           : nest_slab<false>(count, sum.value, init, store);
    } else {
#pragma unroll schedule::column_store_batch
      for (int i = 0; i < count; ++i) store(i, sum.add(job_.op, i, shared_.items[i][threadIdx.x].get()));
      return sum.value;
    }
  }

  /// The number of levels varies, so rows go through them in batches. The last row stands in for those past the end.
  template <bool Full, class Store>
  MYSCAN_DEVICE held_acc nest_slab(int count, held_acc previous, [[maybe_unused]] const held_acc& init, Store store) {
    constexpr int batch = detail::smaller<int>(rows, Full ? schedule::nested_slab_batch : schedule::partial_slab_batch);
#pragma unroll 1
    for (int start = 0; start < count; start += batch) {
      words<held_acc> values[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) values[i] = shared_.items[detail::smaller(start + i, count - 1)][threadIdx.x];
      const auto enclose = [&](const held_acc& level) {
#pragma unroll
        for (auto& value : values) value = words<held_acc>::of(device::join(job_.op, level, value.get()));
      };
      for_each_level(enclose);
      if constexpr (Job::has_init) enclose(init);
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (start + i < count) store(start + i, Job::exclusive ? previous : values[i].get());
        previous = values[i].get();
      }
    }
    return previous;
  }

  Job& job_;
  const column_tiles& where_;
  const board_type& board_;
  shared_memory& shared_;
  unsigned band_;
  int place_;  // within the strip
  int slab_;
  index_t column_;
};

template <class Job>
MYSCAN_TUNED_BOUNDS(Job, order::column_threads, schedule::column_blocks_per_sm)
__global__ void columns_kernel(Job job, column_tiles where, tile_grid<typename Job::summary_type> grid) {
  auto& shared = device::dynamic_shared_memory<typename column_block<Job>::shared_memory>();
  unsigned tile = blockIdx.x;
  if (where.bands > 1) {
    if (threadIdx.x == 0) shared.tile = grid.tickets.draw(gridDim.x);
    __syncthreads();
    tile = shared.tile;
  }
  column_block<Job>(job, where, grid.board, shared, tile).run();
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
