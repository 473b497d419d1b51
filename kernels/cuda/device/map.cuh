#pragma once

#include <wick/dispatch/operator.h>

#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/positions.cuh"

#include <utility>

namespace wick::gpu {

template <class Function, class In, class Out, size_t... I>
struct MapPack {
  __device__ void operator()(int64_t position) const {
    const auto pack = packs.at(position);
    const Lanes<typename In::Value> values[]{inputs[I].load(pack[I + 1])...};
    out.store(pack[0], [&values](int lane) { return Function::apply(values[I][lane]...); });
  }

  Packs<sizeof...(I) + 1> packs;
  Operand<Out> out;
  Operand<In> inputs[sizeof...(I)];
};

template <class Function, class In, class Out, size_t... I>
void map(const Tensor& out, const std::array<const Tensor*, sizeof...(I)>& inputs, std::index_sequence<I...> indices) {
  const Iteration iteration(out, inputs);
  if (iteration.sizes.size() > kMaxLoops) {
    // Slice by slice, along the dimension that has the fewest.
    const IntArrayRef sizes = out.sizes();
    const int64_t dim = std::ranges::min_element(sizes) - sizes.begin();
    for (int64_t i = 0; i < out.size(dim); ++i) {
      const std::array slices{(inputs[I]->is_cpu() ? *inputs[I] : inputs[I]->expand(sizes).select(dim, i))...};
      map<Function, In, Out>(out.select(dim, i), {&slices[I]...}, indices);
    }
    return;
  }
  trace_algorithm(iteration.sizes[1] == 1 ? "flat" : "strided");
  const MapPack<Function, In, Out, I...> body{
      Packs<sizeof...(I) + 1>(iteration), Operand<Out>(out), {Operand<In>(*inputs[I])...}};
  for_each_index(body.packs.count(), body);
}

/// Sets each element of `out` to `Function::apply` of the inputs' elements, which broadcast to it.
template <class Function, class In, class Out, class... Inputs>
void map_elements(const Tensor& out, const Inputs&... inputs) {
  map<Function, In, Out>(out, {&inputs...}, std::index_sequence_for<Inputs...>());
}

template <class Out, class Make>
struct GeneratePack {
  __device__ void operator()(int64_t position) const {
    const int64_t first = position * kLanes;
    out.store({first, 1, count - first < kLanes ? static_cast<int>(count - first) : kLanes}, make(first));
  }

  Operand<Out> out;
  int64_t count;
  Make make;
};

/// Fills a contiguous tensor. `make(first)`, for a multiple of `kLanes`, gives a function from lanes to elements.
template <class Out, class Make>
void generate(const Tensor& out, const Make& make) {
  for_each_index(ceil_div(out.numel(), kLanes), GeneratePack<Out, Make>{Operand<Out>(out), out.numel(), make});
}

}  // namespace wick::gpu
