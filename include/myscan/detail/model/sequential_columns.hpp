// The sequential engine's way through columns.
#pragma once

#include <myscan/detail/iterators/description.hpp>
#include <myscan/detail/model/cursors.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::sequential {

/// The running sums of some neighbouring columns. A thread of the GPU has little stack, and keeps one.
template <class Acc>
class column_sums {
 public:
#ifdef __CUDA_ARCH__
  static constexpr int capacity = 1;
#else
  static constexpr int capacity = detail::larger<int>(schedule::host_strip_bytes / sizeof(Acc), 1);
#endif

  MYSCAN_HOST_DEVICE column_sums() {}  // a defaulted one would be deleted
  column_sums(const column_sums&) = delete;
  column_sums& operator=(const column_sums&) = delete;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE ~column_sums() {
    while (count_ > 0) sums_[--count_].~Acc();
  }

  /// Called for each column in turn.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE void start(index_t i, Acc&& sum) {
    ::new (static_cast<void*>(sums_ + i)) Acc(cstd::move(sum));
    if constexpr (!cstd::is_trivially_destructible_v<Acc>) ++count_;
  }
  MYSCAN_HOST_DEVICE Acc& operator[](index_t i) { return sums_[i]; }
  MYSCAN_HOST_DEVICE Acc* from(index_t i) { return sums_ + i; }

 private:
  union {
    Acc sums_[capacity];
  };
  int count_ = 0;
};

/// Takes the steps of the `Engine` in sequential.hpp.
template <class Engine, class In, class Out, class Totals>
class column_scan {
  using problem_type = typename Engine::problem_type;
  using acc = typename Engine::acc;
  using operand = typename Engine::operand;
  using common_start = typename Engine::common_start;
  static constexpr bool reverse = Engine::reverse;

 public:
  /// Takes neighbouring columns together, row by row, so that it goes through memory in order.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static Out execute(problem_type& p, const common_start& common) {
    const column_segments shape = p.segments;
    const index_t size = p.size();
    const index_t count = detail::count_segments(shape, size);
    if (size == 0) {
      for (index_t column = 0; column < count; ++column)
        Engine::write_empty_total(p, Engine::start_of(p, common, column), column);
      return p.out;
    }
    constexpr index_t widest = column_sums<acc>::capacity;
    for (index_t slice = 0; slice < count; slice += shape.stride) {
      for (index_t column = 0; column < shape.stride; column += widest) {
        const index_t top = slice * shape.length + column + (reverse ? (shape.length - 1) * shape.stride : 0);
        scan_strip(p, common, shape, slice + column, top, detail::smaller(shape.stride - column, widest));
      }
    }
    return detail::advanced(p.out, size);
  }

 private:
  /// Scans `width` columns from number `first` on, which starts at position `top`. Its cursors are local, so no store
  /// of a result can change them.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void scan_strip(problem_type& p, const common_start& common, column_segments shape,
                                            index_t first, index_t top, index_t width) {
    const index_t pitch = reverse ? -shape.stride : shape.stride;
    column_sums<acc> sums;
    cursor<In, false> head{detail::advanced(p.first, top)};
    cursor<Out, false> head_out{detail::advanced(p.out, top)};
    for (index_t i = 0; i < width; ++i) {
      counted_boundary one{1};
      sums.start(i, Engine::scan_segment(p, Engine::start_of(p, common, first + i), head, head_out, one));
    }
    if (width < schedule::host_narrow_columns) {
      for (index_t row = 1; row < shape.length; row += schedule::host_band_rows) {
        const index_t rows = detail::smaller<index_t>(shape.length - row, schedule::host_band_rows);
        for (index_t i = 0; i < width; ++i) scan_down(p, sums[i], top + row * pitch + i, pitch, rows);
      }
    } else {
      constexpr index_t piece = detail::larger<index_t>(schedule::host_piece_bytes / sizeof(acc), 1);
      for (index_t row = 1; row < shape.length; ++row) {
        for (index_t i = 0; i < width; i += piece) {
          scan_across(p, sums.from(i), top + row * pitch + i, detail::smaller(width - i, piece));
        }
      }
    }
    if constexpr (is_given<Totals>) {
      cursor<Totals, false> totals{detail::advanced(p.totals, first)};
      for (index_t i = 0; i < width; ++i) sequential::write_next(totals, sums[i]);
    }
  }

  /// Takes one column down some rows from position `at`, with its sum in a register.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void scan_down(problem_type& p, acc& kept, index_t at, index_t pitch, index_t rows) {
    const In first = p.first;
    const Out results = p.out;
    acc sum = cstd::move(kept);
    for (; rows > 0; --rows, at += pitch) {
      cursor<In, false> in{detail::advanced(first, at)};
      cursor<Out, false> out{detail::advanced(results, at)};
      Engine::step(p, sum, in, out);
    }
    kept = cstd::move(sum);
  }

  /// Asks for the cache lines of `count` later results. The stores of sums would wait behind those that miss the cache.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void prefetch_after([[maybe_unused]] Out& out, [[maybe_unused]] index_t count) {
#ifndef __CUDA_ARCH__
    using result = value_t<Out>;
    if constexpr (is_contiguous<Out> && cstd::is_arithmetic_v<result> &&
                  cstd::is_lvalue_reference_v<dereference_t<Out>>) {
      const auto later = reinterpret_cast<cstd::uintptr_t>(&*out) + 2 * schedule::host_piece_bytes;
      for (cstd::size_t byte = 0; byte < count * sizeof(result); byte += schedule::host_line_bytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(later + byte), 1);  // NOLINT(performance-no-int-to-ptr)
      }
    }
#endif
  }

  /// Takes `width` columns through one row. Narrow numbers are read a vector at a time, so that the compiler need not
  /// prove that the output spares them.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void scan_across(problem_type& p, acc* sums, index_t at, index_t width) {
    cursor<In, false> in{detail::advanced(p.first, at)};
    cursor<Out, false> out{detail::advanced(p.out, at)};
    prefetch_after(out.it, width);
    index_t i = 0;
    if constexpr (cstd::is_integral_v<acc> && cstd::is_integral_v<operand> && sizeof(acc) < 4 &&
                  column_sums<acc>::capacity > 1) {
      constexpr int together = max_vector_bytes / sizeof(acc);
      for (; i + together <= width; i += together) {
        operand items[together];
        acc own[together];
        for (operand& item : items) item = Engine::read_item(p, in);
        ::memcpy(own, &sums[i], sizeof own);
        for (int j = 0; j < together; ++j) Engine::take(p, own[j], items[j], out);
        ::memcpy(&sums[i], own, sizeof own);
      }
    }
    for (; i < width; ++i) Engine::step(p, sums[i], in, out);
  }
};

}  // namespace detail::sequential
MYSCAN_END_NAMESPACE
