// Sees the plans that this thread's scans get, and forces others.
#pragma once

#include "gpu.cuh"

namespace test {

namespace launch = myscan::detail::launch;

/// Replaces the planner for as long as it lives.
class planning {
 public:
  using choice = std::function<launch::plan(const launch::job_needs&, double)>;

  explicit planning(choice choose = launch::make_plan) : choose_(std::move(choose)) {
    current() = this;
    launch::planner = [](const launch::job_needs& job, double bytes_per_cycle) {
      return current()->plans.emplace_back(current()->choose_(job, bytes_per_cycle));
    };
  }
  ~planning() { launch::planner = launch::make_plan; }
  planning(const planning&) = delete;
  planning& operator=(const planning&) = delete;

  [[nodiscard]] bool saw_parking(bool parks) const {
    return std::any_of(plans.begin(), plans.end(), [&](const launch::plan& p) { return p.pace.parks == parks; });
  }

  std::vector<launch::plan> plans;

 private:
  static planning*& current() {
    static planning* one = nullptr;
    return one;
  }

  choice choose_;
};

/// Runs `body` with a thread for each column where that can be, and then with tiles for all.
inline void for_each_column_kernel(const std::function<void()>& body) {
  struct restore {
    decltype(launch::walks_columns) usual = launch::walks_columns;
    ~restore() { launch::walks_columns = usual; }
  } const at_end;
  launch::walks_columns = [](index_t, index_t, index_t, int, bool) { return true; };
  body();
  launch::walks_columns = [](index_t, index_t, index_t, int, bool) { return false; };
  body();
}

/// Enough tiles to close two groups, and for each block of a forced plan to take several.
template <class Acc>
index_t forced_size(bool segmented = false) {
  return tile_items<Acc>(segmented) * 72 + 77;
}

/// The plan of a long input on a tiny GPU. It takes only the kernel's block shapes from the library.
inline launch::plan forced_plan(const launch::job_needs& job, bool parks, int turn_bits) {
  launch::plan plan{job.tiles, (parks ? job.parked : job.whole).shape};
  plan.pace.parks = plan.shape.shared_bytes < job.whole.shape.shared_bytes;
  plan.pace.wave = 2;
  plan.pace.cycles = 2000;
  plan.pace.ahead = 5;
  if (!job.size_known) {
    plan.pace.turn_bits = 31;
    plan.blocks = 4;
  } else if (job.ordered) {
    plan.pace.turn_bits = turn_bits;
    plan.blocks = std::min(job.tiles, (job.tiles >> turn_bits) + 3);
  }
  return plan;
}

/// Runs `body` under its own plans, and under forced ones: parked and not, with blocks that end after each tile, after
/// every second, and at the end. `body` must scan some tiles.
inline void for_each_plan(const std::function<void()>& body) {
  body();
  for (const bool parks : {false, true}) {
    for (const int turn_bits : {0, 1, 30}) {
      CAPTURE(parks, turn_bits);
      const planning forced(
          [&](const launch::job_needs& job, double /*rate*/) { return forced_plan(job, parks, turn_bits); });
      body();
      REQUIRE_FALSE(forced.plans.empty());
    }
  }
}

}  // namespace test
