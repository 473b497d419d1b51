#include "src/dispatch/fabric.h"

namespace wick::detail {

Collectives::~Collectives() = default;
Fabric::~Fabric() = default;

}  // namespace wick::detail
