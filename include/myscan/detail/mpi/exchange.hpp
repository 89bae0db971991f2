// The one collective of a scan across ranks, and its errors.
#pragma once

#include <mpi.h>

#include <exception>
#include <string>
#include <vector>

#include <myscan/detail/backend/total_slot.hpp>
#include <myscan/detail/mpi/error.hpp>

MYSCAN_BEGIN_HOST_LAYER(mpi)

using ::myscan::mpi::error;

inline void check(const char* call, int code) {
  if (code == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw error(code, call + (" failed: " + text.substr(0, length)));
}

/// A communicator whose errors are returned, rather than fatal, for as long as this object lives.
class communicator {
 public:
  explicit communicator(MPI_Comm handle) : handle_(handle) {
    int initialized = 0;
    int finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    // From MPI 4, other communicators may come from a session, which needs no MPI_Init and outlasts MPI_Finalize.
    const bool predefined = handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF;
    if ((predefined && initialized == 0) || ((predefined || MPI_VERSION < 4) && finalized != 0)) {
      throw error(MPI_ERR_OTHER, "call it between MPI_Init and MPI_Finalize");
    }
    if (handle == MPI_COMM_NULL) throw error(MPI_ERR_COMM, "the communicator is MPI_COMM_NULL");
    int is_inter = 0;
    mpi::check("MPI_Comm_test_inter", MPI_Comm_test_inter(handle, &is_inter));
    if (is_inter != 0) throw error(MPI_ERR_COMM, "an intercommunicator has no single order of ranks");
    mpi::check("MPI_Comm_rank", MPI_Comm_rank(handle, &rank_));
    mpi::check("MPI_Comm_size", MPI_Comm_size(handle, &size_));
    mpi::check("MPI_Comm_get_errhandler", MPI_Comm_get_errhandler(handle, &users_handler_));
    MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
  }

  ~communicator() {
    MPI_Comm_set_errhandler(handle_, users_handler_);
    MPI_Errhandler_free(&users_handler_);
  }

  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  template <class Message>
  void gather_all(const Message& own, std::vector<Message>& all) const {
    constexpr int bytes = sizeof(Message);
    mpi::check("MPI_Allgather", MPI_Allgather(&own, bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, handle_));
  }

 private:
  MPI_Comm handle_;
  MPI_Errhandler users_handler_ = MPI_ERRHANDLER_NULL;
  int rank_ = 0;
  int size_ = 0;
};

/// The aggregates of the ranks that have items, in rank order.
template <class Aggregate>
struct gathered {
  std::vector<Aggregate> aggregates;
  std::size_t own = 0;  // how many of them are from lower ranks
};

/// Shares what `make_aggregate` returns: an optional that is empty if the rank is. If it throws on any rank, this
/// throws on all.
template <class Aggregate, class MakeAggregate>
gathered<Aggregate> exchange(const communicator& ranks, MakeAggregate make_aggregate) {
  enum class outcome : int { no_items, summarized, failed };
  struct message {
    outcome state;
    backend::bytes_of<Aggregate> aggregate;
  };

  std::vector<message> all(ranks.size());
  message own{};
  std::exception_ptr failure;
  try {
    if (const auto aggregate = make_aggregate()) {
      own.aggregate.set(*aggregate);
      own.state = outcome::summarized;
    }
  } catch (...) {
    own.state = outcome::failed;
    failure = std::current_exception();
  }
  ranks.gather_all(own, all);
  if (failure) std::rethrow_exception(failure);

  gathered<Aggregate> result;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (all[rank].state == outcome::failed) throw error(MPI_ERR_OTHER, "rank " + std::to_string(rank) + " failed");
    if (rank == ranks.rank()) result.own = result.aggregates.size();
    if (all[rank].state == outcome::summarized) result.aggregates.push_back(all[rank].aggregate.get());
  }
  return result;
}

MYSCAN_END_HOST_LAYER
