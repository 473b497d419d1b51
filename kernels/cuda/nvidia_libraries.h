#pragma once

// NVIDIA's libraries that are loaded while the program runs. Pip wheels put them where the system's loader does not
// look: in nvidia/cu13/lib, nvidia/cudnn/lib and nvidia/nccl/lib.

namespace wick::gpu {

/// Opens the library with that file name, or returns null. If the loader does not find it, it is looked for beside the
/// NVRTC and the cuDNN that are loaded, and in the wheels beside theirs.
void* open_nvidia_library(const char* name);

/// NVRTC opens its builtins by name at the first compilation, whether Wick's or cuDNN's, and it does not look in its
/// own directory. It does find them once they are loaded. If they are missing, that compilation says so.
void load_nvrtc_builtins();

}  // namespace wick::gpu
