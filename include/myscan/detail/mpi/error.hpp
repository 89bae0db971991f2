// The MPI scan's exception. It is the same type in every kind of build, so that one library can catch another's.
#pragma once

#include <stdexcept>
#include <string>

namespace myscan::mpi {

/// Thrown when an MPI call fails, and on the other ranks when one rank's first pass does.
class error : public std::runtime_error {
 public:
  error(int code, const std::string& message) : std::runtime_error("myscan::mpi::scan: " + message), code_(code) {}

  /// MPI's error code; `MPI_ERR_OTHER` if the failure was another rank's.
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

}  // namespace myscan::mpi
