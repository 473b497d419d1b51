#include "src/compile/constant_budget.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// A large model may grow by this fraction of its weights.
constexpr size_t kWeightsPerConstantByte = 8;
// A small one may grow by these amounts. The matrices of MiniLM fit the first, and the filters of ResNet-50 the second.
constexpr size_t kSmallModelBytes = size_t{64} << 20;
constexpr size_t kSmallModelFilterBytes = size_t{256} << 20;

}  // namespace

void ConstantBudget::start(const Graph& graph, const CompileOptions& options) {
  chosen_limit_ = options.max_constant_bytes();
  granted_.clear();
  std::erase_if(by_origin_, [](const auto& entry) { return entry.second.expired(); });
  spent_ = 0;
  for (const auto& entry : by_origin_) {
    if (const std::shared_ptr<const Grant> grant = entry.second.lock()) spent_ += grant->nbytes;
  }
  size_t externals = 0;
  for (const Buffer& buffer : graph.buffers) externals += buffer.role == Role::External ? buffer.nbytes : 0;
  weight_bytes_ = std::max(weight_bytes_, externals);
}

bool ConstantBudget::admit(size_t origin, size_t nbytes, Kind kind) {
  std::weak_ptr<const Grant>& known = by_origin_[origin];
  std::shared_ptr<const Grant> grant = known.lock();
  if (!grant) {
    const size_t limit = chosen_limit_.value_or(std::max(
        weight_bytes_ / kWeightsPerConstantByte, kind == Kind::Filters ? kSmallModelFilterBytes : kSmallModelBytes));
    if (nbytes > 0 && spent_ + nbytes > limit) return false;
    spent_ += nbytes;
    known = grant = std::make_shared<const Grant>(Grant{nbytes});
  }
  granted_.push_back(std::move(grant));
  return true;
}

}  // namespace wick::compiler
