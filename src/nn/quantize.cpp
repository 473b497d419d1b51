#include <wick/nn/quantize.h>

#include <wick/core/grad_mode.h>
#include <wick/cpu.h>
#include <wick/dispatch/op.h>
#include <wick/nn/embedding.h>
#include <wick/nn/linear.h>
#include <wick/ops/quantized.h>

#include "src/core/check.h"
#include "src/nn/quantized_layer.h"
#include "src/ops/quantized.h"

#include <algorithm>
#include <map>

namespace wick {
namespace {

struct Candidate {
  std::string name;
  nn::Module* module;
  /// The layer's own members.
  const Tensor* weight;
  Tensor* version;
  /// Why it is left as it is, or empty.
  std::string obstacle;
};

bool is_at_or_below(const std::string& name, const std::string& ancestor) {
  return name == ancestor || name.starts_with(ancestor + '.');
}

template <class Layer>
std::string obstacle_in(const Layer& layer, const std::string& name, const QuantizeOptions& options) {
  const Tensor& weight = layer.weight;
  if (std::ranges::any_of(options.skip(), [&](const std::string& skipped) { return is_at_or_below(name, skipped); }))
    return "the option skip names it";
  if (quantized::is_quantized(weight)) return fmt::format("it already has {} bits", quantized::Layout::of(weight).bits);
  if (!weight.defined() || weight.dim() != 2 || !weight.is_floating_point()) return "its weight is no floating matrix";
  if (!weight.is_leaf()) return "its weight is computed from other tensors";
  if (weight.size(1) % quantized::kBlockLength != 0)
    return fmt::format("its {} columns are not a multiple of {}", weight.size(1), quantized::kBlockLength);
  if constexpr (std::is_same_v<Layer, nn::EmbeddingImpl>) {
    if (layer.options.max_norm()) return "max_norm rewrites its rows";
  }
  return {};
}

/// A tensor that some module of the tree holds.
struct HeldTensor {
  std::string name;
  Tensor tensor;
  /// The layer whose weight it is, or null.
  Candidate* layer;
};

bool is_same_matrix(const Tensor& a, const Tensor& b) {
  return a.storage_offset() == b.storage_offset() && a.scalar_type() == b.scalar_type() &&
         a.spec().same_layout(b.spec());
}

/// For two views of one storage.
bool may_share_bytes(const Tensor& a, const Tensor& b) {
  const auto begin = [](const Tensor& t) { return t.storage_offset() * static_cast<int64_t>(t.element_size()); };
  const auto end = [&](const Tensor& t) {
    return begin(t) + (t.spec().extent() * static_cast<int64_t>(t.element_size()));
  };
  return a.numel() > 0 && b.numel() > 0 && begin(a) < end(b) && begin(b) < end(a);
}

class Quantizer {
 public:
  Quantizer(nn::Module& root, const QuantizeOptions& options) : options_(options) {
    std::vector<std::pair<std::string, nn::Module*>> modules{{"", &root}};
    for (const auto& item : root.named_modules({}, /*include_self=*/false))
      modules.emplace_back(item.key(), item->get());
    for (const std::string& name : options.skip()) {
      require(!name.empty() && std::ranges::count(modules, name, [](const auto& named) { return named.first; }) > 0,
              "skip has '{}', but {} has no such module; use a name from named_modules()", name, root.name());
    }
    // The holders point into this list.
    candidates_.reserve(modules.size());
    for (const auto& [name, module] : modules) {
      const Candidate* layer = add_if<nn::LinearImpl>(name, *module);
      if (layer == nullptr) layer = add_if<nn::EmbeddingImpl>(name, *module);
      for (const auto& tensors : {module->named_parameters(false), module->named_buffers(false)}) {
        for (const auto& item : tensors) {
          if (layer == nullptr || !item->is_same(*layer->weight)) hold({qualified(name, item.key()), *item, nullptr});
        }
      }
    }
    for (const auto& [storage, holders] : holders_) keep_shared_weights_together(holders);
    holders_.clear();
  }

  QuantizeReport run() {
    // The layers that share each weight, in the order of the tree.
    std::vector<std::vector<const Candidate*>> groups;
    std::multimap<const void*, size_t> groups_by_storage;
    QuantizeReport report;
    for (const Candidate& layer : candidates_) {
      if (!layer.obstacle.empty()) {
        report.skipped.push_back({layer.name, layer.obstacle});
        continue;
      }
      report.quantized.push_back(layer.name);
      const void* const storage = &layer.weight->storage().impl();
      const auto [first, last] = groups_by_storage.equal_range(storage);
      const auto found = std::find_if(first, last, [&](const auto& group) {
        return is_same_matrix(*groups[group.second][0]->weight, *layer.weight);
      });
      if (found != last) {
        groups[found->second].push_back(&layer);
        continue;
      }
      require_finite_weight(*layer.weight, qualified(layer.name, "weight"));
      groups_by_storage.emplace(storage, groups.size());
      groups.push_back({&layer});
    }
    for (const auto& group : groups) convert(group, report);
    return report;
  }

 private:
  static std::string qualified(const std::string& module, const std::string& name) {
    return module.empty() ? name : module + '.' + name;
  }

  void hold(HeldTensor held) { holders_[&held.tensor.storage().impl()].push_back(std::move(held)); }

  template <class Layer>
  const Candidate* add_if(const std::string& name, nn::Module& module) {
    auto* const layer = module.as<Layer>();
    if (layer == nullptr) return nullptr;
    candidates_.push_back(
        {name, layer, &layer->weight, &layer->quantized_version, obstacle_in(*layer, name, options_)});
    if (layer->weight.defined()) hold({qualified(name, "weight"), layer->weight, &candidates_.back()});
    return &candidates_.back();
  }

  /// A weight is converted only if all that share its memory are the same matrix, and can be converted too.
  static void keep_shared_weights_together(const std::vector<HeldTensor>& holders) {
    for (const HeldTensor& held : holders) {
      if (held.layer == nullptr || !held.layer->obstacle.empty()) continue;
      const auto blocker = std::ranges::find_if(holders, [&held](const HeldTensor& other) {
        const bool can_follow = other.layer != nullptr && other.layer->obstacle.empty();
        return is_same_matrix(held.tensor, other.tensor) ? !can_follow : may_share_bytes(held.tensor, other.tensor);
      });
      if (blocker != holders.end())
        held.layer->obstacle = fmt::format("its weight shares memory with {}, which stays as it is", blocker->name);
    }
  }

  void convert(const std::vector<const Candidate*>& group, QuantizeReport& report) const {
    const Tensor& first = *group[0]->weight;
    const TensorOptions options = TensorOptions().dtype(first.scalar_type()).device(first.device());
    const auto is_table = [](const Candidate* layer) { return layer->module->as<nn::EmbeddingImpl>() != nullptr; };
    const bool is_tied_head = std::ranges::any_of(group, is_table) && !std::ranges::all_of(group, is_table);
    const Tensor blocks = ops::quantize_blocks(first, is_tied_head ? options_.tied_bits() : options_.bits());
    report.bytes_before += static_cast<int64_t>(first.nbytes());
    report.bytes_after += static_cast<int64_t>(blocks.nbytes());
    for (const Candidate* layer : group) {
      layer->weight->requires_grad_(false);
      layer->weight->mutable_grad().reset();
      layer->weight->set_data(blocks);
      *layer->version = nn::register_quantized_version(*layer->module, options);
    }
  }

  const QuantizeOptions& options_;
  std::vector<Candidate> candidates_;
  std::map<const void*, std::vector<HeldTensor>> holders_;
};

}  // namespace

QuantizeReport quantize(nn::Module& module, const QuantizeOptions& options) {
  return in_name_of("quantize", [&] {
    require(options.bits() == 8 || options.bits() == 4, "bits is {}; use 8 or 4", options.bits());
    require(options.tied_bits() == 8 || options.tied_bits() == 4, "tied_bits is {}; use 8 or 4", options.tied_bits());
    const NoGradGuard no_grad;
    QuantizeReport report = Quantizer(module, options).run();
    // The old weights' blocks are unlikely to be wanted again.
    cpu::empty_cache();
    return report;
  });
}

std::ostream& operator<<(std::ostream& out, const QuantizeReport& report) {
  constexpr double kMegabyte = 1e6;
  out << fmt::format("{} of {} layers quantised, from {:.1f} MB to {:.1f} MB", report.quantized.size(),
                     report.quantized.size() + report.skipped.size(),
                     static_cast<double>(report.bytes_before) / kMegabyte,
                     static_cast<double>(report.bytes_after) / kMegabyte);
  for (const auto& [name, reason] : report.skipped)
    out << "\n  " << (name.empty() ? "the module" : name) << " is left as it is: " << reason;
  return out;
}

}  // namespace wick
