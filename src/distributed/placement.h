#pragma once

#include "src/distributed/mpi_communicator.h"

namespace wick::distributed {

/// Gives this rank its share of the machine's cores, and a GPU. All ranks call it.
void assign_cores_and_gpu(MpiCommunicator& communicator);

}  // namespace wick::distributed
