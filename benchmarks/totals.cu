// Scans by offsets with and without a total for each segment.
#include <myscan/myscan.hpp>

#include "data.cuh"

namespace bench {
namespace {

/// Rows of random lengths. With `empties`, about half of all rows are empty, in random places.
struct rows {
  index_t mean;
  bool empties;

  [[nodiscard]] __host__ __device__ index_t count(const arena& a) const {
    return ((a.size - 1) / mean + 1) * (empties ? 2 : 1);
  }
  [[nodiscard]] __device__ index_t start(const arena& a, index_t row) const {
    const index_t filled = empties ? (row + static_cast<index_t>(noise(row) & row & 1)) / 2 : row;
    return row == count(a) ? a.size : min(segment_start(filled, mean), a.size);
  }
  template <class T>
  [[nodiscard]] __host__ __device__ T* totals(const arena& a) const {
    return as<T>(a.out) + (a.size + 63) / 64 * 64;
  }
};

template <class T>
struct write_input {
  arena a;
  rows r;
  __device__ void operator()(index_t i) const {
    if (i < a.size) as<T>(a.in)[i] = random_item<T>(i);
    if (i <= r.count(a)) as<int>(a.aux)[i] = static_cast<int>(r.start(a, i));
  }
};

template <class T>
struct verify_row {
  arena a;
  rows r;
  bool exclusive;
  bool has_totals;

  __device__ void operator()(index_t row) const {
    T sum{};
    bool right = true;
    for (index_t i = r.start(a, row), end = r.start(a, row + 1); i < end; ++i) {
      const T before = sum;
      sum = static_cast<T>(sum + random_item<T>(i));
      right &= as<T>(a.out)[i] == (exclusive ? before : sum);
    }
    if (!right || (has_totals && r.totals<T>(a)[row] != sum)) atomicAdd(a.wrong, 1);
  }
};

template <class T, bool Exclusive, bool Totals>
void add(const std::string& type, rows r) {
  const std::string name = "totals/" + type + "/mean" + std::to_string(r.mean) + (r.empties ? "-empties" : "") +
                           (Exclusive ? "/exclusive" : "/inclusive") + (Totals ? "/with" : "/without");
  const double rows_per_item = (r.empties ? 2.0 : 1.0) / static_cast<double>(r.mean);
  workloads().push_back(
      {name, sizeof(T), 2 * sizeof(T) + rows_per_item * (sizeof(int) + (Totals ? sizeof(T) : 0)),
       [=](const arena& a) { for_each_index(a, std::max(a.size, r.count(a) + 1), write_input<T>{a, r}); },
       [=](const arena& a) {
         const index_t items = Totals ? r.totals<T>(a) + r.count(a) - as<T>(a.out) : a.size;
         check(cudaMemsetAsync(a.out, 0xA5, items * sizeof(T), a.stream));
       },
       [=](const arena& a) { for_each_index(a, r.count(a), verify_row<T>{a, r, Exclusive, Totals}); }, 64});
  runners().push_back({name, "myscan", [=](const arena& a) {
                         const auto scan = [&](auto... options) {
                           myscan::scan(
                               myscan::par_nosync.on(a.stream), as<T>(a.in), as<T>(a.in) + a.size, as<T>(a.out),
                               myscan::by_offsets(as<int>(a.aux), as<int>(a.aux) + r.count(a) + 1), options...);
                         };
                         const auto of_kind = [&](auto... options) {
                           if constexpr (Exclusive) {
                             scan(myscan::exclusive, options...);
                           } else {
                             scan(options...);
                           }
                         };
                         if constexpr (Totals) {
                           of_kind(myscan::total_to(r.totals<T>(a)));
                         } else {
                           of_kind();
                         }
                       }});
}

template <class T>
void add_type(const std::string& type, std::initializer_list<index_t> means) {
  for (const bool empties : {false, true}) {
    for (const index_t mean : means) {
      add<T, false, false>(type, {mean, empties});
      add<T, false, true>(type, {mean, empties});
      add<T, true, false>(type, {mean, empties});
      add<T, true, true>(type, {mean, empties});
    }
  }
}

bool register_all() {
  add_type<float>("f32", {1, 4, 32, 1000});
  add_type<__half>("half", {4, 32, 1000});
  add_type<std::uint16_t>("u16", {32});
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
