// Sees the plans that this thread's scans get, and forces others.
#pragma once

#include "gpu.cuh"

namespace test {

namespace launch = myscan::detail::launch;
using launch::kernel_kind;

/// Replaces the planner for as long as it lives.
class planning {
 public:
  using choice = std::function<launch::plan(const launch::job_needs&, const launch::gpu_offers&)>;

  explicit planning(choice choose = launch::make_plan) : choose_(std::move(choose)) {
    current() = this;
    launch::planner = [](const launch::job_needs& job, const launch::gpu_offers& gpu) {
      return current()->plans.emplace_back(current()->choose_(job, gpu));
    };
  }
  ~planning() { launch::planner = launch::make_plan; }
  planning(const planning&) = delete;
  planning& operator=(const planning&) = delete;

  [[nodiscard]] bool saw(kernel_kind kernel) const {
    return std::any_of(plans.begin(), plans.end(), [&](const launch::plan& p) { return p.kernel == kernel; });
  }

  std::vector<launch::plan> plans;

 private:
  static planning*& current() {
    static planning* one = nullptr;
    return one;
  }

  choice choose_;
};

/// So few blocks that a short input goes round their rings several times.
inline constexpr int forced_blocks = 3;

template <class Acc>
index_t laps_size(bool segmented = false) {
  return tile_items<Acc>(segmented) * forced_blocks * myscan::detail::schedule::most_stages * 3 + 77;
}

/// Runs `body` with its tiles on the direct kernel, and on the pipeline with each number of stages, with the fewest
/// warps and without bulk copies. A ring that does not fit is cut to the longest that does. `body` must scan some
/// tiles.
inline void for_each_plan(const std::function<void()>& body) {
  namespace schedule = myscan::detail::schedule;
  struct variant {
    int stages;  // none for the direct kernel
    bool few_warps;
    bool bulk;
  };
  std::vector<variant> variants{{0, false, false}, {4, true, true}, {5, false, false}};
  for (int stages = schedule::fewest_stages; stages <= schedule::most_stages; ++stages) {
    variants.push_back({stages, false, true});
  }

  for (const variant v : variants) {
    CAPTURE(v.stages, v.few_warps, v.bulk);
    bool possible = true;  // not on every GPU, nor in every build
    const planning forced([&](launch::job_needs job, launch::gpu_offers gpu) {
      if (job.kernel != kernel_kind::direct || job.stage_bytes == 0) return launch::make_plan(job, gpu);
      gpu.sms = forced_blocks;
      job.bulk_source = job.bulk_source && v.bulk;
      if (v.few_warps) gpu.pipeline.threads = 32 * myscan::detail::device::service_warps + job.threads;
      const launch::plan pipeline = launch::pipeline_plan(job, gpu, v.stages);
      possible = launch::can_run(pipeline, job, gpu);
      // A single tile has no tickets to draw.
      return possible && job.pipeline_tiles > 1 ? pipeline : launch::direct_plan(job, gpu);
    });
    body();
    REQUIRE(forced.saw(v.stages > 0 && possible ? kernel_kind::pipeline : kernel_kind::direct));
  }
}

}  // namespace test
