#pragma once

// Training in many processes, which `mpirun` starts. Link `wick::distributed`.

#include <wick/distributed/optimizer.h>
#include <wick/distributed/world.h>
