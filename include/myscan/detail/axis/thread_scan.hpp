// How a thread goes down a column in shared memory. Results replace the items.
#pragma once

#include <myscan/detail/axis/packing.hpp>
#include <myscan/detail/scan/thread_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// With `Vectors`, columns are rows, which may be read in the vectors of that layout.
/// Otherwise, with a `Step` of -1, items lie backwards from the first.
template <class Job, class Items, int Capacity, class Vectors, int Step>
class thread_scan {
  using acc = typename Job::accumulator;
  using held_acc = held<acc>;
  using staged = typename Items::staged;
  using result = typename Items::result;
  using unit = typename Items::bits;
  static constexpr bool narrow = sizeof(acc) <= order::largest_widened_type;

 public:
  MYSCAN_HOST_DEVICE static constexpr int vector_items() {
    if constexpr (is_given<Vectors>) {
      return Vectors::vector_items;
    } else {
      return 1;
    }
  }

  MYSCAN_DEVICE thread_scan(Job& job, char* items, int row_pitch, vectorized vectors)
      : job_(job),
        items_(items),
        row_bytes_(Step * (is_given<Vectors> ? 1 : row_pitch) * int{sizeof(staged)}),
        vectors_(is_given<Vectors> ? vectors : vectorized::no_items) {}

  MYSCAN_DEVICE bool are_short(int rows) const {
    return vectors_ == vectorized::no_items && rows <= schedule::short_column_rows;
  }

  /// Reduces the `rows` from item `first` down.
  MYSCAN_DEVICE held_acc reduce(int first, int rows) {
    held_acc sum = device::placeholder<held_acc>();
    if constexpr (is_given<Vectors>) {
      if (vectors_ == vectorized::all_items && rows == Vectors::thread_items) {
        return device::reduce_thread_items<Vectors, false>(from(first), 0, 0, job_.op);
      }
    }
    const auto add = [&](int row, int i, const held_acc& item) {
      sum = device::combine_if(i > 0 || row > 0, job_.op, sum, item);
      device::cut_chain<typename Job::op_type>(i, sum);
    };
    const auto singly = [&](int row, int count, const unit* items, char* /*top*/) {
#pragma unroll
      for (int i = 0; i < largest_batch; ++i) {
        if (i < count) add(row, i, as_accumulator(items[i]));
      }
    };
    go_down(first, rows, none{}, singly, add);
    return sum;
  }

  /// Scans them, and returns the last inclusive result.
  template <class Prefix>
  MYSCAN_DEVICE held_acc scan(int first, int rows, const Prefix& before, const held_acc& init) {
    auto sum = device::sum_after<Job>(before, job_.op, init, 0);
    const auto singly = [&](int row, int count, const unit* items, char* top) {
      const auto item =
          device::take_vector<largest_batch>(sum, job_.op, row, count, [&](int i) { return as_accumulator(items[i]); });
#pragma unroll
      for (int i = 0; i < largest_batch; ++i) {
        if (i < count) write(top + i * row_bytes_, sum.add(job_.op, i, item(i)));
      }
    };
    go_down(first, rows, sum, singly,
            [&](int /*row*/, int i, const held_acc& item) { return sum.add(job_.op, i, item); });
    return sum.value;
  }

  /// A whole warp scans `count` columns that are one thread tile of a few `rows`, with the results that `scan` would
  /// give. Finding such a column costs more than scanning it, so a lane goes down several together. Column i starts at
  /// item `first(i)` and from `init_of(i)`, and `end(i, total)` follows it.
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
        return init_encloses ? device::combine(job_.op, inits[i].get(), sum) : sum;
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
          const bool combines = exists(i) && (!is_first || (Job::has_init && !init_encloses));
          const held_acc sum = device::combine_if(combines, job_.op, before, items[i].get());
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
  // Bytes are too slow to read singly, so a row that is not made of vectors is still read in them between its ends.
  static constexpr bool reads_inner_vectors = is_given<Vectors> && vector_items() == max_vector_bytes;
  static constexpr int batch = narrow ? schedule::column_batch : 1;
  static constexpr int largest_batch = reads_inner_vectors ? detail::larger(vector_items() - 1, int{batch}) : batch;

  MYSCAN_DEVICE char* place_of(int item) const { return items_ + Step * item * int{sizeof(staged)}; }

  MYSCAN_DEVICE shared_items<staged, 0> from(int first) const { return {place_of(first)}; }

  MYSCAN_DEVICE static held_acc as_accumulator(unit item) { return device::hold(Items::item_in(item)); }
  MYSCAN_DEVICE static void write(char* place, const held_acc& sum) {
    using bits = byte_vector<sizeof(result)>;
    *reinterpret_cast<bits*>(place) =
        device::extract<bits>(words<result>::of(Items::result_of(device::object_in(sum))));
  }

  /// Calls `each(row, i, item)` for the items that lie in vectors from some `row` on, as `for_each_item` does with
  /// `sum`, and `singly(row, count, items, top)` for each batch of the others, once all of it is loaded.
  template <class Sum, class Singly, class Each>
  MYSCAN_DEVICE void go_down(int first, int rows, [[maybe_unused]] Sum&& sum, Singly singly,
                             [[maybe_unused]] Each each) const {
    int row = 0;
    if constexpr (is_given<Vectors>) {
      if (vectors_ == vectorized::all_items) return visit_vectors(first, 0, rows, sum, each);
    }
    if constexpr (reads_inner_vectors) {
      if (vectors_ == vectorized::inner_items) {
        const auto address = static_cast<unsigned>(__cvta_generic_to_shared(place_of(first)));
        row = detail::smaller(rows, axis::items_before_vector(address, sizeof(staged), vector_items()));
        if (row > 0) visit<vector_items() - 1>(place_of(first), 0, row, singly);
        const int count = (rows - row) & -vector_items();
        if (count > 0) visit_vectors(first, row, count, sum, each);
        row += count;
        if (row < rows) visit<vector_items() - 1>(place_of(first + row), row, rows - row, singly);
        return;
      }
    }
    char* top = place_of(first);
#pragma unroll 1
    for (; row + batch <= rows; row += batch, top += batch * row_bytes_) visit<batch>(top, row, batch, singly);
    if (batch > 1 && row < rows) visit<batch>(top, row, rows - row, singly);
  }

  template <class Sum, class F>
  MYSCAN_DEVICE void visit_vectors(int first, int row, int count, Sum& sum, F& f) const {
    const auto items = from(first + row);
    device::for_each_item<Vectors, item_loop::rolled>(
        items, 0, count, shared_items<result, 0>{items.bytes}, sum, job_.op,
        [&](int i, const held_acc& item) { return f(row, i, item); }, row);
  }

  template <int Batch, class F>
  MYSCAN_DEVICE void visit(char* top, int row, int count, F& f) const {
    unit items[largest_batch] = {};
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      if (i < count) items[i] = Items::template fetch<Capacity>(top + i * row_bytes_);
    }
    f(row, detail::smaller(count, Batch), items, top);  // the bound lets the compiler drop the rest
  }

  Job& job_;
  char* items_;
  int row_bytes_;
  vectorized vectors_;
};

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
