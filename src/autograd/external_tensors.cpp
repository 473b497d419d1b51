#include "src/autograd/external_tensors.h"

#include "src/core/check.h"
#include "src/core/new_tensor.h"

#include <algorithm>
#include <ranges>

namespace wick::autograd {

ExternalTensors::Use& ExternalTensors::use_of(const Tensor& tensor) {
  const detail::StorageImpl* storage = &tensor.storage().impl();
  if (const auto found = uses_.find(storage); found != uses_.end()) return found->second;
  return uses_.emplace(storage, Use{alias_of(tensor, tensor.spec()), tensor.impl().version().value()}).first->second;
}

void ExternalTensors::note_read(const Tensor& tensor) { use_of(tensor); }

void ExternalTensors::note_write(const Tensor& tensor) {
  std::vector<Snapshot>& writes = use_of(tensor).writes;
  const TensorSpec& region = tensor.spec();
  const auto is_same_region = [&region](const Snapshot& earlier) {
    return earlier.region.offset == region.offset && earlier.region.dtype == region.dtype &&
           earlier.region.same_layout(region);
  };
  if (std::ranges::none_of(writes, is_same_region)) writes.push_back({region, alias_of(tensor, region).clone()});
}

bool ExternalTensors::was_written(const Tensor& tensor) const {
  const auto found = uses_.find(&tensor.storage().impl());
  return found != uses_.end() && !found->second.writes.empty();
}

void ExternalTensors::rewind_for(FunctionRef<void()> body) const {
  std::vector<const Use*> written;
  for (const auto& [storage, use] : uses_) {
    const detail::VersionCounter& version = use.alias.impl().version();
    check(!use.writes.empty() || version.value() == use.version, "backward",
          "a tensor {} that a checkpointed function reads was later changed in place by {}, so the function cannot run "
          "again; call backward before that, or give the function a clone",
          use.alias.sizes(), version.last_writer());
    // If nothing else holds a storage, the function cannot reach it again, and its memory may have been borrowed.
    if (!use.writes.empty() && use.alias.storage().use_count() > 1) written.push_back(&use);
  }

  struct Present {
    const Use* use;
    uint32_t version;
    const char* writer;
    std::vector<Snapshot> regions{};
  };
  const auto put_back = [](const Use& use, const std::vector<Snapshot>& snapshots) {
    for (const Snapshot& each : std::views::reverse(snapshots)) alias_of(use.alias, each.region).copy_(each.elements);
  };
  std::vector<Present> presents;
  for (const Use* use : written) {
    const detail::VersionCounter& version = use->alias.impl().version();
    Present& present = presents.emplace_back(Present{use, version.value(), version.last_writer()});
    for (const Snapshot& write : use->writes)
      present.regions.push_back({write.region, alias_of(use->alias, write.region).clone()});
  }
  const auto return_to_present = [&] {
    for (const Present& present : presents) {
      put_back(*present.use, present.regions);
      // Nodes that have saved the tensor will find it unchanged.
      present.use->alias.impl().version().set(present.version, present.writer);
    }
  };

  try {
    for (const Use* use : written) put_back(*use, use->writes);
    body();
  } catch (...) {
    return_to_present();
    throw;
  }
  return_to_present();
}

}  // namespace wick::autograd
