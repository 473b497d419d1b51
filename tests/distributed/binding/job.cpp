// Prints the number of processors on which a rank may run once it has joined the world.

#include <wick/distributed.h>

#include <sched.h>

#include <iostream>

int main() {
  const wick::distributed::World world;
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof(allowed), &allowed);
  std::cout << CPU_COUNT(&allowed) << '\n';
}
