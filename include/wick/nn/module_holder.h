#pragma once

#include <wick/core/export.h>

#include <memory>
#include <ostream>
#include <type_traits>
#include <typeinfo>

namespace wick::detail {

template <class T>
concept IsModuleHolder = requires { typename std::remove_cvref_t<T>::ContainedType; };

template <class T>
struct ModuleTypeOf {
  using Type = T;
};
template <IsModuleHolder T>
struct ModuleTypeOf<T> {
  using Type = typename T::ContainedType;
};

/// `LinearImpl` for both `Linear` and `LinearImpl`.
template <class T>
using ModuleType = typename ModuleTypeOf<T>::Type;

[[noreturn]] WICK_API void throw_empty_holder(const std::type_info& module);

}  // namespace wick::detail

namespace wick::nn {

/// A shared handle to a module, which it constructs from its own arguments. Using an empty one throws.
template <class Contained>
class ModuleHolder {
 public:
  using ContainedType = Contained;
  using Impl = Contained;

  ModuleHolder() : impl_(std::make_shared<Contained>()) {}
  /// An empty holder, for a member that the constructor's body assigns.
  ModuleHolder(std::nullptr_t) {}
  ModuleHolder(std::shared_ptr<Contained> module) : impl_(std::move(module)) {}
  template <class First, class... Rest>
    requires(sizeof...(Rest) > 0 || !std::is_base_of_v<ModuleHolder, std::remove_cvref_t<First>>)
  explicit ModuleHolder(First&& first, Rest&&... rest)
      : impl_(std::make_shared<Contained>(std::forward<First>(first), std::forward<Rest>(rest)...)) {}

  bool is_empty() const noexcept { return impl_ == nullptr; }
  explicit operator bool() const noexcept { return !is_empty(); }

  const std::shared_ptr<Contained>& ptr() const {
    if (is_empty()) detail::throw_empty_holder(typeid(Contained));
    return impl_;
  }
  Contained* get() { return ptr().get(); }
  const Contained* get() const { return ptr().get(); }
  Contained* operator->() { return get(); }
  const Contained* operator->() const { return get(); }
  Contained& operator*() { return *get(); }
  const Contained& operator*() const { return *get(); }

  /// Calls the module's `forward`.
  template <class... Args>
  decltype(auto) operator()(Args&&... arguments) {
    return get()->forward(std::forward<Args>(arguments)...);
  }

  /// Indexes the module, if it is a container.
  template <class Index>
  decltype(auto) operator[](Index&& index) {
    return (*get())[std::forward<Index>(index)];
  }

 protected:
  std::shared_ptr<Contained> impl_;
};

template <class Contained>
std::ostream& operator<<(std::ostream& out, const ModuleHolder<Contained>& module) {
  return out << *module;
}

}  // namespace wick::nn

/// Defines `Name`, the holder of `ImplType`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define WICK_MODULE_IMPL(Name, ImplType)                    \
  class Name : public ::wick::nn::ModuleHolder<ImplType> {  \
   public:                                                  \
    using ::wick::nn::ModuleHolder<ImplType>::ModuleHolder; \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Defines `Name`, the holder of `NameImpl`.
#define WICK_MODULE(Name) WICK_MODULE_IMPL(Name, Name##Impl)
