#include <wick/optim/distributed_context.h>

wick::detail::DistributedContext::~DistributedContext() = default;
