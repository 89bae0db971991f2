// The plan: which kernel runs a job on a GPU, and in what shape. It changes no result, and needs no GPU to be made.
#pragma once

#include <myscan/detail/device/kernels/features.hpp>
#include <myscan/detail/device/kernels/ring.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

enum class kernel_kind { direct, pipeline, column_tiles, three_pass };

/// What a job asks for.
struct job_needs {
  kernel_kind kernel;  // the one that can run it on any GPU
  index_t tiles;
  int threads;
  int shared_bytes = 0;

  // Only for the direct kernel, whose jobs the pipeline can take as well.
  int blocks_per_sm = 0;
  int header_bytes = 0;
  int stage_bytes = 0;
  bool bulk_source = false;  // whether the input is bytes, aligned for a bulk copy
};

/// The most that a kernel can be launched with, after what the user's functions take of registers and shared memory.
struct kernel_limits {
  int threads = 0;
  int shared_bytes = 0;
};

/// What a GPU offers to the job's kernels, as they were compiled.
struct gpu_offers {
  int sms = 0;
  unsigned features = 0;
  kernel_limits pipeline;

  [[nodiscard]] constexpr bool has(unsigned feature) const { return (features & feature) != 0; }
};

struct plan {
  kernel_kind kernel;
  index_t blocks;
  int threads;
  int shared_bytes = 0;
  bool early = false;  // whether the kernel may start while its scratch memory is being cleared
  device::ring_config ring{};
};

/// The pipeline with as many stages as fit, up to `most_stages`. Of use only if `can_run` says so.
constexpr plan pipeline_plan(const job_needs& job, const gpu_offers& gpu, int most_stages = schedule::most_stages) {
  const int warps = job.threads / warp_lanes;
  device::ring_config ring{};
  ring.bulk = job.bulk_source && gpu.has(device::feature::bulk_copies);
  ring.crews = schedule::most_crews;
  while (ring.crews > 1 && device::pipeline_threads(warps, ring.crews) > gpu.pipeline.threads) --ring.crews;

  const int limit = gpu.pipeline.shared_bytes;
  const int budget = ring.bulk ? limit : detail::smaller(limit, schedule::ring_bytes_beside_l1);
  ring.stages = detail::smaller((budget - job.header_bytes) / job.stage_bytes, most_stages);
  ring.lead = detail::smaller(ring.crews + schedule::spare_lead + (ring.bulk ? 1 : 0), ring.stages);
  return {kernel_kind::pipeline,
          gpu.sms,
          device::pipeline_threads(warps, ring.crews),
          job.header_bytes + ring.stages * job.stage_bytes,
          gpu.has(device::feature::early_launch),
          ring};
}

constexpr bool can_run(const plan& pipeline, const gpu_offers& gpu) {
  return gpu.has(device::feature::mbarriers) && pipeline.ring.stages >= schedule::fewest_stages &&
         pipeline.threads <= gpu.pipeline.threads;
}

constexpr plan direct_plan(const job_needs& job, const gpu_offers& gpu) {
  return {kernel_kind::direct, detail::smaller(job.tiles, index_t{gpu.sms} * job.blocks_per_sm), job.threads,
          job.shared_bytes, gpu.has(device::feature::early_launch)};
}

constexpr plan make_plan(const job_needs& job, const gpu_offers& gpu) {
  if (job.kernel != kernel_kind::direct) return {job.kernel, job.tiles, job.threads, job.shared_bytes};
  const plan direct = launch::direct_plan(job, gpu);
  if (direct.blocks == job.tiles) return direct;
  const plan pipeline = launch::pipeline_plan(job, gpu);
  return launch::can_run(pipeline, gpu) ? pipeline : direct;
}

/// Makes the plans for this thread's calls. Tests replace it, to see a plan or to force another.
inline thread_local plan (*planner)(const job_needs&, const gpu_offers&) = make_plan;

MYSCAN_END_HOST_LAYER
