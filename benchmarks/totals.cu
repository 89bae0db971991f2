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
  [[nodiscard]] __host__ __device__ float* totals(const arena& a) const {
    return as<float>(a.out) + (a.size + 63) / 64 * 64;
  }
};

struct write_input {
  arena a;
  rows r;
  __device__ void operator()(index_t i) const {
    if (i < a.size) as<float>(a.in)[i] = random_item<float>(i);
    if (i <= r.count(a)) as<int>(a.aux)[i] = static_cast<int>(r.start(a, i));
  }
};

struct verify_row {
  arena a;
  rows r;
  bool exclusive;
  bool has_totals;

  __device__ void operator()(index_t row) const {
    float sum = 0;
    bool right = true;
    for (index_t i = r.start(a, row), end = r.start(a, row + 1); i < end; ++i) {
      const float before = sum;
      sum += random_item<float>(i);
      right &= as<float>(a.out)[i] == (exclusive ? before : sum);
    }
    if (!right || (has_totals && r.totals(a)[row] != sum)) atomicAdd(a.wrong, 1);
  }
};

template <bool Exclusive, bool Totals>
void add(rows r) {
  const std::string name = "totals/mean" + std::to_string(r.mean) + (r.empties ? "-empties" : "") +
                           (Exclusive ? "/exclusive" : "/inclusive") + (Totals ? "/with" : "/without");
  const double rows_per_item = (r.empties ? 2.0 : 1.0) / static_cast<double>(r.mean);
  workloads().push_back(
      {name, sizeof(float), 2 * sizeof(float) + rows_per_item * (sizeof(int) + (Totals ? sizeof(float) : 0)),
       [=](const arena& a) { for_each_index(a, std::max(a.size, r.count(a) + 1), write_input{a, r}); },
       [=](const arena& a) {
         const index_t floats = Totals ? r.totals(a) + r.count(a) - as<float>(a.out) : a.size;
         check(cudaMemsetAsync(a.out, 0xA5, floats * sizeof(float), a.stream));
       },
       [=](const arena& a) { for_each_index(a, r.count(a), verify_row{a, r, Exclusive, Totals}); }, 64});
  runners().push_back(
      {name, "myscan", [=](const arena& a) {
         const auto scan = [&](auto... options) {
           myscan::scan(myscan::par_nosync.on(a.stream), as<float>(a.in), as<float>(a.in) + a.size, as<float>(a.out),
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
           of_kind(myscan::total_to(r.totals(a)));
         } else {
           of_kind();
         }
       }});
}

bool register_all() {
  for (const bool empties : {false, true}) {
    for (const index_t mean : {1, 4, 32, 1000}) {
      add<false, false>({mean, empties});
      add<false, true>({mean, empties});
      add<true, false>({mean, empties});
      add<true, true>({mean, empties});
    }
  }
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
