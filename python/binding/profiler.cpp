// The profiler.

#include <wick/profiler.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"

namespace wick::python {

void bind_profiler(nb::module_& module) {
  using profiler::Event;
  using profiler::Kind;
  using profiler::Profile;

  nb::class_<Event>(module, "ProfilerEvent", "One span of work. Times are in microseconds.")
      .def_prop_ro("is_operator", [](const Event& self) { return self.kind == Kind::Operator; })
      .def_prop_ro("is_label", [](const Event& self) { return self.kind == Kind::Label; })
      .def_ro("name", &Event::name)
      .def_ro("operands", &Event::operands)
      .def_ro("device", &Event::device)
      .def_ro("depth", &Event::depth)
      .def_ro("start", &Event::start)
      .def_ro("duration", &Event::duration)
      .def_ro("self_duration", &Event::self_duration)
      .def_ro("gpu_duration", &Event::gpu_duration)
      .def_ro("allocated", &Event::allocated);

  // These keep the GIL, since a profile is not made for several threads.
  nb::class_<Profile>(module, "Profile", "Records what this thread runs, until it is stopped.")
      .def(nb::init<size_t>(), nb::arg("max_events"))
      .def("stop", &Profile::stop, "Ends the recording.")
      .def("events", &Profile::events, nb::rv_policy::copy, "The events, in the order in which they began.")
      .def("export_chrome_trace", &Profile::export_chrome_trace, nb::arg("path"), "Writes the events as JSON.");

  nb::class_<profiler::Label>(module, "ProfilerLabel",
                              "Names a span of this thread's profile, for as long as it lives.")
      .def(nb::init<std::string_view>(), nb::arg("name"));
}

}  // namespace wick::python
