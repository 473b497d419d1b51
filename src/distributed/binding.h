#pragma once

#include "src/distributed/mpi_communicator.h"

namespace wick::distributed {

/// Whether Open MPI has bound the ranks to processors without being asked to. It then gives each of two ranks a single
/// core, however many there are. All ranks call it.
bool is_bound_by_default(MpiCommunicator& communicator);

}  // namespace wick::distributed
