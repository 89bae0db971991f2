// The scans that only myscan offers, on floats.
#include <myscan/myscan.hpp>

#include "data.cuh"

namespace bench {
namespace {

auto policy(const arena& a) { return myscan::par_nosync.on(a.stream); }

template <class... Options>
void scan(const arena& a, Options... options) {
  myscan::scan(policy(a), as<float>(a.in), as<float>(a.in) + a.size, as<float>(a.out), options...);
}

void poison(const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, (a.size + 1) * sizeof(float), a.stream)); }

/// Which item comes before which in a scan.
struct order {
  index_t step = 1;  // from an item to the next; negative in reverse
  index_t mean = 0;  // of the lengths of random segments, if there are any
  index_t tiny = 0;  // if not zero, only this many items are in random segments, and the rest in one

  __device__ bool is_head(index_t i, index_t size) const {
    if (mean != 0) return tiny != 0 && i >= tiny ? i == tiny : starts_segment(i, mean);
    return i == (step < 0 ? size - 1 : 0);
  }
};

struct write_item {
  arena a;
  __device__ void operator()(index_t i) const { as<float>(a.in)[i] = random_item<float>(i); }
};

struct verify_item {
  arena a;
  order o;
  bool has_total;

  __device__ void operator()(index_t i) const {
    const float* out = as<float>(a.out);
    const float expected = random_item<float>(i) + (o.is_head(i, a.size) ? 0 : out[i - o.step]);
    if (out[i] != expected || (has_total && i == a.size - 1 && out[a.size] != expected)) atomicAdd(a.wrong, 1);
  }
};

void add(const std::string& name, order o, double extra_bytes, const step& fill_segments, const step& run) {
  const step fill = [=](const arena& a) {
    for_each_index(a, a.size, write_item{a});
    if (fill_segments) fill_segments(a);
  };
  const bool has_total = name == "option/total_to";
  const step verify = [=](const arena& a) { for_each_index(a, a.size, verify_item{a, o, has_total}); };
  workloads().push_back({name, sizeof(float), 2 * sizeof(float) + extra_bytes, fill, poison, verify});
  runners().push_back({name, "myscan", run});
}

struct write_flag {
  arena a;
  index_t mean;
  __device__ void operator()(index_t i) const { as<bool>(a.aux)[i] = starts_segment(i, mean); }
};

/// With `tiny` set, each random segment is followed by an empty one, and one huge segment comes last.
struct write_offset {
  arena a;
  order o;

  __host__ __device__ index_t count() const {
    return o.tiny != 0 ? 2 * (o.tiny / o.mean) + 1 : (a.size - 1) / o.mean + 1;
  }
  __device__ void operator()(index_t s) const {
    const index_t start = o.tiny != 0 ? min(segment_start((s + 1) / 2, o.mean), o.tiny) : segment_start(s, o.mean);
    as<int>(a.aux)[s] = static_cast<int>(s == count() ? a.size : min(start, a.size));
  }
};

void add_by_offsets(const std::string& name, order o, double segments_per_item) {
  add(
      "segments/" + name, o, segments_per_item * sizeof(int),
      [=](const arena& a) { for_each_index(a, write_offset{a, o}.count() + 1, write_offset{a, o}); },
      [=](const arena& a) {
        scan(a, myscan::by_offsets(as<int>(a.aux), as<int>(a.aux) + write_offset{a, o}.count() + 1));
      });
}

struct write_count {
  arena a;
  __device__ void operator()(index_t i) const { as<int>(a.in)[i] = static_cast<int>(noise(i) % 4); }
};

struct verify_offset {
  arena a;
  __device__ void operator()(index_t i) const {
    const int* out = as<int>(a.out);
    if (out[i] != (i == 0 ? 0 : out[i - 1] + as<int>(a.in)[i - 1])) atomicAdd(a.wrong, 1);
  }
};

void add_offsets() {
  workloads().push_back({"option/offsets", sizeof(int), 2 * sizeof(int),
                         [](const arena& a) { for_each_index(a, a.size, write_count{a}); }, poison,
                         [](const arena& a) { for_each_index(a, a.size + 1, verify_offset{a}); }});
  runners().push_back({"option/offsets", "myscan", [](const arena& a) {
                         myscan::offsets(policy(a), as<int>(a.in), as<int>(a.in) + a.size, as<int>(a.out));
                       }});
}

bool register_all() {
  add("option/reverse", {-1}, 0, {}, [](const arena& a) { scan(a, myscan::reverse); });
  add("option/total_to", {}, 0, {}, [](const arena& a) { scan(a, myscan::total_to(as<float>(a.out) + a.size)); });
  add_offsets();
  add(
      "segments/flags", {1, 32}, sizeof(bool), [](const arena& a) { for_each_index(a, a.size, write_flag{a, 32}); },
      [](const arena& a) { scan(a, myscan::by_flags(as<bool>(a.aux))); });
  for (const index_t mean : {32, 1000, 1'000'000}) {
    add_by_offsets("offsets-mean" + std::to_string(mean), {1, mean}, 1.0 / static_cast<double>(mean));
  }
  add_by_offsets("offsets-skewed", {1, 4, 1 << 24}, 1.0 / 32);
  workloads().back().granularity = 1 << 28;
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
