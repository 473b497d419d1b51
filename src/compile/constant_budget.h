#pragma once

#include <wick/compile/options.h>

#include "src/compile/graph.h"

#include <unordered_map>

namespace wick::compiler {

/// Limits the memory that the graphs of one function keep in constants, such as packed, folded or converted weights. A
/// constant that several graphs share is charged once. Only the thread that is compiling uses it.
class ConstantBudget {
 public:
  /// A constant's share of the budget, which lasts as long as a graph holds it.
  struct Grant {
    size_t nbytes;
  };
  using Grants = std::vector<std::shared_ptr<const Grant>>;

  /// The filters of a convolution gain more from a copy than a matrix does, and may use more memory.
  enum class Kind : int8_t { Filters, Other };

  /// Begins the requests for another graph.
  void start(const Graph& graph, const CompileOptions& options);
  /// Returns whether the graph may keep a constant, and charges it if so. `origin` identifies it across graphs.
  bool admit(size_t origin, size_t nbytes, Kind kind);
  /// Ends the graph's requests.
  Grants take_grants() { return std::move(granted_); }

 private:
  std::unordered_map<size_t, std::weak_ptr<const Grant>> by_origin_;
  Grants granted_;
  size_t spent_ = 0;
  /// The most that the externals of any one graph have taken.
  size_t weight_bytes_ = 0;
  optional<int64_t> chosen_limit_;
};

}  // namespace wick::compiler
