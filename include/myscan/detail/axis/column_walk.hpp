// A kernel for the columns of a small tensor, which would spend longer on filling tiles than on its data. A thread goes
// down a whole column in global memory. It takes the operations of column_levels.hpp, and so gives the same bits.
#pragma once

#include <myscan/detail/axis/shape.hpp>
#include <myscan/detail/scan/thread_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// What precedes a thread tile in its column, which has no more than a group of block tiles.
template <class Job>
class column_prefixes {
  using held_acc = held<typename Job::accumulator>;
  static constexpr int depth = 3;  // thread tiles, warp tiles and block tiles

 public:
  /// Takes in the aggregate of a thread tile, of which a warp tile has so many.
  MYSCAN_DEVICE void add(typename Job::op_type& op, held_acc sum, int thread_tiles) {
#pragma unroll
    for (int level = 0; level < depth; ++level) {
      sum = device::combine_if(counts_[level] > 0, op, sums_[level].get(), sum);
      sums_[level] = words<held_acc>::of(sum);
      if (++counts_[level] < (level == 0 ? thread_tiles : order::axis_warps) || level == depth - 1) return;
      counts_[level] = 0;
    }
  }

  MYSCAN_DEVICE prefix_t<Job, depth> prefix(typename Job::op_type& op) const {
    prefix_t<Job, depth> before;
#pragma unroll
    for (int level = depth - 1; level >= 0; --level) {
      if (counts_[level] > 0) before.append(op, typename Job::aggregate_type{sums_[level].get()});
    }
    return before;
  }

 private:
  words<held_acc> sums_[depth] = {};
  int counts_[depth] = {};
};

/// Whether the kernel can take `size` items of this `shape`, for which it counts in 32 bits.
MYSCAN_HOST_DEVICE constexpr bool can_walk_columns(index_t size, column_segments shape, full_shape full) {
  return size <= index_t{1} << 31 &&
         shape.length <= full.thread_rows * full.thread_tiles * order::axis_warps * order::group_block_tiles;
}

/// One thread's steps down its column.
template <class Job>
struct column_walk {
  using acc = typename Job::accumulator;
  using value = typename Job::value_type;
  using loaded = cstd::conditional_t<moves_as_bits<value> && sizeof(value) <= sizeof(acc), value, acc>;
  static constexpr int batch = schedule::column_load_batch(sizeof(loaded));

  Job& job;
  unsigned position;
  unsigned stride;

  /// Scans the next `rows` with a running `sum`, and passes each item to `also(is_first, item)`.
  template <class Sum, class Also>
  MYSCAN_DEVICE void scan(int rows, Sum& sum, Also also) {
    int row = 0;
#pragma unroll 1
    for (; row + batch <= rows; row += batch) scan_batch(row, batch, sum, also);
    if (row < rows) scan_batch(row, rows - row, sum, also);
  }

 private:
  template <class Sum, class Also>
  MYSCAN_DEVICE void scan_batch(int row, int count, Sum& sum, Also& also) {
    words<loaded> items[batch] = {};
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (i % 4 == 0 && i >= count) break;
      if (i < count)
        items[i] = words<loaded>::of(device::read_as<loaded, value>(job.in, index_t{position + i * stride}));
    }
    device::issue_loads();
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (i >= count) break;
      const held<acc> item = device::hold(device::convert<acc>(items[i].get()));
      const auto taken = device::take_vector<1>(sum, job.op, row + i, 1, [&](int /*j*/) { return item; });
      device::write_at(job.out, index_t{position + i * stride}, device::object_in(sum.add(job.op, i, taken(0))));
      also(row, i, item);
    }
    position += count * stride;
  }
};

template <class Job>
__global__ void column_walk_kernel(Job job, int length, unsigned stride, full_shape full, unsigned count) {
  using held_acc = held<typename Job::accumulator>;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= count) return;
  column_walk<Job> walk{job, column / stride * (length - 1) * stride + column, stride};
  const held_acc init = device::hold_init<typename Job::accumulator>(job.init, column);
  const auto write_total = [&]([[maybe_unused]] const held_acc& total) {
    if constexpr (Job::has_totals) device::write_at(job.totals, index_t{column}, device::object_in(total));
  };

  if (length <= full.thread_rows) {
    auto sum = device::sum_after<Job>(prefix_t<Job, 1>{}, job.op, init, 0);
    walk.scan(length, sum, [](int, int, const held_acc&) {});
    return write_total(sum.value);
  }
  column_prefixes<Job> earlier;
#pragma unroll 1
  for (int rest = length;; rest -= full.thread_rows) {
    auto sum = device::sum_after<Job>(earlier.prefix(job.op), job.op, init, 0);
    held_acc own = device::placeholder<held_acc>();
    walk.scan(detail::smaller(rest, full.thread_rows), sum, [&](int row, int i, const held_acc& item) {
      own = device::combine_if(i > 0 || row > 0, job.op, own, item);
      device::cut_chain<typename Job::op_type>(i, own);
    });
    if (rest <= full.thread_rows) return write_total(sum.value);
    earlier.add(job.op, own, full.thread_tiles);
  }
}

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
