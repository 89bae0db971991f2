// The plan: in what shape the tile kernel runs a job on a GPU. It changes no result, and needs no GPU to be made.
#pragma once

#include <myscan/detail/device/tile/pacing.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

struct block_shape {
  int threads = 0;
  int shared_bytes = 0;
};

/// A kernel's blocks as they are launched, and how many of them the GPU holds at once.
struct block_fit {
  block_shape shape;
  index_t wave = 0;
};

/// A kernel waits for SMs that are set up with shared memory for as many of its blocks as could fit, and an SM that is
/// running a block cannot be set up anew. So this adds idle warps, up to `most_threads`, until `blocks_per_sm(shape)`
/// need no more than a modest share. A block takes `other_bytes` besides those of its shape.
template <class Count>
block_shape padded(block_shape shape, int other_bytes, int most_threads, const Count& blocks_per_sm) {
  const int most_blocks = detail::larger(schedule::shared_bytes_per_sm / (shape.shared_bytes + other_bytes), 1);
  while (blocks_per_sm(shape) > most_blocks && shape.threads + warp_lanes <= most_threads) shape.threads += warp_lanes;
  return shape;
}

/// What a job asks for.
struct job_needs {
  index_t tiles;
  int tile_bytes;  // read and written
  block_fit whole;
  block_fit parked;         // the same, if the job cannot park
  index_t shortened_tiles;  // of a second kernel, for short inputs of some integers
  block_fit shortened;      // with no wave, if there is none
  bool ordered;             // whether tiles wait for earlier ones
  bool size_known;          // whether the host knows their number, or a bound
  bool yields;
};

struct plan {
  index_t blocks;
  block_shape shape;
  device::tile_pacing pace{};
  bool shortened = false;
};

/// The plan for more than a wave of tiles, on a GPU whose memory moves so many `bytes_per_cycle` of an SM's clock.
constexpr plan long_plan(const job_needs& job, double bytes_per_cycle) {
  const block_fit fit = job.yields ? job.whole : job.parked;
  device::tile_pacing pace;
  pace.parks = fit.shape.shared_bytes < job.whole.shape.shared_bytes;
  if (job.ordered && bytes_per_cycle > 0) {
    pace.wave = static_cast<unsigned>(fit.wave);
    pace.cycles = static_cast<unsigned>(schedule::pace_share * job.tile_bytes / bytes_per_cycle) + 1;
    pace.ahead = schedule::prefetch_cycles / pace.cycles;
  }
  const index_t resident = schedule::resident_waves * fit.wave;
  if (!job.size_known) {
    pace.turn_bits = device::tile_pacing::no_turns;
    return {resident, fit.shape, pace};
  }
  if (job.ordered && !job.yields) pace.turn_bits = schedule::turn_bits;
  return {detail::smaller(job.tiles, (job.tiles >> pace.turn_bits) + resident), fit.shape, pace};
}

constexpr plan make_plan(const job_needs& job, double bytes_per_cycle) {
  if (job.shortened.wave > 0 && job.shortened_tiles <= job.shortened.wave) {
    return {job.shortened_tiles, job.shortened.shape, {}, true};
  }
  if (job.size_known && job.tiles <= job.whole.wave) return {job.tiles, job.whole.shape};
  return launch::long_plan(job, bytes_per_cycle);
}

/// Makes the plans for this thread's calls. Tests replace it, to see a plan or to force another.
inline thread_local plan (*planner)(const job_needs&, double) = make_plan;

MYSCAN_END_HOST_LAYER
