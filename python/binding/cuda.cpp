// GPUs, their streams, events and memory, and the settings of the backends.

#include <wick/cpu.h>
#include <wick/cuda.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"

namespace wick::python {
namespace {

using cuda::Event;
using cuda::MemoryStats;
using cuda::Stream;
using Waits = nb::call_guard<WithoutGil>;

void bind_streams(nb::module_& module) {
  // An event is recorded once, when it is made, so that no thread changes one that another is waiting for.
  nb::class_<Event>(module, "CudaEvent", "A point in a stream's work.")
      .def("query", &Event::query, "Whether the work before it is done.")
      .def("synchronize", &Event::synchronize, Waits(), "Waits for that work.")
      .def("elapsed_time", &Event::elapsed_time, nb::arg("end"), Waits(), "The milliseconds until another event.");

  nb::class_<Stream>(module, "CudaStream", "A queue of work on one GPU.")
      .def(nb::init<int64_t>(), nb::arg("device"), Waits())
      .def_prop_ro("device", &Stream::device, "Its GPU.")
      .def_prop_ro("id", &Stream::id, "Its number, which is 0 for the default stream.")
      .def(
          "handle", [](Stream self) { return reinterpret_cast<uintptr_t>(self.handle()); }, Waits(),
          "The cudaStream_t.")
      .def("query", &Stream::query, Waits(), "Whether all its work is done.")
      .def("synchronize", &Stream::synchronize, Waits(), "Waits for its work.")
      .def("wait_event", &Stream::wait_event, nb::arg("event"), Waits(), "Makes its later work wait for an event.")
      .def(
          "record_event",
          [](Stream self, bool enable_timing) {
            Event event(enable_timing);
            event.record(self);
            return event;
          },
          nb::arg("enable_timing"), Waits(), "A new event after the work that is now queued.")
      .def("make_current", cuda::set_stream, Waits(), "Makes it the current stream of its GPU.")
      .def(
          "note_use", [](Stream self, const Tensor& tensor) { tensor.record_stream(self); }, nb::arg("tensor"), Waits(),
          "Keeps the tensor's memory from being reused until the stream is done with it.");

  module.def("cuda_current_stream", cuda::current_stream, nb::arg("device"), Waits(), "This thread's stream.");
  module.def("cuda_default_stream", cuda::default_stream, nb::arg("device"), Waits(), "A GPU's default stream.");
}

void bind_memory(nb::module_& module) {
  nb::class_<MemoryStats>(module, "CudaMemoryStats", "One GPU's memory, in bytes.")
      .def_ro("allocated", &MemoryStats::allocated)
      .def_ro("max_allocated", &MemoryStats::max_allocated)
      .def_ro("reserved", &MemoryStats::reserved)
      .def_ro("max_reserved", &MemoryStats::max_reserved)
      .def_ro("driver_allocations", &MemoryStats::driver_allocations)
      .def_ro("retries", &MemoryStats::retries);
  module.def("cuda_memory_stats", cuda::memory_stats, nb::arg("device"), Waits(), "A GPU's use of memory.");
  module.def("cuda_reset_peak_memory_stats", cuda::reset_peak_memory_stats, nb::arg("device"), Waits(),
             "Lowers the peaks to the present values.");
  module.def("cuda_empty_cache", cuda::empty_cache, Waits(), "Returns the GPUs' cached blocks to the driver.");

  module.def("cpu_memory_allocated", cpu::memory_allocated, "The bytes in large blocks that tensors are using.");
  module.def("cpu_memory_cached", cpu::memory_cached, "The bytes in freed blocks that are kept for reuse.");
  module.def("cpu_empty_cache", cpu::empty_cache, "Returns those blocks to the operating system.");
}

void bind_flags(nb::module_& module) {
  const auto bind = [&module](const std::string& name, bool (*get)(), void (*set)(bool), const char* meaning) {
    module.def(("get_" + name).c_str(), get, str("Whether ", meaning, ".").c_str());
    module.def(("set_" + name).c_str(), set, nb::arg("value"), Waits(), str("Sets whether ", meaning, ".").c_str());
  };
  bind("matmul_allow_tf32", cuda::allow_tf32, cuda::set_matmul_allow_tf32, "matrix products may use TF32");
  bind("cudnn_allow_tf32", cuda::cudnn_allow_tf32, cuda::set_cudnn_allow_tf32, "convolutions may use TF32");
  bind("cudnn_benchmark", cuda::cudnn_benchmark, cuda::set_cudnn_benchmark, "cuDNN's engines are timed");
  bind("cudnn_enabled", cuda::cudnn_enabled, cuda::set_cudnn_enabled, "convolutions and attention use cuDNN");
  bind("deterministic", cuda::deterministic, cuda::set_deterministic, "cuDNN gives the same bits in every run");
  bind("allow_winograd", cpu::allow_winograd, cpu::set_allow_winograd, "the CPU may use Winograd's algorithm");
}

}  // namespace

void bind_cuda(nb::module_& module) {
  module.def("cuda_device_count", cuda::device_count, Waits(), "The number of GPUs that Wick can use.");
  module.def("cuda_current_device", []() -> int { return cuda::current_device(); }, Waits(), "This thread's GPU.");
  module.def("cuda_set_device", cuda::set_device, nb::arg("device"), Waits(), "Sets this thread's GPU.");
  module.def("cuda_synchronize", cuda::synchronize, nb::arg("device"), Waits(), "Waits for all work on a GPU.");
  module.def("cpu_target", cpu::target, "The instruction set whose kernels are in use.");
  bind_streams(module);
  bind_memory(module);
  bind_flags(module);
}

}  // namespace wick::python
