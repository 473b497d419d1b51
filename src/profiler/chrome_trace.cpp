#include "src/core/check.h"
#include "src/io/json.h"
#include "src/profiler/reports.h"

#include <cmath>
#include <map>

namespace wick::profiler {
namespace {

/// In the order of `Kind`.
constexpr std::array kCategories{"operator", "backward", "compiled", "label"};

std::string as_json(std::string_view text) { return io::json::string(io::json::valid_utf8(text)); }

class TraceWriter {
 public:
  void add(const Event& event) {
    add_slice(event, "thread", event.start, event.duration);
    if (event.gpu_duration > 0) {
      add_slice(event, fmt::format("{} stream {}", describe(event.device), event.stream), event.gpu_start,
                event.gpu_duration);
    }
    if (event.allocated == 0 || (event.kind != Kind::Operator && event.kind != Kind::Compiled)) return;
    add_record(fmt::format(R"("ph":"C","name":"memory on {}","ts":{:.3f},"args":{{"bytes":{}}})",
                           describe(event.device), event.start + event.duration, event.memory_in_use));
  }

  std::string text() const { return "{\"traceEvents\":[" + records_ + "\n]}\n"; }

 private:
  void add_record(const std::string& fields) {
    records_ += fmt::format("{}\n{{\"pid\":1,{}}}", records_.empty() ? "" : ",", fields);
  }

  size_t number_of(const std::string& track) {
    const auto [found, is_new] = tracks_.try_emplace(track, tracks_.size() + 1);
    if (is_new) {
      add_record(fmt::format(R"("ph":"M","name":"thread_name","tid":{},"args":{{"name":"{}"}})", found->second, track));
    }
    return found->second;
  }

  void add_slice(const Event& event, const std::string& track, double start, double duration) {
    // Both ends are rounded, and not the length, since a viewer drops a slice that sticks out of its parent.
    const auto rounded = [](double microseconds) { return std::round(microseconds * 1000) / 1000; };
    add_record(fmt::format(
        R"("ph":"X","name":{},"cat":"{}","tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"operands":{},"allocated":{}}})",
        as_json(event.name), kCategories[static_cast<size_t>(event.kind)], number_of(track), rounded(start),
        rounded(start + duration) - rounded(start), as_json(event.operands), event.allocated));
  }

  std::string records_;
  std::map<std::string, size_t> tracks_;
};

}  // namespace

std::string chrome_trace_of(const std::vector<Event>& events) {
  TraceWriter writer;
  for (const Event& event : events) writer.add(event);
  return writer.text();
}

}  // namespace wick::profiler
