// How a thread goes down a column in shared memory. Results replace the items.
#pragma once

#include <myscan/detail/device/tile/run_loop.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// With `Pieces`, columns are rows, which are read in the pieces of that layout if they start at whole ones.
/// With a `Step` of -1, items lie backwards from the first.
template <class Job, class Items, int Capacity, class Pieces, int Step>
class slab_scan {
  using acc = typename Job::accumulator;
  using held_acc = held<acc>;
  using staged = typename Items::staged;
  using result = typename Items::result;
  using unit = typename Items::bits;
  struct run_layout : Pieces {
    static constexpr int step = Step;
  };
  static constexpr bool narrow = sizeof(acc) <= order::largest_widened_type;
  static constexpr int batch = narrow ? schedule::slab_batch : 1;

 public:
  MYSCAN_HOST_DEVICE static constexpr int piece_items() {
    if constexpr (is_given<Pieces>) {
      return Pieces::piece_items;
    } else {
      return 1;
    }
  }

  MYSCAN_DEVICE slab_scan(Job& job, char* items, int row_bytes, bool in_pieces)
      : job_(job),
        items_(items),
        row_bytes_(Step * (is_given<Pieces> ? int{sizeof(staged)} : row_bytes)),
        in_pieces_(is_given<Pieces> && in_pieces) {}

  MYSCAN_DEVICE bool are_short(int rows) const { return !in_pieces_ && rows <= schedule::short_column_rows; }

  /// Reduces the `rows` from item `first` down.
  MYSCAN_DEVICE held_acc reduce(int first, int rows) {
    held_acc sum = device::placeholder<held_acc>();
    if constexpr (is_given<Pieces>) {
      if (in_pieces_) return device::reduce_run<run_layout, false>(from<staged>(first), 0, 0, job_.op);
    }
    for_each_batch(first, rows, [&](int row, int count, const unit* items, char* /*top*/) {
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (i < count) sum = device::join_if(i > 0 || row > 0, job_.op, sum, as_accumulator(items[i]));
        device::cut_chain<typename Job::op_type>(i, sum);
      }
    });
    return sum;
  }

  /// Scans them, and returns the last inclusive result.
  template <class Prefix>
  MYSCAN_DEVICE held_acc scan(int first, int rows, const Prefix& before, const held_acc& init) {
    auto sum = device::sum_after<Job>(before, job_.op, init, 0);
    if constexpr (is_given<Pieces>) {
      if (in_pieces_) {
        device::for_each_item<run_layout, run_loop::rolled>(
            from<staged>(first), 0, rows, from<result>(first), sum, job_.op,
            [&](int i, const held_acc& item) { return sum.add(job_.op, i, item); });
        return sum.value;
      }
    }
    for_each_batch(first, rows, [&](int row, int count, const unit* items, char* top) {
      const auto item =
          device::take_piece<batch>(sum, job_.op, row, count, [&](int i) { return as_accumulator(items[i]); });
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (i < count) write(top + i * row_bytes_, sum.add(job_.op, i, item(i)));
      }
    });
    return sum.value;
  }

  /// A whole warp scans `count` columns that are one slab of a few `rows`, with the results that `scan` would give.
  /// Finding such a column costs more than scanning it, so a lane goes down several together. Column i starts at item
  /// `first(i)` and from `init_of(i)`, and `end(i, total)` follows it.
  template <class First, class InitOf, class End>
  MYSCAN_DEVICE void scan_short(int count, int rows, int lane, First first, InitOf init_of, End end) {
    constexpr int together = narrow ? schedule::short_column_batch : 1;
    constexpr bool init_encloses = Job::has_init && Job::nested;
#pragma unroll 1
    for (int column = lane; column < count; column += together * warp_lanes) {
      const auto exists = [&](int i) { return i * warp_lanes < count - column; };
      words<held_acc> sums[together] = {};
      words<held_acc> inits[together];
      char* places[together];
#pragma unroll
      for (int i = 0; i < together; ++i) {
        inits[i] = words<held_acc>::of(init_of(exists(i) ? column + i * warp_lanes : column));
        places[i] = place_of(first(column + i * warp_lanes));
      }
      const auto result_of = [&](int i, const held_acc& sum) {
        return init_encloses ? device::join(job_.op, inits[i].get(), sum) : sum;
      };

      const auto scan_row = [&](bool is_first) {
        words<held_acc> items[together] = {};
#pragma unroll
        for (int i = 0; i < together; ++i) {
          if (exists(i)) items[i] = words<held_acc>::of(as_accumulator(Items::template fetch<Capacity>(places[i])));
        }
#pragma unroll
        for (int i = 0; i < together; ++i) {
          const held_acc before = (is_first ? inits[i] : sums[i]).get();
          const bool joins = exists(i) && (!is_first || (Job::has_init && !init_encloses));
          const held_acc sum = device::join_if(joins, job_.op, before, items[i].get());
          sums[i] = words<held_acc>::of(sum);
          if (exists(i))
            write(places[i], Job::exclusive && is_first ? before : result_of(i, Job::exclusive ? before : sum));
          places[i] += row_bytes_;
        }
      };
      scan_row(true);
#pragma unroll 1
      for (int row = 1; row < rows; ++row) scan_row(false);
#pragma unroll
      for (int i = 0; i < together; ++i) {
        if (Job::has_totals && exists(i)) end(column + i * warp_lanes, result_of(i, sums[i].get()));
      }
    }
  }

 private:
  MYSCAN_DEVICE char* place_of(int item) const { return items_ + Step * item * int{sizeof(staged)}; }

  template <class T>
  MYSCAN_DEVICE shared_items<T, 0> from(int first) const {
    return {place_of(Step > 0 ? first : first + piece_items() - 1)};
  }

  MYSCAN_DEVICE static held_acc as_accumulator(unit item) { return device::hold(Items::item_in(item)); }
  MYSCAN_DEVICE static void write(char* place, const held_acc& sum) {
    using bits = packet<sizeof(result)>;
    *reinterpret_cast<bits*>(place) =
        device::extract<bits>(words<result>::of(Items::result_of(device::object_in(sum))));
  }

  /// Calls `f(row, count, items, top)` for each batch of rows, once all of it is loaded.
  template <class F>
  MYSCAN_DEVICE void for_each_batch(int first, int rows, F f) const {
    char* top = place_of(first);
    const auto visit = [&](int row, int count) {
      unit items[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (i < count) items[i] = Items::template fetch<Capacity>(top + i * row_bytes_);
      }
      f(row, count, items, top);
      top += batch * row_bytes_;
    };
    int row = 0;
#pragma unroll 1
    for (; row + batch <= rows; row += batch) visit(row, batch);
    if (batch > 1 && row < rows) visit(row, rows - row);
  }

  Job& job_;
  char* items_;
  int row_bytes_;
  bool in_pieces_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
