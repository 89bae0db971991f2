// The pipeline: one persistent block per SM keeps a ring of tiles in shared memory, and each step has warps of its own.
// A tile's summary is published long before later tiles need it, so loads and stores never stop for a prefix.
//
//   claim ──> prepare, load and reduce (crews in turn) ──> publish ──┬──> finish ──> back to claim
//     └─────> find prefix ───────────────────────────────────────────┘
//
// The steps are those of a `Worker`, which is one warp's view of a tile. The kernel sees to tickets and barriers.
//
//   job_type, grid_type   the kernel's arguments
//   stage, common         shared memory: of a tile in flight, with `tile` and `items`, and of the block
//   warps, tile_items     a tile has a *part* for each of `warps` warps
//   blocks_per_sm         of the direct kernel, which takes the same workers
//   stages_bytes          whether `stage::items` is the bytes at `job.in`, so that a bulk copy can stand in for `load`
//   start_block           one thread, before the first tile
//   prepare, load, reduce a warp for each part
//   publish               one warp, once all parts are reduced; it is told whether the tile is its block's first
//   find_prefix           one warp, at any time, with the `progress` that it keeps from tile to tile
//   finish                a warp for each part, after the last two
#pragma once

#include <myscan/detail/device/kernels/bounds.hpp>
#include <myscan/detail/device/kernels/housekeeping.hpp>
#include <myscan/detail/device/kernels/ring.hpp>
#include <myscan/detail/device/warp/mbarrier.hpp>
#include <myscan/detail/device/warp/shared_memory.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Worker>
class pipeline {
  using job_type = typename Worker::job_type;
  using grid_type = typename Worker::grid_type;
  using stage = typename Worker::stage;
  static constexpr int warps = Worker::warps;
  static constexpr bool can_bulk_copy = Worker::stages_bytes && (compiled_features & feature::bulk_copies) != 0;

  struct barriers {
    mbarrier claimed;  // the stage's tile number is set
    mbarrier copied;   // its bulk copy, if any, has landed
    mbarrier reduced;  // its chunks are summarised
    mbarrier ready;    // the prefixes of the tile and of its chunks are known
    mbarrier empty;    // its results have left
  };

 public:
  /// The stages follow this in shared memory.
  struct header {
    typename Worker::common common;
    barriers sync[schedule::most_stages];
  };

  MYSCAN_DEVICE pipeline(job_type& job, const grid_type& grid, ring_config ring)
      : job_(job), grid_(grid), ring_(ring), shared_(device::dynamic_shared_memory<header>()) {}

  MYSCAN_DEVICE void run() {
    if (static_cast<int>(threadIdx.x) < ring_.stages) {
      barriers& sync = shared_.sync[threadIdx.x];
      sync.claimed.init(1);
      sync.copied.init(1);
      sync.reduced.init(warps * warp_lanes);
      sync.ready.init(2 * warp_lanes);
      sync.empty.init(warps * warp_lanes);
    }
    if (threadIdx.x == 0) Worker::start_block(job_, shared_.common);
    __syncthreads();

    const auto warp = static_cast<unsigned>(device::warp_index());
    const auto team = static_cast<int>(warp / warps);
    const auto part = static_cast<int>(warp % warps);
    if (team < ring_.crews) {
      reduce_tiles(team, part);
    } else if (team == ring_.crews) {
      finish_tiles(part);
    } else if (part == 0) {
      publish_tiles();
    } else if (part == 1) {
      find_prefixes();
    } else if (threadIdx.x % warp_lanes == 0) {
      claim_tiles();
    }
  }

 private:
  MYSCAN_DEVICE stage& stage_at(ring_position at) const { return reinterpret_cast<stage*>(&shared_ + 1)[at.stage]; }

  MYSCAN_DEVICE bool arrives_in_bulk(unsigned tile) const {
    return can_bulk_copy && ring_.bulk && (index_t{tile} + 1) * Worker::tile_items <= job_.size;
  }

  MYSCAN_DEVICE void claim_tiles() {
    device::wait_for_clear();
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
        sync.copied.arrive_after_copy(stage_at(at).items, job_.in + index_t{tile} * Worker::tile_items,
                                      sizeof(stage::items));
      }
    }

    // Every crew must meet a stage that tells it to stop.
#pragma unroll 1
    for (int crew = 0; crew < ring_.crews; ++crew, at.advance(1, ring_.stages)) {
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
      Worker worker(job_, grid_, shared_.common, stage_at(at), tile);
      f(worker, tile, sync, at.parity);
    }
  }

  MYSCAN_DEVICE void reduce_tiles(int crew, int part) {
    for_each_tile(crew, ring_.crews, [&](Worker& worker, unsigned tile, barriers& sync, unsigned parity) {
      worker.prepare(part);
      if (!arrives_in_bulk(tile)) worker.load(part);
      sync.copied.wait(parity);
      worker.reduce(part);
      sync.reduced.arrive();
    });
  }

  MYSCAN_DEVICE void publish_tiles() {
    bool first = true;
    for_each_tile(0, 1, [&](Worker& worker, unsigned /*tile*/, barriers& sync, unsigned parity) {
      sync.reduced.wait(parity);
      worker.publish(first);
      first = false;
      sync.ready.arrive();
    });
  }

  MYSCAN_DEVICE void find_prefixes() {
    typename Worker::progress earlier;
    for_each_tile(0, 1, [&](Worker& worker, unsigned /*tile*/, barriers& sync, unsigned /*parity*/) {
      worker.find_prefix(earlier);
      sync.ready.arrive();
    });
  }

  MYSCAN_DEVICE void finish_tiles(int part) {
    for_each_tile(0, 1, [&](Worker& worker, unsigned /*tile*/, barriers& sync, unsigned parity) {
      sync.ready.wait(parity);
      worker.finish(part);
      sync.empty.arrive();
    });
  }

  job_type& job_;
  const grid_type& grid_;
  ring_config ring_;
  header& shared_;
};

template <class Worker>
MYSCAN_TUNED_BOUNDS(typename Worker::job_type, device::pipeline_threads(Worker::warps, schedule::most_crews), 1)
__global__ void pipeline_kernel([[maybe_unused]] typename Worker::job_type job,
                                [[maybe_unused]] typename Worker::grid_type grid, [[maybe_unused]] ring_config ring) {
  if constexpr ((compiled_features & feature::mbarriers) != 0) {
    pipeline<Worker>(job, grid, ring).run();
  } else {
    __trap();  // no plan asks for this, and it must not pass for a scan
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
