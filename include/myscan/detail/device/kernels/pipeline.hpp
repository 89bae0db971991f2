// The pipeline: one persistent block per SM keeps a ring of tiles in shared memory, and each step has warps of its own.
// A tile's summary is published long before later tiles need it, so loads and stores never stop for a prefix.
//
//   claim ──> reduce (crews in turn) ──> publish ──┬──> scan and store ──> back to claim
//     └─────> look back ───────────────────────────┘
#pragma once

#include <myscan/detail/device/tile/scan_worker.hpp>
#include <myscan/detail/device/warp/mbarrier.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

struct ring_config {
  int stages;
  int lead;   // how many tiles may be claimed but not yet reduced; at most `stages`
  bool bulk;  // whether full tiles arrive by bulk copy
};

/// A role's place in the ring.
struct ring_position {
  int stage = 0;
  unsigned parity = 0;

  MYSCAN_DEVICE void advance(int steps, int stages) {
    stage += steps;
    if (stage >= stages) {
      stage -= stages;
      parity ^= 1;
    }
  }
};

template <class Job>
class pipeline {
  using layout = tile_layout<Job>;
  using worker_type = tile_worker<Job, tuned_for::throughput>;
  using grid_type = tile_grid<typename Job::summary_type>;
  static constexpr int warps = layout::warps;
  static constexpr int reducer_warps = tuning::crews * warps;

  struct barriers {
    mbarrier claimed;  // the stage's tile number is set
    mbarrier copied;   // its bulk copy, if any, has landed
    mbarrier reduced;  // its chunks are summarised
    mbarrier ready;    // the prefixes of the tile and of its chunks are known
    mbarrier empty;    // its results have left
  };

 public:
  static constexpr int threads = (reducer_warps + warps + 3) * warp_lanes;
  static constexpr bool can_bulk_copy = points_to<decltype(Job::in), typename layout::staged>;

  /// The stages follow this in shared memory.
  struct header {
    typename layout::common common;
    barriers sync[tuning::most_stages];
  };

  MYSCAN_DEVICE pipeline(Job& job, const grid_type& grid, ring_config ring)
      : job_(job), grid_(grid), ring_(ring), shared_(dynamic_shared_memory<header>()) {}

  MYSCAN_DEVICE void run() {
    if (static_cast<int>(threadIdx.x) < ring_.stages) {
      barriers& sync = shared_.sync[threadIdx.x];
      sync.claimed.init(1);
      sync.copied.init(1);
      sync.reduced.init(warps * warp_lanes);
      sync.ready.init(2 * warp_lanes);
      sync.empty.init(warps * warp_lanes);
    }
    // Read before this block publishes anything, so that the total may overwrite it.
    if (Job::has_init && threadIdx.x == 0) shared_.common.init = init_of(job_);
    __syncthreads();

    const int warp = warp_index();
    if (warp < reducer_warps) {
      reduce_tiles(warp / warps, warp % warps);
    } else if (warp < reducer_warps + warps) {
      scan_tiles(warp % warps);
    } else if (warp == reducer_warps + warps) {
      publish_tiles();
    } else if (warp == reducer_warps + warps + 1) {
      find_prefixes();
    } else if (threadIdx.x % warp_lanes == 0) {
      claim_tiles();
    }
  }

 private:
  MYSCAN_DEVICE typename layout::stage& stage_at(ring_position at) const {
    return reinterpret_cast<typename layout::stage*>(&shared_ + 1)[at.stage];
  }

  MYSCAN_DEVICE bool arrives_in_bulk(unsigned tile) const {
    return can_bulk_copy && ring_.bulk && (index_t{tile} + 1) * layout::items <= job_.size;
  }

  MYSCAN_DEVICE void claim_tiles() {
    wait_for_clear();
    ring_position at;
    ring_position behind;
    for (int unreduced = 0;; at.advance(1, ring_.stages)) {
      barriers& sync = shared_.sync[at.stage];
      sync.empty.wait(at.parity ^ 1);
      // A tile that is claimed long before it is read stalls every block behind it.
      if (unreduced == ring_.lead) {
        shared_.sync[behind.stage].reduced.wait(behind.parity);
        behind.advance(1, ring_.stages);
      } else {
        ++unreduced;
      }

      const unsigned tile = grid_.tickets.draw(grid_.tiles + gridDim.x);
      if (tile >= grid_.tiles) break;
      stage_at(at).tile = tile;
      sync.claimed.arrive();
      if (!arrives_in_bulk(tile)) {
        sync.copied.arrive();
      } else if constexpr (can_bulk_copy) {
        sync.copied.arrive_after_copy(stage_at(at).items, job_.in + index_t{tile} * layout::items,
                                      sizeof(layout::stage::items));
      }
    }

    // Every crew must meet a stage that tells it to stop.
    for (int crew = 0; crew < tuning::crews; ++crew, at.advance(1, ring_.stages)) {
      shared_.sync[at.stage].empty.wait(at.parity ^ 1);
      stage_at(at).tile = grid_.tiles;
      shared_.sync[at.stage].claimed.arrive();
    }
  }

  /// Calls `f(worker, tile, barriers, parity)` for every `steps`th tile that this block claims, from its `first` on.
  template <class F>
  MYSCAN_DEVICE void for_each_tile(int first, int steps, F f) {
    for (ring_position at{first};; at.advance(steps, ring_.stages)) {
      barriers& sync = shared_.sync[at.stage];
      sync.claimed.wait(at.parity);
      const unsigned tile = stage_at(at).tile;
      if (tile >= grid_.tiles) return;
      worker_type worker(job_, stage_at(at), tile);
      f(worker, tile, sync, at.parity);
    }
  }

  MYSCAN_DEVICE void reduce_tiles(int crew, int part) {
    for_each_tile(crew, tuning::crews, [&](worker_type& worker, unsigned tile, barriers& sync, unsigned parity) {
      worker.find_tails(part);
      if (!arrives_in_bulk(tile)) worker.load(part);
      sync.copied.wait(parity);
      worker.reduce(part);
      sync.reduced.arrive();
    });
  }

  MYSCAN_DEVICE void publish_tiles() {
    for_each_tile(0, 1, [&](worker_type& worker, unsigned /*tile*/, barriers& sync, unsigned parity) {
      sync.reduced.wait(parity);
      worker.publish(grid_);
      sync.ready.arrive();
    });
  }

  MYSCAN_DEVICE void find_prefixes() {
    look_back<typename Job::summary_type> earlier;
    for_each_tile(0, 1, [&](worker_type& worker, unsigned /*tile*/, barriers& sync, unsigned /*parity*/) {
      worker.find_prefix(grid_, earlier);
      sync.ready.arrive();
    });
  }

  MYSCAN_DEVICE void scan_tiles(int part) {
    for_each_tile(0, 1, [&](worker_type& worker, unsigned /*tile*/, barriers& sync, unsigned parity) {
      sync.ready.wait(parity);
      worker.scan_and_store(part, shared_.common);
      sync.empty.arrive();
    });
  }

  Job& job_;
  const grid_type& grid_;
  ring_config ring_;
  header& shared_;
};

template <class Job>
__global__ __launch_bounds__(pipeline<Job>::threads,
                             1) void pipeline_kernel([[maybe_unused]] Job job,
                                                     [[maybe_unused]] tile_grid<typename Job::summary_type> grid,
                                                     [[maybe_unused]] ring_config ring) {
  NV_IF_TARGET(NV_PROVIDES_SM_80, (pipeline<Job>(job, grid, ring).run();))
}

/// Returns false, having launched nothing, if the device or the build cannot run the pipeline.
template <class Job>
bool launch_pipeline(queue& q, const Job& job, const tile_grid<typename Job::summary_type>& grid, int sms) {
  constexpr int header_bytes = sizeof(typename pipeline<Job>::header);
  constexpr int stage_bytes = sizeof(typename tile_layout<Job>::stage);
  const int architecture = q.attributes_of(pipeline_kernel<Job>).ptxVersion;
  const int shared_limit = q.device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);

  ring_config ring{};
  if constexpr (pipeline<Job>::can_bulk_copy) {
    ring.bulk = architecture >= 90 && reinterpret_cast<std::uintptr_t>(job.in) % 16 == 0;
  }
  const int budget = ring.bulk ? shared_limit : smaller(shared_limit, tuning::ring_bytes_beside_l1);
  ring.stages = smaller((budget - header_bytes) / stage_bytes, tuning::most_stages);
  ring.lead = smaller(tuning::lead + (ring.bulk ? 1 : 0), ring.stages);
  if (architecture < 80 || ring.stages < tuning::fewest_stages) return false;

  q.allow_shared_bytes(pipeline_kernel<Job>, shared_limit);
  q.launch_after_clear(pipeline_kernel<Job>, {sms, pipeline<Job>::threads, header_bytes + ring.stages * stage_bytes},
                       job, grid, ring);
  return true;
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
