// Times myscan, CUB, stock Thrust and a copy in one run, and checks every result that it times.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <regex>

#include "registry.hpp"
#include "report.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(usage: myscan_benchmark [options]
  --filter REGEX   only the cases whose names match
  --peers REGEX    only the peers whose names match
  --items N        N items, in place of 1 GiB of values; rounded down to whole rows
  --sweep          lengths from 1 to 2^30: the powers of two, and one between each two
  --in-a-row N     times N calls that follow each other, and reports the mean
  --enqueue        times the host's work for a call, in place of the GPU's
  --list           the names of the cases
  --csv FILE       also write the measurements as CSV
  --json FILE      or as JSON
Percentages are of a copy of the same bytes; for the call/ cases, of an empty kernel and a synchronize; for the
sharing/ cases, of the same work alone; for the host/ cases, of a loop over rows.
)";

struct settings {
  std::regex filter{""};
  std::regex peers{""};
  std::vector<index_t> sizes;  // none: 1 GiB of values
  int in_a_row = 1;
  bool enqueue = false;
  bool list = false;
  std::string csv;
  std::string json;
};

constexpr index_t most_items = index_t{1} << 30;
constexpr index_t most_bytes = index_t{16} << 30;  // of one array

settings parse(const std::vector<std::string>& arguments) {
  settings s;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    const auto value = [&]() -> const std::string& {
      if (++i == arguments.size()) throw std::invalid_argument(flag + " needs a value");
      return arguments[i];
    };
    const auto number = [&](index_t most) {
      const std::string& text = value();
      if (!std::regex_match(text, std::regex("[1-9][0-9]{0,9}")) || std::stoll(text) > most) {
        throw std::invalid_argument(flag + " takes a whole number from 1 to " + std::to_string(most));
      }
      return std::stoll(text);
    };
    if (flag == "--filter") {
      s.filter = value();
    } else if (flag == "--peers") {
      s.peers = value();
    } else if (flag == "--items") {
      s.sizes.push_back(number(most_items));
    } else if (flag == "--in-a-row") {
      s.in_a_row = static_cast<int>(number(200));
    } else if (flag == "--sweep") {
      for (index_t size = 1; size <= most_items; size *= 2) {
        if (size >= 8) s.sizes.push_back(size / 10 * 7 + 5);
        s.sizes.push_back(size);
      }
    } else if (flag == "--enqueue") {
      s.enqueue = true;
    } else if (flag == "--list") {
      s.list = true;
    } else if (flag == "--csv") {
      s.csv = value();
    } else if (flag == "--json") {
      s.json = value();
    } else {
      throw std::invalid_argument("unknown option " + flag);
    }
  }
  return s;
}

std::vector<index_t> sizes_for(const workload& w, const settings& s) {
  if (s.sizes.empty()) return {(index_t{1} << 30) / w.value_bytes / w.granularity * w.granularity};
  std::vector<index_t> sizes;
  for (const index_t size : s.sizes) {
    const index_t whole = size / w.granularity * w.granularity;
    if (whole > 0 && whole * w.value_bytes <= most_bytes) sizes.push_back(whole);
  }
  return sizes;
}

/// Keeps the GPU busy while the host enqueues, so that events time the GPU alone.
__global__ void hold_kernel(int calls) {
  for (const long long start = clock64(); clock64() - start < 70'000 + 30'000LL * calls;) {
  }
}

class timer {
 public:
  timer(std::size_t buffer_bytes, const settings& s) : in_a_row_(s.in_a_row), times_host_(s.enqueue) {
    memory_.storage_bytes = buffer_bytes / 8 * 9;  // for a list of segments of 4 items
    for (char** buffer : {&memory_.in, &memory_.aux, &memory_.out}) check(cudaMalloc(buffer, buffer_bytes));
    check(cudaMalloc(&memory_.storage, memory_.storage_bytes));
    check(cudaMalloc(&memory_.wrong, sizeof *memory_.wrong));
    check(cudaMemset(memory_.wrong, 0, sizeof *memory_.wrong));
    check(cudaStreamCreate(&memory_.stream));
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }

  [[nodiscard]] const arena& memory() const { return memory_; }

  std::vector<measurement> measure(const workload& w, index_t size, const std::regex& peers) {
    memory_.size = size;
    w.fill(memory_);
    const double bytes = w.moved_bytes * static_cast<double>(size);
    const double copy = median_microseconds(w, {}, [&](const arena& a) {
      check(cudaMemcpyAsync(a.out, a.in, static_cast<std::size_t>(bytes / 2), cudaMemcpyDeviceToDevice, a.stream));
    });
    std::vector<measurement> results{{w.name, "copy", size, copy, bytes, copy}};
    for (const runner& r : runners()) {
      if (r.workload != w.name || !std::regex_search(r.peer, peers)) continue;
      try {
        results.push_back({w.name, r.peer, size, median_microseconds(w, w.verify, r.run), bytes, copy});
      } catch (const not_offered&) {
        continue;
      }
      require_right(memory_, w.name, r.peer);
    }
    return results;
  }

 private:
  double median_microseconds(const workload& w, const step& verify, const step& run) {
    std::vector<float> times(memory_.size * w.value_bytes < (64 << 20) ? 32 : 10);
    for (float& milliseconds : times) {
      w.reset(memory_);
      hold_kernel<<<1, 1, 0, memory_.stream>>>(in_a_row_);
      check(cudaEventRecord(start_, memory_.stream));
      const auto began = std::chrono::steady_clock::now();
      for (int call = 0; call < in_a_row_; ++call) run(memory_);
      const std::chrono::duration<float, std::milli> on_host = std::chrono::steady_clock::now() - began;
      check(cudaEventRecord(stop_, memory_.stream));
      if (verify) verify(memory_);
      check(cudaStreamSynchronize(memory_.stream));
      check(cudaEventElapsedTime(&milliseconds, start_, stop_));
      if (times_host_) milliseconds = on_host.count();
    }
    return median(times.begin() + 1, times.end()) * 1e3 / in_a_row_;  // the first run is the warm-up
  }

  int in_a_row_;
  bool times_host_;
  arena memory_{};
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

std::ofstream open(const std::string& path) {
  std::ofstream file;
  if (!path.empty()) file.open(path);
  if (!file) throw std::runtime_error("cannot write " + path);
  return file;
}

/// Cases that the host's clock times. They choose their own lengths, and each group runs whole.
struct wall_group {
  const char* name;
  std::vector<measurement> (*measure)(const arena&);
};
constexpr wall_group wall_groups[] = {
    {"call/", measure_calls}, {"sharing/", measure_sharing}, {"host/", measure_host_columns}};

void run(const settings& s) {
  std::vector<std::pair<const workload*, index_t>> plan;
  std::size_t buffer_bytes = std::size_t{64} << 20;
  for (const workload& w : workloads()) {
    if (!std::regex_search(w.name, s.filter) || (w.in_place && s.in_a_row > 1)) continue;
    if (s.list) std::puts(w.name.c_str());
    for (const index_t size : sizes_for(w, s)) {
      plan.emplace_back(&w, size);
      const double widest = std::max<double>(w.value_bytes, w.moved_bytes / 2);
      buffer_bytes = std::max(buffer_bytes, static_cast<std::size_t>(widest * static_cast<double>(size + 256)));
    }
  }
  std::vector<wall_group> groups;
  for (const wall_group& group : wall_groups) {
    if (!std::regex_search(group.name, s.filter) || !s.sizes.empty()) continue;
    if (s.list) std::puts(group.name);
    groups.push_back(group);
  }
  if (s.list) return;
  if (plan.empty() && groups.empty()) throw std::invalid_argument("no case matches; --list names them");

  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s, CUDA %d.%d\n", device.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  std::ofstream csv = open(s.csv);
  std::ofstream json = open(s.json);
  timer t(buffer_bytes, s);

  std::vector<measurement> all;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const std::vector<measurement> row = t.measure(*plan[i].first, plan[i].second, s.peers);
    std::printf("[%3zu/%zu] ", i + 1, plan.size());
    print_row(row);
    all.insert(all.end(), row.begin(), row.end());
  }
  for (const wall_group& group : groups) {
    for (const measurement& m : group.measure(t.memory())) {
      print_row({m});
      all.push_back(m);
    }
  }
  if (csv.is_open()) write_csv(csv, device.name, all);
  if (json.is_open()) write_json(json, device.name, all);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments == std::vector<std::string>{"--help"}) return std::fputs(bench::usage, stdout) < 0 ? 1 : 0;
    bench::run(bench::parse(arguments));
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "myscan_benchmark: %s\n%s", error.what(), bench::usage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "myscan_benchmark: %s\n", error.what());
    return 1;
  }
}
