#include "src/io/text.h"
#include "src/profiler/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace wick::profiler {
namespace {

struct Total {
  double cost() const { return std::max(self_duration, gpu_duration); }

  std::string name;
  std::string operands;
  size_t calls = 0;
  double self_duration = 0;
  double duration = 0;
  double gpu_duration = 0;
  size_t allocated = 0;
};

std::vector<Total> totals_of(const std::vector<Event>& events, bool by_operands) {
  std::map<std::tuple<Kind, std::string_view, std::string_view>, size_t> positions;
  std::vector<Total> totals;
  for (const Event& event : events) {
    const std::string_view operands = by_operands ? event.operands : std::string_view();
    const auto [found, is_new] = positions.try_emplace({event.kind, event.name, operands}, totals.size());
    if (is_new)
      totals.push_back({(event.kind == Kind::Compiled ? "compiled " : "") + event.name, std::string(operands)});
    Total& total = totals[found->second];
    ++total.calls;
    total.self_duration += event.self_duration;
    total.duration += event.duration;
    total.gpu_duration += event.gpu_duration;
    total.allocated += event.allocated;
  }
  std::ranges::stable_sort(totals, std::greater(), &Total::cost);
  return totals;
}

std::string duration(double microseconds) { return io::describe_seconds(microseconds * 1e-6); }

}  // namespace

std::string table_of(const std::vector<Event>& events, const TableOptions& options) {
  const std::vector<Total> totals = totals_of(events, options.by_operands);
  double all = 0;
  size_t peak = 0;
  for (const Event& event : events) {
    all += event.self_duration;
    peak = std::max(peak, event.memory_in_use);
  }

  std::vector<io::TableRow> rows{{"name", "operands", "calls", "self", "share", "total", "allocated", "on the GPU"}};
  for (const Total& total : totals) {
    if (rows.size() > options.max_rows) break;
    rows.push_back({total.name, total.operands, std::to_string(total.calls), duration(total.self_duration),
                    fmt::format("{:.1f}%", all > 0 ? 100 * total.self_duration / all : 0), duration(total.duration),
                    io::describe_bytes(total.allocated), duration(total.gpu_duration)});
  }
  const bool has_gpu = std::ranges::any_of(events, [](const Event& event) { return event.device.is_cuda(); });
  for (io::TableRow& row : rows) {
    if (!has_gpu) row.pop_back();
    if (!options.by_operands) row.erase(row.begin() + 1);
  }
  const size_t left_out = totals.size() + 1 - rows.size();
  return io::text_table(rows, options.by_operands ? 2 : 1) +
         (left_out > 0 ? fmt::format("and {} more rows\n", left_out) : "") +
         fmt::format("{} events took {}; at most {} was in use.\n", events.size(), duration(all),
                     io::describe_bytes(peak));
}

}  // namespace wick::profiler
