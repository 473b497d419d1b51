// cuDNN opens the driver, libcuda.so.1, to load the kernels that it compiles for a plan. The simulation's module has
// that name, and the functions that cuDNN looks up: loading succeeds, and all else fails as on a machine with no GPU.

// The driver's header is left out, since it gives these names other types and renames some.
enum DriverResult : unsigned char { kDriverSuccess = 0, kDriverIsAStub = 34 };

#define WICK_DRIVER_FUNCTION extern "C" [[gnu::visibility("default")]] int
#define WICK_LOADS(name) \
  WICK_DRIVER_FUNCTION name(void** handle) { return *handle = static_cast<void*>(handle), kDriverSuccess; }
#define WICK_SUCCEEDS(name) \
  WICK_DRIVER_FUNCTION name() { return kDriverSuccess; }
#define WICK_FAILS(name) \
  WICK_DRIVER_FUNCTION name() { return kDriverIsAStub; }

// clang-format off
WICK_LOADS(cuLibraryLoadData) WICK_LOADS(cuLibraryGetKernel) WICK_SUCCEEDS(cuLibraryUnload)
WICK_FAILS(cuCtxGetCurrent) WICK_FAILS(cuCtxGetDevice) WICK_FAILS(cuCtxGetLimit) WICK_FAILS(cuCtxPopCurrent)
WICK_FAILS(cuCtxPushCurrent) WICK_FAILS(cuDeviceGet) WICK_FAILS(cuDeviceGetAttribute) WICK_FAILS(cuDeviceGetCount)
WICK_FAILS(cuDevicePrimaryCtxRelease) WICK_FAILS(cuDevicePrimaryCtxReset) WICK_FAILS(cuDevicePrimaryCtxRetain)
WICK_FAILS(cuDriverGetVersion) WICK_FAILS(cuFuncGetAttribute) WICK_FAILS(cuFuncSetAttribute) WICK_FAILS(cuGetErrorName)
WICK_FAILS(cuGetErrorString) WICK_FAILS(cuInit) WICK_FAILS(cuKernelGetAttribute) WICK_FAILS(cuKernelSetAttribute)
WICK_FAILS(cuLaunchCooperativeKernel) WICK_FAILS(cuLaunchKernel) WICK_FAILS(cuLaunchKernelEx)
WICK_FAILS(cuLibraryLoadFromFile) WICK_FAILS(cuLinkAddData) WICK_FAILS(cuLinkAddData_v2) WICK_FAILS(cuLinkAddFile_v2)
WICK_FAILS(cuLinkComplete) WICK_FAILS(cuLinkCreate) WICK_FAILS(cuLinkCreate_v2) WICK_FAILS(cuLinkDestroy)
WICK_FAILS(cuMemcpyDtoH_v2) WICK_FAILS(cuModuleGetFunction) WICK_FAILS(cuModuleGetGlobal_v2)
WICK_FAILS(cuModuleLoadData) WICK_FAILS(cuModuleLoadDataEx) WICK_FAILS(cuModuleLoadFatBinary) WICK_FAILS(cuModuleUnload)
WICK_FAILS(cuOccupancyMaxActiveBlocksPerMultiprocessor) WICK_FAILS(cuOccupancyMaxPotentialClusterSize)
WICK_FAILS(cuStreamGetCtx) WICK_FAILS(cuStreamSynchronize) WICK_FAILS(cuTensorMapEncodeTiled)
    // clang-format on
