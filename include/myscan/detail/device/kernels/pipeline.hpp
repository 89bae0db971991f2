// The pipeline: one persistent block per SM keeps a ring of tiles in shared memory. Four warps see each tile through,
// in order, and all others take tasks from a queue, so they go wherever the job is slow. A tile's summary is published
// long before later tiles need it, so loads and stores never stop for a prefix.
//
//   claim ──> arrive ──> tasks: load and reduce ──> publish ──┬──> tasks: finish ──> back to claim
//     ├─────> reduce the earlier tiles of the group ──────────┤
//     └─────> fold the earlier groups ────────────────────────┘
//
// The steps are those of a `Worker`, which is one warp's view of a tile. The kernel sees to tickets and barriers.
//
//   job_type, grid_type     the kernel's arguments
//   stage, warp_memory      shared memory: of a tile in flight, with `tile` and `items`, and of a warp that finishes
//   warps, tile_items       a tile has a *part* for each of `warps` warps
//   stages_bytes            whether `stage::items` is the bytes at `job.in`, so that a bulk copy can replace `load`
//   prepares                whether `prepare` reads memory, and should overlap that copy
//   count_tiles             the host: how many tiles the arguments have
//   place_of                where a tile starts, and where its input ends
//   settle                  every thread, first: completes the arguments with what only memory tells
//   load, prepare, reduce   a warp for each part
//   publish                 one warp, once all parts are reduced
//   follow_up               if it `follows_up`, a warp for each part, with work that other tiles need not wait for
//   close_group             one warp, early, since other blocks wait for it
//   reduce_group            one warp, at any time
//   fold_groups             another, with the `progress` that it keeps from tile to tile
//   join_prefix             its first lane, after all of these. For `publish` and the last four, the direct kernel has
//                           `exchange`, which every warp calls. A worker with no `pipeline_warps` needs no more
//   finish                  a warp for each part, last
//
// launch/engines.hpp reads the worker's other constants for the plan.
#pragma once

#include <myscan/detail/device/kernels/bounds.hpp>
#include <myscan/detail/device/kernels/features.hpp>
#include <myscan/detail/device/kernels/task_queue.hpp>
#include <myscan/detail/device/warp/shared_memory.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Worker>
class pipeline {
  using job_type = typename Worker::job_type;
  using grid_type = typename Worker::grid_type;
  using stage = typename Worker::stage;
  using warp_memory = typename Worker::warp_memory;
  static constexpr int parts = Worker::warps;
  static constexpr bool can_bulk_copy = Worker::stages_bytes && (compiled_features & feature::bulk_copies) != 0;

  struct barriers {
    mbarrier claimed;  // the stage's tile number is set
    mbarrier copied;   // its bulk copy, if any, has landed
    mbarrier reduced;  // its chunks are summarised
    mbarrier ready;    // the prefixes of the tile and of its chunks are known
    mbarrier empty;    // its results have left
  };

 public:
  /// The stages follow this in shared memory, and then the memory of each warp that takes tasks.
  struct alignas(128) header {
    barriers sync[schedule::most_stages];
    task_queue<parts> tasks;
  };

  MYSCAN_DEVICE pipeline(job_type& job, grid_type& grid, ring_config ring)
      : job_(job), grid_(grid), ring_(ring), shared_(device::dynamic_shared_memory<header>()) {}

  MYSCAN_DEVICE void run() {
    const int warp = device::warp_index();
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    if (lane == 0) shared_.tasks.init(warp, static_cast<int>(blockDim.x / warp_lanes));
    if (lane == 0 && warp < ring_.stages) {
      barriers& sync = shared_.sync[warp];
      sync.claimed.init(1);
      sync.copied.init(1);
      sync.reduced.init(parts * warp_lanes);
      // After `publish`, `close_group` and `reduce_group`, and in the warps of the other parts after `follow_up`.
      sync.ready.init((Worker::follows_up ? parts + 1 : 3) * warp_lanes);
      sync.empty.init(parts * warp_lanes);
    }
    __syncthreads();
    Worker::settle(job_, grid_);
    if constexpr (can_bulk_copy && job_type::sized_on_device) {
      ring_.bulk &= job_.is_packed() && device::address_of(source_of(0)) % vector_bytes == 0;
    }

    if (warp >= service_warps) {
      take_tasks(warp - service_warps, lane);
    } else if (warp == 0) {
      reduce_groups();
    } else if (warp == 1) {
      post_ready_tiles(lane);
    } else if (lane == 0 && warp == 2) {
      post_arrived_tiles();
    } else if (lane == 0) {
      claim_tiles();
    }
  }

 private:
  MYSCAN_DEVICE stage& stage_at(int index) const { return reinterpret_cast<stage*>(&shared_ + 1)[index]; }

  MYSCAN_DEVICE auto source_of(unsigned tile) const {
    return job_.in + job_.position_of(Worker::place_of(job_, tile).first);
  }

  MYSCAN_DEVICE bool arrives_in_bulk(unsigned tile) const {
    const auto place = Worker::place_of(job_, tile);
    return can_bulk_copy && ring_.bulk && place.first + Worker::tile_items <= place.end;
  }

  MYSCAN_DEVICE void claim_tiles() {
    ring_position at;
    ring_position behind;
    for (int unreduced = 0;; at.advance(ring_.stages)) {
      barriers& sync = shared_.sync[at.stage];
      sync.empty.wait(at.parity ^ 1);
      // A tile that is claimed long before it is read stalls every block behind it.
      if (unreduced == ring_.lead) {
        shared_.sync[behind.stage].reduced.wait(behind.parity);
        behind.advance(ring_.stages);
      } else {
        ++unreduced;
      }

      const unsigned tile = grid_.tickets.draw(grid_.tiles + gridDim.x);
      stage_at(at.stage).tile = tile;
      sync.claimed.arrive();
      if (tile >= grid_.tiles) return;
      if (!arrives_in_bulk(tile)) {
        sync.copied.arrive();
      } else if constexpr (can_bulk_copy) {
        sync.copied.arrive_after_copy(stage_at(at.stage).items, source_of(tile), sizeof(stage::items));
      }
    }
  }

  /// Calls `f(worker, barriers, position)` for every tile that this block claims.
  template <class F>
  MYSCAN_DEVICE void for_each_tile(F f) {
    for (ring_position at;; at.advance(ring_.stages)) {
      barriers& sync = shared_.sync[at.stage];
      sync.claimed.wait(at.parity);
      if (stage_at(at.stage).tile >= grid_.tiles) return;
      f(Worker(job_, grid_, stage_at(at.stage), stage_at(at.stage).tile), sync, at);
    }
  }

  MYSCAN_DEVICE void post_arrived_tiles() {
    for_each_tile([&](Worker /*worker*/, barriers& sync, ring_position at) {
      if (!Worker::prepares) sync.copied.wait(at.parity);  // a warp that waited for it could do nothing else
      shared_.tasks.post(tile_step::reduce, at);
    });
  }

  MYSCAN_DEVICE void reduce_groups() {
    for_each_tile([&](Worker worker, barriers& sync, ring_position /*at*/) {
      worker.reduce_group();
      sync.ready.arrive();
    });
  }

  MYSCAN_DEVICE void post_ready_tiles(int lane) {
    typename Worker::progress earlier;
    for_each_tile([&](Worker worker, barriers& sync, ring_position at) {
      worker.fold_groups(earlier);
      sync.ready.wait(at.parity);
      if (lane == 0) {
        worker.join_prefix(earlier);
        shared_.tasks.post(tile_step::finish, at);
      }
      __syncwarp();
    });

    // Every warp must meet a task that tells it to stop.
    if (lane != 0) return;
#pragma unroll 1
    for (int told = service_warps; told * warp_lanes < static_cast<int>(blockDim.x); told += parts) {
      shared_.tasks.post(tile_step::stop, {});
    }
  }

  MYSCAN_DEVICE void take_tasks(int number, int lane) {
    warp_memory& own = reinterpret_cast<warp_memory*>(&stage_at(ring_.stages))[number];
    for (task next = shared_.tasks.take(lane); next.step != tile_step::stop; next = shared_.tasks.take(lane)) {
      barriers& sync = shared_.sync[next.stage];
      const unsigned tile = stage_at(next.stage).tile;
      Worker worker(job_, grid_, stage_at(next.stage), tile);
      if (next.step == tile_step::finish) {
        worker.finish(next.part, own);
        sync.empty.arrive();
        continue;
      }

      if (!arrives_in_bulk(tile)) worker.load(next.part);
      worker.prepare(next.part);
      sync.copied.wait(next.parity);
      worker.reduce(next.part);
      sync.reduced.arrive();
      // The last part is taken last, so its warp waits for no task that is still in the queue.
      if (next.part == parts - 1) {
        sync.reduced.wait(next.parity);
        worker.publish();
      } else if (next.part == 0) {
        worker.close_group();
      } else if (!Worker::follows_up) {
        continue;
      }
      if constexpr (Worker::follows_up) worker.follow_up(next.part);
      sync.ready.arrive();
    }
  }

  job_type& job_;
  grid_type& grid_;
  ring_config ring_;
  header& shared_;
};

template <class Worker>
MYSCAN_TUNED_BOUNDS(typename Worker::job_type, Worker::pipeline_warps* warp_lanes, 1)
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
