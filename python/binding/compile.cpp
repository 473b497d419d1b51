// Compiled functions. Python runs in every call, so only the deferred kernels run without the GIL.

#include <wick/compile.h>

#include "python/binding/callbacks.h"
#include "src/compile/waiting.h"
#include "src/core/undeferred.h"

namespace wick::python {
namespace {

using detail::CompiledFunction;
using detail::TensorVisitor;

/// The tensors among arguments and results are only hints, so this leaves out those that are nested very deeply.
void visit_tensors_in(nb::handle value, TensorVisitor visit, int levels = 4) {
  if (is_tensor(value)) return visit(tensor_of(value));
  if (levels == 0) return;
  PyObject* const object = value.ptr();
  if (PyTuple_Check(object)) {
    for (const nb::handle item : nb::borrow<nb::tuple>(value)) visit_tensors_in(item, visit, levels - 1);
  } else if (PyList_Check(object)) {
    for (const nb::handle item : nb::borrow<nb::list>(value)) visit_tensors_in(item, visit, levels - 1);
  } else if (PyDict_Check(object)) {
    for (const auto [key, item] : nb::borrow<nb::dict>(value)) visit_tensors_in(item, visit, levels - 1);
  }
}

nb::object call(const nb::callable& function, const nb::tuple& args, const nb::dict& kwargs) {
  return call_python(PyObject_Call, function.ptr(), args.ptr(), kwargs.ptr());
}

nb::object call_compiled(const CompiledFunction& compiled, const nb::callable& function, const nb::tuple& args,
                         const nb::dict& kwargs) {
  std::vector<Tensor> arguments;
  const auto note = [&arguments](const Tensor& tensor) { arguments.push_back(tensor); };
  visit_tensors_in(args, note);
  visit_tensors_in(kwargs, note);
  nb::object result;
  const auto run = [&](TensorVisitor visit) {
    with_gil([&] {
      result = call(function, args, kwargs);
      visit_tensors_in(result, visit);
    });
  };
  {
    const WithoutGil released;
    compiled.call([&arguments](TensorVisitor visit) { detail::visit_tensors(arguments, visit); }, run);
  }
  return result;
}

nb::object call_undeferred(const nb::callable& function, const nb::tuple& args, const nb::dict& kwargs) {
  nb::object result;
  {
    const WithoutGil released;
    deferral::run_undeferred([&] { with_gil([&] { result = call(function, args, kwargs); }); });
  }
  return result;
}

/// A call on small tensors keeps the GIL, and yet may have to wait for another thread's trace. This runs no pending
/// jobs, unlike `WithoutGil`, since the thread may be in the middle of its own trace.
void wait_without_gil(FunctionRef<void()> wait) {
  if (Py_IsInitialized() == 0 || PyGILState_Check() == 0) return wait();
  const auto restore = [](PyThreadState* state) { sleep_if_python_ends([state] { PyEval_RestoreThread(state); }); };
  const std::unique_ptr<PyThreadState, decltype(restore)> released(PyEval_SaveThread(), restore);
  wait();
}

}  // namespace

void bind_compile(nb::module_& module) {
  compiler::set_wait_hook(wait_without_gil);

  nb::class_<CompileStats>(module, "CompileStats", "What the forward calls of a compiled function have done.")
      .def_ro("compilations", &CompileStats::compilations, "The graphs that were optimised.")
      .def_ro("replays", &CompileStats::replays, "The calls that ran from cached graphs.")
      .def_ro("fallbacks", &CompileStats::fallbacks, "The calls that ran eagerly.")
      .def_ro("traces", &CompileStats::traces, "The calls that made a graph.")
      .def_ro("packings", &CompileStats::packings, "How often a weight was packed.")
      .def_ro("breaks", &CompileStats::breaks, "How often a graph had to end before its call did.")
      .def("__repr__", [](const CompileStats& self) {
        return str("CompileStats(compilations=", self.compilations, ", replays=", self.replays,
                   ", fallbacks=", self.fallbacks, ", traces=", self.traces, ", packings=", self.packings,
                   ", breaks=", self.breaks, ")");
      });

  const CompileOptions defaults;
  nb::class_<CompiledFunction>(module, "CompiledFunction", "The cached graphs of one compiled function.")
      .def(
          "__init__",
          [](CompiledFunction* self, const std::string& mode, const std::string& backend, bool dynamic, bool check,
             int64_t cache_size, optional<int64_t> max_constant_bytes,
             const optional<std::vector<std::string>>& passes) {
            CompileOptions options;
            options.mode(mode).backend(backend).dynamic(dynamic).check(check);
            options.cache_size(cache_size).max_constant_bytes(max_constant_bytes).passes(passes);
            new (self) CompiledFunction(self, options);
          },
          nb::arg("mode"), nb::arg("backend"), nb::arg("dynamic"), nb::arg("check") = defaults.check(),
          nb::arg("cache_size") = defaults.cache_size(), nb::arg("max_constant_bytes") = nb::none(),
          nb::arg("passes") = nb::none())
      .def("call", call_compiled, nb::arg("function"), nb::arg("args"), nb::arg("kwargs"),
           "Calls the function with its kernels deferred, and then runs them as a graph.")
      .def("stats", &CompiledFunction::stats, "Counts the calls and the graphs.")
      .def("explain", &CompiledFunction::explain, "Lists the graphs, and says why any was rebuilt or broken.");

  module.def("call_undeferred", call_undeferred, nb::arg("function"), nb::arg("args"), nb::arg("kwargs"),
             "Calls the function with its kernels launched at once, even within a compiled call.");
}

}  // namespace wick::python
