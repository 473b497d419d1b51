#pragma once

#include <wick/core/storage.h>

#include <memory>

namespace wick::compiler {

/// A frame's share in the memory for temporaries on one stream of a GPU.
///
/// A CUDA graph needs its temporaries at the same addresses in each call, but needs nothing of them between calls. And
/// a stream runs one call's kernels after another's. So all frames on a stream, forward and backward, use the same
/// memory, which is as large as the largest of them needs.
class Workspace {
 public:
  /// For the device's current stream.
  Workspace(Device device, size_t nbytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// The use of the memory while one call queues its kernels.
  class Lease {
   public:
    explicit Lease(Workspace& workspace);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    /// Call it once. The address differs from the last lease's if the memory had to be resized.
    char* memory() const;

   private:
    Workspace& workspace_;
  };

 private:
  struct Shared;

  void leave();

  Device device_;
  size_t nbytes_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace wick::compiler
