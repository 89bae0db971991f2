// The plan: which kernel runs a job on a GPU, and in what shape. It changes no result, and needs no GPU to be made.
#pragma once

#include <myscan/detail/device/job/laps.hpp>
#include <myscan/detail/device/kernels/features.hpp>
#include <myscan/detail/device/kernels/ring.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

enum class kernel_kind { direct, pipeline, three_pass };

/// What a job asks for.
struct job_needs {
  kernel_kind kernel;  // the one that can run it on any GPU
  index_t tiles;
  int threads;
  int shared_bytes = 0;

  // Only for the direct kernel, whose jobs the pipeline can take as well.
  int blocks_per_sm = 0;
  int resident_blocks = 0;     // per SM, if they take tile after tile because `tiles` is only a bound
  index_t pipeline_tiles = 0;  // none if the job is not for the pipeline
  int header_bytes = 0;
  int stage_bytes = 0;
  int warp_bytes = 0;
  int pipeline_warps = 0;
  int lead = schedule::lead;
  bool light = false;           // whether an item takes a few instructions
  bool gathers = false;         // whether the input may read a table, which should fit the L1 cache
  bool output_reads = false;    // whether storing a result may take a load
  bool aligned_source = false;  // whether the input is bytes that load as vectors, past registers and L1
  bool bulk_source = false;     // and lie in a stage as they do there
};

/// Where `items` leave some of the `room` in their tiles empty, it takes more tiles to keep as many bytes in flight.
constexpr int lead_for(index_t items, index_t room) {
  return static_cast<int>((schedule::lead * room + items / 4 * 3) / items);
}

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
  device::ring_config ring{};
};

/// The pipeline with as many stages as fit, up to `most_stages`. Of use only if `can_run` says so.
constexpr plan pipeline_plan(const job_needs& job, const gpu_offers& gpu, int most_stages = schedule::most_stages) {
  device::ring_config ring{};
  ring.bulk = job.bulk_source && gpu.has(device::feature::bulk_copies);
  int budget = gpu.pipeline.shared_bytes;
  if (!job.aligned_source) budget = detail::smaller(budget, schedule::ring_bytes_beside_l1);
  if (job.gathers) budget = detail::smaller(budget, schedule::ring_bytes_beside_table);

  int warps = detail::smaller(job.pipeline_warps, gpu.pipeline.threads / warp_lanes);
  if (job.light && ring.bulk) warps = detail::smaller(warps, schedule::light_pipeline_warps);
  const auto bytes_for = [&](int stages) {
    return job.header_bytes + stages * job.stage_bytes + (warps - device::service_warps) * job.warp_bytes;
  };
  const bool warps_compete = job.warp_bytes * warps > job.stage_bytes;  // with the stages, for shared memory
  while (warps_compete && warps > schedule::fewest_warps && bytes_for(schedule::enough_stages) > budget) --warps;
  ring.stages = detail::smaller((budget - bytes_for(0)) / job.stage_bytes, most_stages);
  ring.lead = detail::smaller(job.lead, ring.stages);
  return {kernel_kind::pipeline, gpu.sms, warps * warp_lanes, bytes_for(ring.stages), ring};
}

constexpr bool can_run(const plan& pipeline, const job_needs& job, const gpu_offers& gpu) {
  return gpu.has(device::feature::mbarriers) && pipeline.ring.stages >= schedule::fewest_stages &&
         pipeline.threads >= device::service_warps * warp_lanes + job.threads;
}

constexpr plan direct_plan(const job_needs& job, const gpu_offers& gpu) {
  const index_t resident = detail::smaller<index_t>(index_t{gpu.sms} * job.resident_blocks, device::laps::span_tiles);
  return {kernel_kind::direct, resident > 0 ? resident : job.tiles, job.threads, job.shared_bytes};
}

constexpr plan make_plan(const job_needs& job, const gpu_offers& gpu) {
  if (job.kernel != kernel_kind::direct) return {job.kernel, job.tiles, job.threads, job.shared_bytes};
  const plan direct = launch::direct_plan(job, gpu);
  if (job.pipeline_tiles <= 1 || job.tiles <= index_t{gpu.sms} * job.blocks_per_sm) return direct;
  // Such loads wait for each other, so only the number of warps that store hides them, and the direct kernel has more.
  if (job.output_reads) return direct;
  const plan pipeline = launch::pipeline_plan(job, gpu);
  return launch::can_run(pipeline, job, gpu) ? pipeline : direct;
}

/// Makes the plans for this thread's calls. Tests replace it, to see a plan or to force another.
inline thread_local plan (*planner)(const job_needs&, const gpu_offers&) = make_plan;

MYSCAN_END_HOST_LAYER
