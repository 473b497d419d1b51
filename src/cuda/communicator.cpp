#include "src/cuda/communicator.h"

namespace wick::detail {

DeviceCommunicator::~DeviceCommunicator() = default;
CollectiveLibrary::~CollectiveLibrary() = default;

}  // namespace wick::detail
