#include <wick/optim/peers.h>

wick::detail::Peers::~Peers() = default;
