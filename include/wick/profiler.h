#pragma once

#include <wick/core/device.h>

#include <memory>
#include <string>
#include <vector>

namespace wick::profiler {

enum class Kind : uint8_t {
  Operator,
  /// A node of the backward graph. Its event encloses those of the operators that it calls.
  Backward,
  /// A kernel of a compiled function.
  Compiled,
  Label,
};

/// One span of work. Times are in microseconds, and count from the start of the profile.
struct Event {
  Kind kind;
  std::string name;
  /// The dtype and sizes of each tensor operand, such as "float32[8, 3], float32[3]".
  std::string operands{};
  Device device = kCPU;
  /// The number of events that enclose it.
  size_t depth = 0;
  double start = 0;
  double duration = 0;
  /// The duration minus that of the nested events.
  double self_duration = 0;
  /// For a kernel on a GPU: when it started on its stream, and how long it ran.
  double gpu_start = 0;
  double gpu_duration = 0;
  int stream = 0;
  /// The bytes of the tensors that this event and the nested ones allocated.
  size_t allocated = 0;
  /// `cpu::memory_allocated` or `cuda::memory_allocated` at its end.
  size_t memory_in_use = 0;
};

struct TableOptions {
  /// Whether calls get separate rows if their operands differ in dtype or sizes.
  bool by_operands = false;
  size_t max_rows = 25;
};

class Recording;

/// Records what this thread runs, from its construction until `stop`. A thread has one at a time.
class WICK_API Profile {
 public:
  /// Events beyond `max_events` are only counted.
  explicit Profile(size_t max_events = 1'000'000);
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  /// Ends the recording and waits for the GPU's events. The methods below call it.
  void stop();

  /// In the order in which they began.
  const std::vector<Event>& events();
  /// The totals for each name, the most costly first.
  std::string table(const TableOptions& options = {});
  /// Writes the JSON that ui.perfetto.dev and chrome://tracing open.
  void export_chrome_trace(const std::string& path);

 private:
  std::shared_ptr<Recording> recording_;
};

/// Names a span of your own code in this thread's profile, if there is one.
class WICK_API Label {
 public:
  explicit Label(std::string_view name);
  Label(const Label&) = delete;
  Label& operator=(const Label&) = delete;
  ~Label();

 private:
  std::shared_ptr<Recording> recording_;
  size_t event_ = 0;
};

}  // namespace wick::profiler
