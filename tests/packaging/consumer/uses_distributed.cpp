// Succeeds if a program that links wick::distributed is a world of one.

#include <wick/distributed.h>
#include <wick/ops.h>

int main() {
  const wick::distributed::World world;
  return world.size() == 1 && world.all_reduce(wick::ones({})).item<int>() == 1 ? 0 : 1;
}
