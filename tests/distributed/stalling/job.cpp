// Usage: job mpi CALL | job nccl STAGE MISHAP
//
// A collective stalls or fails after the ranks have agreed on the call, and they print the errors that they get. With
// MPI, rank 1 hangs. With NCCL, the simulation plants the mishap in both ranks.

#include <mpi.h>
#include <wick/distributed.h>
#include <wick/wick.h>

#include <unistd.h>

#include <atomic>
#include <iostream>

namespace {

using namespace wick;

constexpr std::chrono::milliseconds kTimeout{200};

std::atomic<bool> hangs_after_next_request = false;

void print_error_of(const distributed::World& world, FunctionRef<void()> call) {
  try {
    call();
  } catch (const Error& error) {
    std::cout << "At rank " + std::to_string(world.rank()) + ": " + error.what() + "\n" << std::flush;
  }
}

void stall_mpi(const distributed::World& world, std::string_view call) {
  world.barrier();
  world.set_timeout(kTimeout);
  hangs_after_next_request = world.rank() == 1;
  print_error_of(world, [&] {
    if (call == "short-all_reduce") world.all_reduce(ones({4}));
    if (call == "long-all_reduce") world.all_reduce(ones({1 << 16}));
    if (call == "broadcast") world.broadcast(ones({4}), /*root=*/1);
    if (call == "all_gather") world.all_gather(ones({4}));
  });
  print_error_of(world, [&] { world.barrier(); });
}

void stall_nccl(const distributed::World& world, std::string_view stage, const std::string& mishap) {
  const Tensor data = ones({4}, kCUDA);
  if (stage == "reducing") world.all_reduce(data);
  world.barrier();
  setenv("WICK_SIM_NCCL_MISHAP", mishap.c_str(), 1);
  // An error must be noticed without the help of a timeout.
  if (mishap == "hangs" || mishap == "never-returns") world.set_timeout(kTimeout);
  print_error_of(world, [&] { world.all_reduce(data); });
  print_error_of(world, [&] { world.all_reduce(data); });
  cuda::synchronize();
  std::cout << "Rank " + std::to_string(world.rank()) + " can still use its GPU.\n" << std::flush;
  // The first rank to end takes the other with it.
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

/// Takes the place of MPI's own, as its profiling interface allows.
int MPI_Testall(int count, MPI_Request requests[], int* are_done, MPI_Status statuses[]) {  // NOLINT
  const int status = PMPI_Testall(count, requests, are_done, statuses);
  while (*are_done != 0 && hangs_after_next_request) pause();
  return status;
}

int main(int argc, char** argv) {
  const distributed::World world;
  if (argc == 3) stall_mpi(world, argv[2]);
  if (argc == 4) stall_nccl(world, argv[2], argv[3]);
}
