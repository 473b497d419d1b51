#include <wick/profiler.h>

#include "src/io/text.h"
#include "src/profiler/recording.h"
#include "src/profiler/reports.h"

#include <fmt/core.h>

namespace wick::profiler {

Profile::Profile(size_t max_events) : recording_(Recording::start(max_events)) {}
Profile::~Profile() { recording_->abandon(); }

void Profile::stop() { recording_->stop(); }

const std::vector<Event>& Profile::events() {
  stop();
  return recording_->events();
}

std::string Profile::table(const TableOptions& options) {
  std::string text = table_of(events(), options);
  if (const size_t dropped = recording_->dropped(); dropped > 0)
    text += fmt::format("{} more were not recorded; raise max_events.\n", dropped);
  return text;
}

void Profile::export_chrome_trace(const std::string& path) {
  io::save_text("export_chrome_trace", path, chrome_trace_of(events()));
}

}  // namespace wick::profiler
