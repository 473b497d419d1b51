#pragma once

#include <wick/io/archive.h>

// `save` and `load`, as in LibTorch.

namespace wick {
namespace serialize {

/// A tensor is saved under the key "0", and a list under "0", "1" and so on.
WICK_API OutputArchive& operator<<(OutputArchive& archive, const Tensor& tensor);
WICK_API OutputArchive& operator<<(OutputArchive& archive, const std::vector<Tensor>& tensors);
WICK_API OutputArchive& operator<<(OutputArchive& archive, const StateDict& weights);
WICK_API OutputArchive& operator<<(OutputArchive& archive, const Generator& generator);
WICK_API InputArchive& operator>>(InputArchive& archive, Tensor& tensor);
/// Appends to `tensors`.
WICK_API InputArchive& operator>>(InputArchive& archive, std::vector<Tensor>& tensors);
WICK_API InputArchive& operator>>(InputArchive& archive, StateDict& weights);
WICK_API InputArchive& operator>>(InputArchive& archive, const Generator& generator);

/// The class whose `save` and `load` serve a `T`. A model may hide `Module`'s with methods of its own.
template <class T>
using Saver = std::conditional_t<std::is_convertible_v<T*, const nn::Module*>, nn::Module, T>;

/// A module, an optimizer, a scheduler, a sampler, or anything else with `save` and `load` methods.
template <class T>
concept Savable = requires(const Saver<T>& value, OutputArchive& archive) { value.save(archive); };

/// A holder of one, or a pointer to one.
template <class T>
concept PointsToSavable = !Savable<T> && Savable<std::remove_cvref_t<decltype(*std::declval<T&>())>>;

template <Savable T>
OutputArchive& operator<<(OutputArchive& archive, const T& value) {
  static_cast<const Saver<T>&>(value).save(archive);
  return archive;
}

template <Savable T>
InputArchive& operator>>(InputArchive& archive, T& value) {
  static_cast<Saver<T>&>(value).load(archive);
  return archive;
}

template <PointsToSavable T>
OutputArchive& operator<<(OutputArchive& archive, const T& pointer) {
  WICK_CHECK(static_cast<bool>(pointer), "save: the holder or pointer is empty; construct its object first");
  return archive << *pointer;
}

template <class T>
  requires PointsToSavable<std::remove_reference_t<T>>
InputArchive& operator>>(InputArchive& archive, T&& pointer) {
  WICK_CHECK(static_cast<bool>(pointer), "load: the holder or pointer is empty; construct its object first");
  return archive >> *pointer;
}

}  // namespace serialize

/// Writes anything that `<<` puts in an archive. The destination is a path, a stream or a function, as for `save_to`.
template <class Value = std::vector<Tensor>, class... Destination>
void save(const Value& value, Destination&&... destination) {
  serialize::OutputArchive archive;
  archive << value;
  archive.save_to(std::forward<Destination>(destination)...);
}

/// Fills `value` from a path, a stream or a block of memory, which a device may follow, as for `load_from`.
/// A module gives a warning if the file has tensors for which it has no place.
template <class Value, class... Source>
void load(Value& value, Source&&... source) {
  serialize::InputArchive::with([&value](serialize::InputArchive& archive) { archive >> value; },
                                std::forward<Source>(source)...);
}

}  // namespace wick
