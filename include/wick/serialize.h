#pragma once

#include <wick/io/archive.h>

// `save` and `load`, as in LibTorch.

namespace wick {
namespace detail {

/// The class whose `save` and `load` are called for a `T`. For a model it is `Module`, since the model's class may hide
/// those methods with unrelated ones of the same names.
template <class T>
using SavedAs = std::conditional_t<std::is_convertible_v<T*, const nn::Module*>, nn::Module, T>;

template <class T>
concept Savable = requires(const SavedAs<T>& value, serialize::OutputArchive& archive) { value.save(archive); };

template <class T>
concept PointsToSavable = !Savable<T> && Savable<std::remove_cvref_t<decltype(*std::declval<T&>())>>;

}  // namespace detail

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

/// Saves or loads a module, an optimizer, a scheduler, a sampler, or anything else with `save` and `load` methods.
template <detail::Savable T>
OutputArchive& operator<<(OutputArchive& archive, const T& value) {
  static_cast<const detail::SavedAs<T>&>(value).save(archive);
  return archive;
}

template <detail::Savable T>
InputArchive& operator>>(InputArchive& archive, T& value) {
  static_cast<detail::SavedAs<T>&>(value).load(archive);
  return archive;
}

/// Does the same through a module holder or a pointer.
template <detail::PointsToSavable T>
OutputArchive& operator<<(OutputArchive& archive, const T& pointer) {
  WICK_CHECK(static_cast<bool>(pointer), "save: the holder or pointer is empty; construct its object first");
  return archive << *pointer;
}

template <class T>
  requires detail::PointsToSavable<std::remove_reference_t<T>>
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

/// Fills `value` from a path, a stream or a block of memory. A device may come last, as in `load_from`.
/// Loading a module gives a warning if the file has tensors that the module lacks.
template <class Value, class... Source>
void load(Value& value, Source&&... source) {
  detail::ArchiveReader::with([&value](serialize::InputArchive& archive) { archive >> value; },
                              std::forward<Source>(source)...);
}

}  // namespace wick
