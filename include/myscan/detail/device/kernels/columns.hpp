// The columns engine: one pass along a strided axis. Neighbouring threads take neighbouring columns, so accesses
// coalesce, and each holds a *slab* of consecutive rows. A tile is a *strip* of columns by a *band* of slabs.
//
// Hundreds of bands of one column may be in flight, too many to fold in turn. They publish into a tree instead: the
// last band under a node publishes that node, and a band's prefix joins the earlier siblings of it and its ancestors.
#pragma once

#include <myscan/detail/device/job/board.hpp>
#include <myscan/detail/device/job/job.hpp>
#include <myscan/detail/device/job/segment_math.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu::columns {

inline constexpr int threads = tuning::column_threads;
inline constexpr int fan_in = tuning::column_fan_in;
inline constexpr int most_levels = 11;  // 8^11 exceeds the number of blocks in a launch

template <class Acc>
inline constexpr bool fits = sizeof(Acc) <= tuning::largest_column_type && moves_as_bits<Acc>;

template <class Acc>
inline constexpr int slab_rows = tuning::slab_bytes / (sizeof(Acc) <= 4 ? 4 : (sizeof(Acc) <= 8 ? 8 : 16));

struct geometry {
  column_segments shape;
  index_t columns;
  int strip_columns;  // a power of two
  unsigned strips;
  unsigned bands;

  MYSCAN_HOST_DEVICE constexpr int band_slabs() const { return threads / strip_columns; }
};

/// A strip is as wide as the stride, up to a warp. Columns shorter than a band get wider strips rather than idle
/// threads, which leaves the order of operations as it is.
constexpr int strip_columns_for(column_segments shape, int rows_per_slab) {
  int columns = 1;
  while (columns < smaller<index_t>(shape.stride, warp_lanes)) columns *= 2;
  while (columns < threads && index_t{threads / columns / 2} * rows_per_slab >= shape.length) columns *= 2;
  return columns;
}

template <class Job>
class block {
  using acc = typename Job::accumulator;
  using summary_type = summary<acc, false>;
  static constexpr int rows = slab_rows<acc>;

 public:
  using board_type = summary_board<summary_type>;

  struct shared_memory {
    words<acc> items[rows][threads];
    words<acc> slab_prefix[threads];
    words<acc> siblings[most_levels][warp_lanes];
    unsigned tile;
  };

  MYSCAN_DEVICE block(Job& job, const geometry& where, const board_type& board, shared_memory& shared, unsigned tile)
      : job_(job),
        where_(where),
        board_(board),
        shared_(shared),
        band_(tile / where.strips),
        place_(static_cast<int>(threadIdx.x) & (where.strip_columns - 1)),
        slab_(static_cast<int>(threadIdx.x) / where.strip_columns),
        column_(index_t{tile % where.strips} * where.strip_columns + place_) {}

  MYSCAN_DEVICE void run() {
    const index_t stride = where_.shape.stride;
    const index_t row = (index_t{band_} * where_.band_slabs() + slab_) * rows;
    const int count = column_ < where_.columns ? items_within(where_.shape.length, row, rows) : 0;
    const index_t first = count > 0 ? where_.shape.start_of(column_) + row * stride : 0;

    scan_slabs(count == rows ? load_slab<true>(first, rows) : load_slab<false>(first, count), count > 0);
    if (where_.bands > 1) {
      if (column_ < where_.columns) exchange();
      __syncthreads();
    }
    if (count == 0) return;

    auto sum = running_sum_for<Job>::after(prefix(), job_.op, init_of(job_));
#pragma unroll 8
    for (int i = 0; i < count; ++i) {
      acc result = sum.add(job_.op, shared_.items[i][threadIdx.x].get());
      job_.out[first + i * stride] = result;
    }
    if constexpr (Job::has_totals) {
      if (row + count == where_.shape.length) job_.totals[column_] = sum.value;
    }
  }

 private:
  /// Brings the thread's slab into shared memory, and returns its reduction.
  template <bool Full>
  MYSCAN_DEVICE acc load_slab(index_t first, int count) {
    constexpr int batch = Full ? rows : smaller<int>(rows, 8);
    acc total = placeholder<acc>();
#pragma unroll 1
    for (int start = 0; start < count; start += batch) {
      words<acc> held[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (!Full && start + i >= count) break;
        held[i] =
            words<acc>::of(read_as<acc, typename Job::value_type>(job_.in, first + (start + i) * where_.shape.stride));
      }
      __syncwarp(__activemask());  // keeps the compiler from sinking loads to their stores
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (!Full && start + i >= count) break;
        shared_.items[start + i][threadIdx.x] = held[i];
        total = start + i == 0 ? held[i].get() : join(job_.op, total, held[i].get());
      }
    }
    return total;
  }

  /// Leaves the inclusive prefix of each slab, within its band, in shared memory.
  MYSCAN_DEVICE void scan_slabs(acc value, bool valid) {
    shared_.slab_prefix[threadIdx.x] = words<acc>::of(value);
    __syncthreads();
    for (unsigned distance = where_.strip_columns; distance < threads; distance *= 2) {
      if (valid && threadIdx.x >= distance)
        value = join(job_.op, shared_.slab_prefix[threadIdx.x - distance].get(), value);
      __syncthreads();
      shared_.slab_prefix[threadIdx.x] = words<acc>::of(value);
      __syncthreads();
    }
  }

  MYSCAN_DEVICE std::size_t slot_of(int level, unsigned node) const {
    return (tile_tree<fan_in>{where_.bands}.level_start(level) + node) * where_.columns + column_;
  }

  /// Publishes the nodes that this band completes, and gathers each level's earlier siblings. Slab 0 takes the levels
  /// that publishing depends on. The others share out the rest, so that no publication waits for a prefix.
  MYSCAN_DEVICE void exchange() {
    const bool publishes = slab_ == 0 && band_ + 1 < where_.bands;
    acc own = shared_.slab_prefix[threads - where_.strip_columns + place_].get();
    if (publishes) board_.publish(slot_of(0, band_), {own});

    int owner = 0;
    int level = 0;
    for (unsigned node = band_; node > 0; node /= fan_in, ++level) {
      const unsigned earlier = node % fan_in;
      if (owner > 0 || earlier != fan_in - 1) owner = owner % (where_.band_slabs() - 1) + 1;
      if (slab_ != owner || earlier == 0) continue;

      const acc siblings = fold_nodes(slot_of(level, node - earlier), static_cast<int>(earlier));
      shared_.siblings[level][place_] = words<acc>::of(siblings);
      if (publishes) {
        own = join(job_.op, siblings, own);
        board_.publish(slot_of(level + 1, node / fan_in), {own});
      }
    }
  }

  MYSCAN_DEVICE acc fold_nodes(std::size_t first_slot, int count) {
    typename board_type::snapshot seen[fan_in - 1] = {};
    while (!board_.try_read(seen, count, first_slot, where_.columns)) {
    }
    acc value = board_type::decode(seen[0]).value;
#pragma unroll
    for (int i = 1; i < fan_in - 1; ++i) {
      if (i < count) value = join(job_.op, value, board_type::decode(seen[i]).value);
    }
    return value;
  }

  /// The rows above this thread's slab, joined from the nearest back.
  MYSCAN_DEVICE summary_chain<summary_type> prefix() {
    summary_chain<summary_type> above;
    if (slab_ > 0) above = {{shared_.slab_prefix[threadIdx.x - where_.strip_columns].get()}, true};
    int level = 0;
    for (unsigned node = band_; node > 0; node /= fan_in, ++level) {
      if (node % fan_in == 0) continue;
      const acc siblings = shared_.siblings[level][place_].get();
      above = {{above.filled ? join(job_.op, siblings, above.sum.value) : siblings}, true};
    }
    return above;
  }

  Job& job_;
  const geometry& where_;
  const board_type& board_;
  shared_memory& shared_;
  unsigned band_;
  int place_;  // within the strip
  int slab_;
  index_t column_;
};

template <class Job>
__global__ __launch_bounds__(threads,
                             tuning::column_blocks_per_sm) void columns_kernel(Job job, geometry where,
                                                                               ticket_counter tickets,
                                                                               typename block<Job>::board_type board) {
  __shared__ typename block<Job>::shared_memory shared;
  unsigned tile = blockIdx.x;
  if (where.bands > 1) {
    if (threadIdx.x == 0) shared.tile = tickets.draw(gridDim.x);
    __syncthreads();
    tile = shared.tile;
  }
  block<Job>(job, where, board, shared, tile).run();
}

template <class Job>
void enqueue(queue& q, const Job& job, column_segments shape) {
  constexpr int rows = slab_rows<typename Job::accumulator>;
  geometry where{shape, job.size / shape.length, strip_columns_for(shape, rows), 0, 0};
  const index_t strips = ceil_div<index_t>(where.columns, where.strip_columns);
  const index_t bands = ceil_div<index_t>(shape.length, index_t{where.band_slabs()} * rows);
  where.strips = static_cast<unsigned>(strips);
  where.bands = static_cast<unsigned>(bands);

  ticket_counter tickets{};
  typename block<Job>::board_type board;
  if (bands > 1) {
    tickets = ticket_counter::take(q);
    board = {q, tile_tree<fan_in>{bands}.nodes() * where.columns};
  }
  q.launch(columns_kernel<Job>, {strips * bands, threads}, job, where, tickets, board);
}

}  // namespace detail::gpu::columns
MYSCAN_END_NAMESPACE
