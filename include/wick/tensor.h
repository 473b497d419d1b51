#pragma once

#include <wick/core/accessor.h>
#include <wick/core/error.h>
#include <wick/core/function.h>
#include <wick/core/generator.h>
#include <wick/core/scalar.h>
#include <wick/core/tensor_impl.h>
#include <wick/core/tensor_type.h>

#include <tuple>

namespace wick {
namespace autograd {
class Node;
}
namespace cuda {
class Stream;
}
namespace indexing {
class TensorIndex;
}
template <class T>
class List;

class Tensor;
using TensorList = ArrayRef<Tensor>;

WICK_FAMILY("Methods of Tensor", "These have no function of the same name.");

/// A handle to an array of numbers. Copying the handle shares the elements, and `const` protects only the handle, so
/// in-place methods are const. A method that is not described here is the function of that name in <wick/ops.h>.
/// WICK_METHOD declares those that no such function repeats, which gives them their rows in the function table.
class WICK_API Tensor {
 public:
  /// An undefined tensor. Asking it for its sizes, or giving it to an operator, throws.
  Tensor() = default;
  explicit Tensor(detail::Ref<detail::TensorImpl> impl) : impl_(std::move(impl)) {}
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;

  /// Assigning to a variable rebinds it. Assigning to a temporary, as in `x[0] = y`, writes the elements.
  Tensor& operator=(const Tensor& other) & = default;
  Tensor& operator=(Tensor&& other) & noexcept = default;
  Tensor& operator=(const Tensor& source) && { return copy_(source); }
  Tensor& operator=(const Scalar& value) && { return fill_(value); }

  // Properties.
  bool defined() const { return static_cast<bool>(impl_); }
  void reset() { impl_ = {}; }
  const TensorSpec& spec() const { return impl().spec(); }
  IntArrayRef sizes() const { return spec().sizes; }
  IntArrayRef strides() const { return spec().strides; }
  int64_t size(int64_t dim) const { return spec().sizes[position_of(dim, "size")]; }
  int64_t stride(int64_t dim) const { return spec().strides[position_of(dim, "stride")]; }
  WICK_METHOD_DOC("The number of dimensions.");
  WICK_METHOD(dim, "", () const->int64_t) { return spec().dim(); }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return defined() ? impl_->numel() : 0; }
  WICK_METHOD_DOC("The position of the first element in the storage.");
  WICK_METHOD(storage_offset, "", () const->int64_t) { return spec().offset; }
  ScalarType scalar_type() const { return spec().dtype; }
  TypeMeta dtype() const { return scalar_type(); }
  Device device() const { return storage().device(); }
  static Layout layout() { return kStrided; }
  TensorOptions options() const { return TensorOptions(scalar_type()).device(device()); }
  WICK_METHOD_DOC("The size of one element in bytes.");
  WICK_METHOD(element_size, "", () const->int64_t) { return static_cast<int64_t>(elementSize(scalar_type())); }
  size_t nbytes() const { return static_cast<size_t>(numel() * element_size()); }
  size_t itemsize() const { return elementSize(scalar_type()); }
  /// The device's index, which is -1 on the CPU.
  DeviceIndex get_device() const { return device().index(); }
  WICK_METHOD_DOC("Whether both tensors have the same sizes.");
  WICK_METHOD(is_same_size, "", (const Tensor& other) const->bool) { return sizes() == other.sizes(); }
  bool is_cpu() const { return device().is_cpu(); }
  bool is_cuda() const { return device().is_cuda(); }
  bool is_meta() const { return device().is_meta(); }
  bool is_mps() const { return device().is_mps(); }
  bool is_xpu() const { return device().is_xpu(); }
  bool is_hip() const { return device().is_hip(); }
  static bool is_sparse() { return false; }
  static bool is_sparse_csr() { return false; }
  static bool is_mkldnn() { return false; }
  static bool is_quantized() { return false; }
  static bool is_nested() { return false; }
  Tensor to_dense() const { return *this; }
  bool has_storage() const { return defined(); }
  bool is_non_overlapping_and_dense() const { return spec().is_dense(); }
  DeprecatedTypeProperties type() const { return {device().type(), scalar_type()}; }
  bool is_floating_point() const { return isFloatingType(scalar_type()); }
  bool is_complex() const { return isComplexType(scalar_type()); }
  bool is_signed() const { return isSignedType(scalar_type()); }
  /// Whether its memory was allocated under `InferenceMode`.
  bool is_inference() const { return storage().impl().is_inference; }
  WICK_METHOD_DOC("Whether the elements lie in memory without gaps, in row-major order or as `memory_format` says.");
  WICK_METHOD(is_contiguous, "", () const->bool) { return impl().is_contiguous(); }
  WICK_METHOD(is_contiguous, ".memory_format", (MemoryFormat memory_format) const -> bool) { return spec().is_contiguous(memory_format); }
  MemoryFormat suggest_memory_format() const { return spec().suggest_memory_format(); }
  const Storage& storage() const { return impl().storage(); }
  /// Whether both are handles to one tensor.
  bool is_same(const Tensor& other) const { return impl_.get() == other.impl_.get(); }
  /// The number of handles to this tensor. Each of its views holds one.
  size_t use_count() const { return defined() ? static_cast<size_t>(impl_->use_count()) : 0; }
  bool is_view() const { return impl().base || impl().untracked_view; }
  /// Whether both view one storage.
  bool is_alias_of(const Tensor& other) const { return storage().is_alias_of(other.storage()); }

  /// The address of the first element. The typed forms throw unless `T` is the tensor's element type.
  /// Since the pointer may be used at any time, `compile` and autocast no longer keep what they make of the storage.
  void* data_ptr() const;
  const void* const_data_ptr() const;
  void* mutable_data_ptr() const { return data_ptr(); }
  template <class T>
  T* data_ptr() const {
    if (kScalarTypeOf<std::remove_const_t<T>> != scalar_type()) throw_wrong_type(kScalarTypeOf<std::remove_const_t<T>>);
    if constexpr (std::is_const_v<T>) {
      return static_cast<T*>(const_data_ptr());
    } else {
      return static_cast<T*>(data_ptr());
    }
  }
  template <class T>
  const T* const_data_ptr() const {
    return data_ptr<const T>();
  }
  template <class T>
  T* mutable_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  T* data() const {
    return data_ptr<T>();
  }
  template <class T, size_t N>
  TensorAccessor<T, N> accessor() const {
    check_accessor(N);
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits, class Index = int64_t>
  GenericPackedTensorAccessor<T, N, PtrTraits, Index> generic_packed_accessor() const {
    check_packed_accessor(N, sizeof(Index));
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, PtrTraits> packed_accessor32() const {
    return generic_packed_accessor<T, N, PtrTraits, int32_t>();
  }
  template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, PtrTraits> packed_accessor64() const {
    return generic_packed_accessor<T, N, PtrTraits, int64_t>();
  }
  WICK_METHOD_DOC("The value of a tensor that has one element.");
  WICK_METHOD(item, "", () const -> Scalar);
  template <class T>
  T item() const {
    return item().to<T>();
  }
  /// The device and dtype, such as "CPUFloatType".
  std::string toString() const;
  /// Writes `toString` and the sizes to standard error.
  void print() const;

  // Autograd.
  bool requires_grad() const { return defined() && impl_->requires_grad(); }
  WICK_METHOD_DOC("Starts or stops collecting the gradient of a floating leaf.");
  WICK_METHOD(requires_grad_, "", (bool requires_grad = true) const -> const Tensor&);
  const Tensor& set_requires_grad(bool wanted) const { return requires_grad_(wanted); }
  /// The gradient that `backward` has accumulated, which is undefined until then.
  const Tensor& grad() const;
  Tensor& mutable_grad() const;
  /// The node that differentiates the operator that made this tensor; null for a leaf.
  std::shared_ptr<autograd::Node> grad_fn() const;
  WICK_METHOD_DOC("Whether autograd recorded no operator that made this tensor.");
  WICK_METHOD(is_leaf, "", () const -> bool);
  /// Adds this tensor's gradient with respect to each leaf to that leaf's `grad`, or only to those of `inputs`.
  /// `gradient` may be left out for a single element. `create_graph` makes the gradients differentiable.
  void backward(const Tensor& gradient = {}, optional<bool> retain_graph = nullopt, bool create_graph = false,
                optional<TensorList> inputs = nullopt) const;
  WICK_METHOD_DOC("Makes `backward` fill the `grad` of a tensor that is not a leaf.");
  WICK_METHOD(retain_grad, "", () const -> void);
  WICK_METHOD_DOC("Whether `retain_grad` has been called on this tensor, which is not a leaf.");
  WICK_METHOD(retains_grad, "", () const -> bool);
  WICK_METHOD_DOC("The position of this tensor among the outputs of its `grad_fn`.");
  WICK_METHOD(output_nr, "", () const -> int64_t);
  /// Calls `hook` with this tensor's gradient during `backward`. A defined tensor that it returns replaces the
  /// gradient.
  template <class Hook>
  unsigned register_hook(Hook hook) const {
    return add_hook([hook = std::move(hook)](const Tensor& grad) mutable -> Tensor {
      if constexpr (std::is_void_v<decltype(hook(grad))>) {
        hook(grad);
        return {};
      } else {
        return hook(grad);
      }
    });
  }
  void remove_hook(unsigned position) const;
  Tensor& detach_() const;
  WICK_METHOD_DOC(
      "The same elements outside the graph. Unlike with `detach`, autograd does not notice writes to them.");
  WICK_METHOD(data, "", () const -> Tensor);
  Tensor variable_data() const { return data(); }
  Tensor tensor_data() const { return detach(); }
  WICK_METHOD_DOC("Makes this tensor, for every handle to it, hold the elements of `new_data`.");
  WICK_METHOD(set_data, "", (const Tensor& new_data) const -> void);
  WICK_METHOD_DOC("The number of in-place writes so far.");
  WICK_METHOD(_version, "", () const->int64_t) { return impl().version().value(); }

  // Macros define many of the methods from here on, and cannot keep the names of their parameters.
  // NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

  // Create: <wick/ops/create.h>.
  WICK_METHOD_DOC("An uninitialised tensor that defaults to this one's dtype and device.");
  WICK_METHOD(new_empty, "", (IntArrayRef size, TensorOptions options = {}) const -> Tensor);
  WICK_METHOD_DOC("`new_empty` with the given strides.");
  WICK_METHOD(new_empty_strided, "",
              (IntArrayRef size, IntArrayRef stride, TensorOptions options = {}) const -> Tensor);
  WICK_METHOD_DOC("A tensor of zeros that defaults to this one's dtype and device.");
  WICK_METHOD(new_zeros, "", (IntArrayRef size, TensorOptions options = {}) const -> Tensor);
  WICK_METHOD_DOC("A tensor of ones that defaults to this one's dtype and device.");
  WICK_METHOD(new_ones, "", (IntArrayRef size, TensorOptions options = {}) const -> Tensor);
  WICK_METHOD_DOC("A tensor filled with `fill_value` that defaults to this one's dtype and device.");
  WICK_METHOD(new_full, "", (IntArrayRef size, const Scalar& fill_value, TensorOptions options = {}) const -> Tensor);
  Tensor& fill_(const Scalar& value) const;
  Tensor& fill_(const Tensor& value) const;
  Tensor& zero_() const;
  WICK_METHOD_DOC(
      "Gives this tensor new sizes and dense strides, growing its storage if need be. New elements are uninitialised.");
  WICK_METHOD(resize_, "", (IntArrayRef size, optional<MemoryFormat> memory_format = nullopt) const -> const Tensor&);
  WICK_METHOD_DOC("`resize_` to the sizes of another tensor.");
  WICK_METHOD(resize_as_, "",
              (const Tensor& the_template, optional<MemoryFormat> memory_format = nullopt) const -> const Tensor&);

  // Random: <wick/ops/random.h>.
  WICK_METHOD_DOC("Fills the tensor with random numbers from [from, to).");
  WICK_METHOD(uniform_, "",
              (double from = 0, double to = 1, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD(normal_, "",
              (double mean = 0, double std = 1, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD(bernoulli_, ".float", (double p = 0.5, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD(bernoulli_, ".Tensor",
              (const Tensor& p, const optional<Generator>& generator = nullopt) const -> Tensor&);
  Tensor bernoulli(const optional<Generator>& generator = nullopt) const;
  Tensor bernoulli(double p, const optional<Generator>& generator = nullopt) const;
  Tensor multinomial(int64_t num_samples, bool replacement = false,
                     const optional<Generator>& generator = nullopt) const;
  WICK_METHOD_DOC(
      "Fills the tensor with integers from [from, to). By default they run from 0 to the last that the dtype holds "
      "without gaps.");
  WICK_METHOD(random_, ".from",
              (int64_t from, optional<int64_t> to, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD(random_, ".to", (int64_t to, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD(random_, "", (const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD_DOC("Fills the tensor with waiting times for events of the rate `lambd`.");
  WICK_METHOD(exponential_, "", (double lambd = 1, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD_DOC("Fills the tensor from Cauchy's distribution.");
  WICK_METHOD(cauchy_, "",
              (double median = 0, double sigma = 1, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD_DOC("Fills the tensor with the exponentials of normal numbers.");
  WICK_METHOD(log_normal_, "",
              (double mean = 1, double std = 2, const optional<Generator>& generator = nullopt) const -> Tensor&);
  WICK_METHOD_DOC("Fills the tensor with the numbers of trials up to a first success, whose probability is `p`.");
  WICK_METHOD(geometric_, "", (double p, const optional<Generator>& generator = nullopt) const -> Tensor&);

  // Copy: <wick/ops/copy.h>.
  WICK_METHOD(copy_, "", (const Tensor& src, bool non_blocking = false) const -> Tensor&);
  Tensor clone(optional<MemoryFormat> format = nullopt) const;
  WICK_METHOD_DOC("This tensor if it is laid out as `memory_format` says, and otherwise a copy that is.");
  WICK_METHOD(contiguous, "", (MemoryFormat memory_format = MemoryFormat::Contiguous) const -> Tensor);
  WICK_METHOD_DOC(
      "This tensor if it has that dtype, device and format and `copy` is false, and otherwise a converted copy.");
  WICK_METHOD(to, ".dtype_layout",
              (TensorOptions options = {}, bool non_blocking = false, bool copy = false,
               optional<MemoryFormat> memory_format = nullopt) const -> Tensor);
  WICK_METHOD(to, ".device",
              (Device device, ScalarType dtype, bool non_blocking = false, bool copy = false,
               optional<MemoryFormat> memory_format = nullopt) const -> Tensor);
  WICK_METHOD(to, ".other",
              (const Tensor& other, bool non_blocking = false, bool copy = false,
               optional<MemoryFormat> memory_format = nullopt) const -> Tensor);
  Tensor toType(ScalarType dtype) const { return to(dtype); }
  WICK_METHOD_DOC("`to` with the dtype and the device of `other`.");
  WICK_METHOD(type_as, "", (const Tensor& other) const->Tensor) { return to(other); }
  WICK_METHOD_DOC("This tensor if it is on the CPU, and otherwise a copy there.");
  WICK_METHOD(cpu, "", () const->Tensor) { return to(kCPU); }
  WICK_METHOD_DOC("This tensor if it is on a GPU, and otherwise a copy on the current one.");
  WICK_METHOD(cuda, "", () const->Tensor) { return is_cuda() ? *this : to(kCUDA); }
  Tensor pin_memory(optional<Device> device = nullopt) const;
  WICK_METHOD_DOC("Whether the elements are in pinned host memory.");
  WICK_METHOD(is_pinned, "", (optional<Device> device = nullopt) const -> bool);
  /// Tells the allocator that a kernel of your own uses the tensor on `stream`. Wick's operators do that themselves.
  void record_stream(wick::cuda::Stream stream) const;

  // View: <wick/ops/view.h>.
  WICK_METHOD_DOC(
      "The same elements in the same order with other sizes, one of which may be -1. It throws if that needs a copy. "
      "With a dtype, it is the same bytes as that dtype, outside the autograd graph; if the element size differs, so "
      "does the last dimension.");
  WICK_METHOD(view, "", (IntArrayRef size) const -> Tensor);
  template <class Dtype>  // A template, or `view({})` would choose it.
    requires std::is_same_v<Dtype, ScalarType>
  Tensor view(Dtype dtype) const {
    return view_dtype(dtype);
  }
  WICK_METHOD_DOC("`view` with the sizes of `other`.");
  WICK_METHOD(view_as, "", (const Tensor& other) const->Tensor) { return view(other.sizes()); }
  WICK_METHOD_DOC(
      "Repeats dimensions of size 1, and adds leading ones, without copying. A size of -1 keeps a dimension.");
  WICK_METHOD(expand, "", (IntArrayRef size, bool implicit = false) const -> Tensor);
  WICK_METHOD_DOC("`expand` to the sizes of `other`.");
  WICK_METHOD(expand_as, "", (const Tensor& other) const->Tensor) { return expand(other.sizes()); }
  WICK_METHOD_DOC("Every window of `size` elements along `dimension`, `step` apart, in a new last dimension.");
  WICK_METHOD(unfold, "", (int64_t dimension, int64_t size, int64_t step) const -> Tensor);
  Tensor reshape(IntArrayRef sizes) const;
  WICK_METHOD_DOC("`reshape` to the sizes of `other`.");
  WICK_METHOD(reshape_as, "", (const Tensor& other) const->Tensor) { return reshape(other.sizes()); }
  Tensor flatten(int64_t start_dim = 0, int64_t end_dim = -1) const;
  Tensor unflatten(int64_t dim, IntArrayRef sizes) const;
  Tensor squeeze() const;
  Tensor squeeze(int64_t dim) const;
  Tensor squeeze(IntArrayRef dims) const;
  Tensor unsqueeze(int64_t dim) const;
  Tensor permute(IntArrayRef dims) const;
  Tensor transpose(int64_t dim0, int64_t dim1) const;
  Tensor t() const;
  Tensor movedim(int64_t source, int64_t destination) const;
  Tensor movedim(IntArrayRef source, IntArrayRef destination) const;
  Tensor broadcast_to(IntArrayRef sizes) const;
  Tensor narrow(int64_t dim, int64_t start, int64_t length) const;
  Tensor narrow(int64_t dim, const Tensor& start, int64_t length) const;
  Tensor slice(int64_t dim = 0, optional<int64_t> start = nullopt, optional<int64_t> end = nullopt,
               int64_t step = 1) const;
  Tensor select(int64_t dim, int64_t index) const;
  Tensor operator[](int64_t index) const { return select(0, index); }
  Tensor operator[](const Tensor& index) const;
  std::vector<Tensor> split(int64_t size, int64_t dim = 0) const;
  std::vector<Tensor> split(IntArrayRef sizes, int64_t dim = 0) const;
  std::vector<Tensor> split_with_sizes(IntArrayRef sizes, int64_t dim = 0) const;
  std::vector<Tensor> chunk(int64_t chunks, int64_t dim = 0) const;
  std::vector<Tensor> unbind(int64_t dim = 0) const;
  Tensor diagonal(int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1) const;
  Tensor as_strided(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> storage_offset = nullopt) const;
  Tensor detach() const;
  // These change how this tensor, for every handle to it, views its elements.
  WICK_METHOD(squeeze_, "", () const -> Tensor&);
  WICK_METHOD(squeeze_, ".dim", (int64_t dim) const -> Tensor&);
  WICK_METHOD(squeeze_, ".dims", (IntArrayRef dim) const -> Tensor&);
  WICK_METHOD(unsqueeze_, "", (int64_t dim) const -> Tensor&);
  WICK_METHOD(transpose_, "", (int64_t dim0, int64_t dim1) const -> Tensor&);
  WICK_METHOD(t_, "", () const -> Tensor&);
  WICK_METHOD(as_strided_, "",
              (IntArrayRef size, IntArrayRef stride, optional<int64_t> storage_offset = nullopt) const
              -> const Tensor&);
  WICK_METHOD_DOC(
      "Makes this tensor view the elements of `source`, or any part of its storage. With no arguments, it becomes "
      "empty.");
  WICK_METHOD(set_, "", () const -> Tensor&);
  WICK_METHOD(set_, ".source_Tensor", (const Tensor& source) const -> Tensor&);
  WICK_METHOD(set_, ".source_Tensor_storage_offset",
              (const Tensor& source, int64_t storage_offset, IntArrayRef size, IntArrayRef stride = {}) const
              -> Tensor&);
  Tensor& set_(const Storage& source) const;
  Tensor& set_(const Storage& source, int64_t storage_offset, IntArrayRef size, IntArrayRef stride = {}) const;
  Tensor alias() const;
  Tensor ravel() const;
  Tensor adjoint() const;
  WICK_METHOD_DOC("Transposes each matrix, in the last two dimensions.");
  WICK_METHOD(mT, "", () const -> Tensor);
  WICK_METHOD_DOC("The conjugate of `mT`.");
  WICK_METHOD(mH, "", () const -> Tensor);
  WICK_METHOD_DOC("`mH` of one matrix.");
  WICK_METHOD(matrix_H, "", () const -> Tensor);
  WICK_METHOD_DOC("Reverses the order of the dimensions.");
  WICK_METHOD(numpy_T, "", () const -> Tensor);
  WICK_METHOD_DOC("Whether both tensors view the same elements in the same way.");
  WICK_METHOD(is_set_to, "", (const Tensor& tensor) const -> bool);
  bool is_nonzero() const;

  // Rearrange: <wick/ops/rearrange.h>.
  WICK_METHOD(repeat, "", (IntArrayRef repeats) const -> Tensor);
  Tensor repeat_interleave(int64_t repeats, optional<int64_t> dim = nullopt,
                           optional<int64_t> output_size = nullopt) const;
  Tensor repeat_interleave(const Tensor& repeats, optional<int64_t> dim = nullopt,
                           optional<int64_t> output_size = nullopt) const;
  Tensor flip(IntArrayRef dims) const;
  Tensor roll(IntArrayRef shifts, IntArrayRef dims = {}) const;
  Tensor tril(int64_t diagonal = 0) const;
  WICK_METHOD(tril_, "", (int64_t diagonal = 0) const -> Tensor&);
  Tensor triu(int64_t diagonal = 0) const;
  WICK_METHOD(triu_, "", (int64_t diagonal = 0) const -> Tensor&);
  Tensor diag(int64_t diagonal = 0) const;
  Tensor diag_embed(int64_t offset = 0, int64_t dim1 = -2, int64_t dim2 = -1) const;
  Tensor narrow_copy(int64_t dim, int64_t start, int64_t length) const;
  Tensor tile(IntArrayRef dims) const;
  Tensor fliplr() const;
  Tensor flipud() const;
  Tensor rot90(int64_t k = 1, IntArrayRef dims = {0, 1}) const;
  Tensor diagflat(int64_t offset = 0) const;
  WICK_METHOD_DOC(
      "Fills the elements whose indices are all equal. With `wrap`, a tall matrix gets a further diagonal below each "
      "square, one row apart.");
  WICK_METHOD(fill_diagonal_, "", (const Scalar& fill_value, bool wrap = false) const -> Tensor&);

  // Index: <wick/indexing.h> and <wick/ops/index.h>.
  /// Python's `self[a, b, ...]`. Without an index tensor or a bool among the indices, it is a view.
  Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
  Tensor index(const List<optional<Tensor>>& indices) const;
  /// Python's `self[a, b, ...] = values`.
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Tensor& values) const;
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Scalar& value) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Tensor& values) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Scalar& value) const;
  Tensor& index_put_(const List<optional<Tensor>>& indices, const Tensor& values, bool accumulate = false) const;
  Tensor index_put(const List<optional<Tensor>>& indices, const Tensor& values, bool accumulate = false) const;
  Tensor index_select(int64_t dim, const Tensor& index) const;
  Tensor index_add(int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha = 1) const;
  WICK_METHOD(index_add_, "",
              (int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha = 1) const -> Tensor&);
  Tensor index_copy(int64_t dim, const Tensor& index, const Tensor& source) const;
  WICK_METHOD(index_copy_, "", (int64_t dim, const Tensor& index, const Tensor& source) const -> Tensor&);
  Tensor gather(int64_t dim, const Tensor& index, bool sparse_grad = false) const;
  Tensor scatter(int64_t dim, const Tensor& index, const Tensor& src) const;
  Tensor scatter(int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce) const;
  WICK_METHOD(scatter_, ".src", (int64_t dim, const Tensor& index, const Tensor& src) const -> Tensor&);
  WICK_METHOD(scatter_, ".reduce",
              (int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce) const -> Tensor&);
  Tensor scatter(int64_t dim, const Tensor& index, const Scalar& value) const;
  Tensor scatter(int64_t dim, const Tensor& index, const Scalar& value, std::string_view reduce) const;
  WICK_METHOD(scatter_, ".value", (int64_t dim, const Tensor& index, const Scalar& value) const -> Tensor&);
  WICK_METHOD(scatter_, ".value_reduce",
              (int64_t dim, const Tensor& index, const Scalar& value, std::string_view reduce) const -> Tensor&);
  Tensor scatter_add(int64_t dim, const Tensor& index, const Tensor& src) const;
  WICK_METHOD(scatter_add_, "", (int64_t dim, const Tensor& index, const Tensor& src) const -> Tensor&);
  Tensor masked_fill(const Tensor& mask, const Scalar& value) const;
  WICK_METHOD(masked_fill_, ".Scalar", (const Tensor& mask, const Scalar& value) const -> Tensor&);
  Tensor masked_fill(const Tensor& mask, const Tensor& value) const;
  WICK_METHOD(masked_fill_, ".Tensor", (const Tensor& mask, const Tensor& value) const -> Tensor&);
  Tensor masked_select(const Tensor& mask) const;
  Tensor nonzero() const;
  Tensor bincount(const optional<Tensor>& weights = nullopt, int64_t minlength = 0) const;
  Tensor take(const Tensor& index) const;
  Tensor put(const Tensor& index, const Tensor& source, bool accumulate = false) const;
  WICK_METHOD(put_, "", (const Tensor& index, const Tensor& source, bool accumulate = false) const -> Tensor&);
  Tensor take_along_dim(const Tensor& indices, optional<int64_t> dim = nullopt) const;
  Tensor index_fill(int64_t dim, const Tensor& index, const Scalar& value) const;
  WICK_METHOD(index_fill_, ".int_Scalar", (int64_t dim, const Tensor& index, const Scalar& value) const -> Tensor&);
  Tensor index_fill(int64_t dim, const Tensor& index, const Tensor& value) const;
  WICK_METHOD(index_fill_, ".int_Tensor", (int64_t dim, const Tensor& index, const Tensor& value) const -> Tensor&);
  Tensor masked_scatter(const Tensor& mask, const Tensor& source) const;
  WICK_METHOD(masked_scatter_, "", (const Tensor& mask, const Tensor& source) const -> Tensor&);
  Tensor select_scatter(const Tensor& src, int64_t dim, int64_t index) const;
  Tensor slice_scatter(const Tensor& src, int64_t dim = 0, optional<int64_t> start = nullopt,
                       optional<int64_t> end = nullopt, int64_t step = 1) const;
  Tensor diagonal_scatter(const Tensor& src, int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1) const;
  Tensor as_strided_scatter(const Tensor& src, IntArrayRef size, IntArrayRef stride,
                            optional<int64_t> storage_offset = nullopt) const;
  Tensor argwhere() const;
  std::vector<Tensor> nonzero_numpy() const;
  Tensor nonzero_static(int64_t size, int64_t fill_value = -1) const;
  Tensor scatter_reduce(int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce,
                        bool include_self = true) const;
  WICK_METHOD(scatter_reduce_, ".two",
              (int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce,
               bool include_self = true) const -> Tensor&);
  Tensor index_reduce(int64_t dim, const Tensor& index, const Tensor& source, std::string_view reduce,
                      bool include_self = true) const;
  WICK_METHOD(index_reduce_, "",
              (int64_t dim, const Tensor& index, const Tensor& source, std::string_view reduce,
               bool include_self = true) const -> Tensor&);

  // Unary: <wick/ops/unary.h>.
  Tensor abs() const;
  Tensor& abs_() const;
  Tensor neg() const;
  Tensor& neg_() const;
  Tensor sign() const;
  Tensor& sign_() const;
  Tensor reciprocal() const;
  Tensor& reciprocal_() const;
  Tensor square() const;
  Tensor& square_() const;
  Tensor sqrt() const;
  Tensor& sqrt_() const;
  Tensor rsqrt() const;
  Tensor& rsqrt_() const;
  Tensor exp() const;
  Tensor& exp_() const;
  Tensor exp2() const;
  Tensor& exp2_() const;
  Tensor expm1() const;
  Tensor& expm1_() const;
  Tensor log() const;
  Tensor& log_() const;
  Tensor log2() const;
  Tensor& log2_() const;
  Tensor log10() const;
  Tensor& log10_() const;
  Tensor log1p() const;
  Tensor& log1p_() const;
  Tensor sin() const;
  Tensor& sin_() const;
  Tensor cos() const;
  Tensor& cos_() const;
  Tensor tan() const;
  Tensor& tan_() const;
  Tensor asin() const;
  Tensor& asin_() const;
  Tensor acos() const;
  Tensor& acos_() const;
  Tensor atan() const;
  Tensor& atan_() const;
  Tensor sinh() const;
  Tensor& sinh_() const;
  Tensor cosh() const;
  Tensor& cosh_() const;
  Tensor tanh() const;
  Tensor& tanh_() const;
  Tensor erf() const;
  Tensor& erf_() const;
  Tensor sigmoid() const;
  Tensor& sigmoid_() const;
  Tensor floor() const;
  Tensor& floor_() const;
  Tensor ceil() const;
  Tensor& ceil_() const;
  Tensor round() const;
  Tensor& round_() const;
  Tensor trunc() const;
  Tensor& trunc_() const;
  Tensor logical_not() const;
  Tensor& logical_not_() const;
  Tensor bitwise_not() const;
  Tensor& bitwise_not_() const;
  Tensor round(int64_t decimals) const;
  Tensor& round_(int64_t decimals) const;
  Tensor isnan() const;
  Tensor isinf() const;
  Tensor isfinite() const;
  Tensor nan_to_num(optional<double> nan = nullopt, optional<double> posinf = nullopt,
                    optional<double> neginf = nullopt) const;
  Tensor& nan_to_num_(optional<double> nan = nullopt, optional<double> posinf = nullopt,
                      optional<double> neginf = nullopt) const;
  Tensor operator-() const { return neg(); }
  Tensor operator~() const { return bitwise_not(); }

  // Binary: <wick/ops/binary.h>.
  Tensor add(const Tensor& other, const Scalar& alpha = 1) const;
  WICK_METHOD(add_, ".Tensor", (const Tensor& other, const Scalar& alpha = 1) const -> Tensor&);
  Tensor add(const Scalar& other, const Scalar& alpha = 1) const;
  WICK_METHOD(add_, ".Scalar", (const Scalar& other, const Scalar& alpha = 1) const -> Tensor&);
  Tensor sub(const Tensor& other, const Scalar& alpha = 1) const;
  WICK_METHOD(sub_, ".Tensor", (const Tensor& other, const Scalar& alpha = 1) const -> Tensor&);
  Tensor sub(const Scalar& other, const Scalar& alpha = 1) const;
  WICK_METHOD(sub_, ".Scalar", (const Scalar& other, const Scalar& alpha = 1) const -> Tensor&);
  Tensor mul(const Tensor& other) const;
  WICK_METHOD(mul_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor mul(const Scalar& other) const;
  WICK_METHOD(mul_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor div(const Tensor& other) const;
  WICK_METHOD(div_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor div(const Scalar& other) const;
  WICK_METHOD(div_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor div(const Tensor& other, optional<std::string_view> rounding_mode) const;
  WICK_METHOD(div_, ".Tensor_mode", (const Tensor& other, optional<std::string_view> rounding_mode) const -> Tensor&);
  Tensor div(const Scalar& other, optional<std::string_view> rounding_mode) const;
  WICK_METHOD(div_, ".Scalar_mode", (const Scalar& other, optional<std::string_view> rounding_mode) const -> Tensor&);
  Tensor floor_divide(const Tensor& other) const;
  WICK_METHOD(floor_divide_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor floor_divide(const Scalar& other) const;
  WICK_METHOD(floor_divide_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor remainder(const Tensor& other) const;
  WICK_METHOD(remainder_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor remainder(const Scalar& other) const;
  WICK_METHOD(remainder_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor fmod(const Tensor& other) const;
  WICK_METHOD(fmod_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor fmod(const Scalar& other) const;
  WICK_METHOD(fmod_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor pow(const Tensor& other) const;
  WICK_METHOD(pow_, ".Tensor", (const Tensor& exponent) const -> Tensor&);
  Tensor pow(const Scalar& other) const;
  WICK_METHOD(pow_, ".Scalar", (const Scalar& exponent) const -> Tensor&);
  Tensor atan2(const Tensor& other) const;
  WICK_METHOD(atan2_, "", (const Tensor& other) const -> Tensor&);
  Tensor hypot(const Tensor& other) const;
  WICK_METHOD(hypot_, "", (const Tensor& other) const -> Tensor&);
  Tensor maximum(const Tensor& other) const;
  Tensor minimum(const Tensor& other) const;
  Tensor bitwise_and(const Tensor& other) const;
  WICK_METHOD(bitwise_and_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor bitwise_and(const Scalar& other) const;
  WICK_METHOD(bitwise_and_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor bitwise_or(const Tensor& other) const;
  WICK_METHOD(bitwise_or_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor bitwise_or(const Scalar& other) const;
  WICK_METHOD(bitwise_or_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor bitwise_xor(const Tensor& other) const;
  WICK_METHOD(bitwise_xor_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor bitwise_xor(const Scalar& other) const;
  WICK_METHOD(bitwise_xor_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor max(const Tensor& other) const { return maximum(other); }
  Tensor min(const Tensor& other) const { return minimum(other); }
  Tensor& operator+=(const Tensor& other);
  Tensor& operator+=(const Scalar& other);
  Tensor& operator-=(const Tensor& other);
  Tensor& operator-=(const Scalar& other);
  Tensor& operator*=(const Tensor& other);
  Tensor& operator*=(const Scalar& other);
  Tensor& operator/=(const Tensor& other);
  Tensor& operator/=(const Scalar& other);
  Tensor& operator&=(const Tensor& other);
  Tensor& operator&=(const Scalar& other);
  Tensor& operator|=(const Tensor& other);
  Tensor& operator|=(const Scalar& other);
  Tensor& operator^=(const Tensor& other);
  Tensor& operator^=(const Scalar& other);

  // Compare: <wick/ops/compare.h>.
  Tensor eq(const Tensor& other) const;
  WICK_METHOD(eq_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor eq(const Scalar& other) const;
  WICK_METHOD(eq_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor ne(const Tensor& other) const;
  WICK_METHOD(ne_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor ne(const Scalar& other) const;
  WICK_METHOD(ne_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor lt(const Tensor& other) const;
  WICK_METHOD(lt_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor lt(const Scalar& other) const;
  WICK_METHOD(lt_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor le(const Tensor& other) const;
  WICK_METHOD(le_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor le(const Scalar& other) const;
  WICK_METHOD(le_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor gt(const Tensor& other) const;
  WICK_METHOD(gt_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor gt(const Scalar& other) const;
  WICK_METHOD(gt_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor ge(const Tensor& other) const;
  WICK_METHOD(ge_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor ge(const Scalar& other) const;
  WICK_METHOD(ge_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor logical_and(const Tensor& other) const;
  WICK_METHOD(logical_and_, "", (const Tensor& other) const -> Tensor&);
  Tensor logical_or(const Tensor& other) const;
  WICK_METHOD(logical_or_, "", (const Tensor& other) const -> Tensor&);
  Tensor logical_xor(const Tensor& other) const;
  WICK_METHOD(logical_xor_, "", (const Tensor& other) const -> Tensor&);
  Tensor isclose(const Tensor& other, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false) const;
  bool allclose(const Tensor& other, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false) const;
  bool equal(const Tensor& other) const;

  // Ternary: <wick/ops/ternary.h>.
  Tensor where(const Tensor& condition, const Tensor& other) const;
  Tensor where(const Tensor& condition, const Scalar& other) const;
  Tensor clamp(const optional<Scalar>& min, const optional<Scalar>& max = nullopt) const;
  Tensor& clamp_(const optional<Scalar>& min, const optional<Scalar>& max = nullopt) const;
  Tensor clamp(const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt) const;
  Tensor& clamp_(const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt) const;
  Tensor clamp_min(const Tensor& other) const;
  Tensor& clamp_min_(const Tensor& other) const;
  Tensor clamp_min(const Scalar& other) const;
  Tensor& clamp_min_(const Scalar& other) const;
  Tensor clamp_max(const Tensor& other) const;
  Tensor& clamp_max_(const Tensor& other) const;
  Tensor clamp_max(const Scalar& other) const;
  Tensor& clamp_max_(const Scalar& other) const;
  Tensor lerp(const Tensor& end, const Tensor& weight) const;
  WICK_METHOD(lerp_, ".Tensor", (const Tensor& end, const Tensor& weight) const -> Tensor&);
  Tensor lerp(const Tensor& end, const Scalar& weight) const;
  WICK_METHOD(lerp_, ".Scalar", (const Tensor& end, const Scalar& weight) const -> Tensor&);
  Tensor addcmul(const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const;
  WICK_METHOD(addcmul_, "", (const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const -> Tensor&);
  Tensor addcdiv(const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const;
  WICK_METHOD(addcdiv_, "", (const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const -> Tensor&);

  // Reduce: <wick/ops/reduce.h>.
  Tensor sum(optional<ScalarType> dtype = nullopt) const;
  Tensor sum(OptionalIntArrayRef dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  WICK_METHOD_DOC("Undoes broadcasting: sums until the result has the sizes `size`.");
  WICK_METHOD(sum_to_size, "", (IntArrayRef size) const -> Tensor);
  Tensor mean(optional<ScalarType> dtype = nullopt) const;
  Tensor mean(OptionalIntArrayRef dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  Tensor amax(IntArrayRef dims = {}, bool keepdim = false) const;
  Tensor amin(IntArrayRef dims = {}, bool keepdim = false) const;
  Tensor max() const;
  Tensor min() const;
  std::tuple<Tensor, Tensor> max(int64_t dim, bool keepdim = false) const;
  std::tuple<Tensor, Tensor> min(int64_t dim, bool keepdim = false) const;
  Tensor argmax(optional<int64_t> dim = nullopt, bool keepdim = false) const;
  Tensor argmin(optional<int64_t> dim = nullopt, bool keepdim = false) const;
  Tensor all() const;
  Tensor all(int64_t dim, bool keepdim = false) const;
  Tensor all(OptionalIntArrayRef dims, bool keepdim = false) const;
  Tensor any() const;
  Tensor any(int64_t dim, bool keepdim = false) const;
  Tensor any(OptionalIntArrayRef dims, bool keepdim = false) const;
  Tensor nansum(OptionalIntArrayRef dim = nullopt, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  Tensor nanmean(OptionalIntArrayRef dim = nullopt, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  std::tuple<Tensor, Tensor> aminmax(optional<int64_t> dim = nullopt, bool keepdim = false) const;

  // Statistics: <wick/ops/statistics.h>.
  Tensor var(OptionalIntArrayRef dims = nullopt, const optional<Scalar>& correction = nullopt,
             bool keepdim = false) const;
  Tensor var(OptionalIntArrayRef dims, bool unbiased, bool keepdim = false) const;
  template <std::same_as<bool> Bool>
  Tensor var(Bool unbiased) const {
    return var(nullopt, unbiased);
  }
  Tensor std(OptionalIntArrayRef dims = nullopt, const optional<Scalar>& correction = nullopt,
             bool keepdim = false) const;
  Tensor std(OptionalIntArrayRef dims, bool unbiased, bool keepdim = false) const;
  template <std::same_as<bool> Bool>
  Tensor std(Bool unbiased) const {
    return std(nullopt, unbiased);
  }
  Tensor norm(const Scalar& p = 2) const;
  Tensor norm(const optional<Scalar>& p, ScalarType dtype) const;
  Tensor norm(const optional<Scalar>& p, IntArrayRef dims, bool keepdim = false) const;
  Tensor norm(const optional<Scalar>& p, IntArrayRef dims, bool keepdim, ScalarType dtype) const;
  Tensor logsumexp(IntArrayRef dims, bool keepdim = false) const;
  Tensor count_nonzero(IntArrayRef dims) const;
  template <class = void>  // As a template, it loses the tie in `count_nonzero(0)`.
  Tensor count_nonzero(optional<int64_t> dim = nullopt) const {
    return dim ? count_nonzero(IntArrayRef(*dim)) : count_nonzero(IntArrayRef());
  }
  Tensor cov(int64_t correction = 1, const optional<Tensor>& fweights = nullopt,
             const optional<Tensor>& aweights = nullopt) const;
  Tensor corrcoef() const;

  // Histogram: <wick/ops/histogram.h>.
  Tensor histc(int64_t bins = 100, const Scalar& min = 0, const Scalar& max = 0) const;
  std::tuple<Tensor, Tensor> histogram(const Tensor& bins, const optional<Tensor>& weight = nullopt,
                                       bool density = false) const;
  std::tuple<Tensor, Tensor> histogram(int64_t bins = 100, optional<ArrayRef<double>> range = nullopt,
                                       const optional<Tensor>& weight = nullopt, bool density = false) const;

  // Scan: <wick/ops/scan.h>.
  Tensor cumsum(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  WICK_METHOD(cumsum_, "", (int64_t dim, optional<ScalarType> dtype = nullopt) const -> Tensor&);
  Tensor cumprod(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  WICK_METHOD(cumprod_, "", (int64_t dim, optional<ScalarType> dtype = nullopt) const -> Tensor&);
  Tensor prod(optional<ScalarType> dtype = nullopt) const;
  Tensor prod(int64_t dim, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  std::tuple<Tensor, Tensor> cummax(int64_t dim) const;
  std::tuple<Tensor, Tensor> cummin(int64_t dim) const;
  Tensor logcumsumexp(int64_t dim) const;

  // Sort: <wick/ops/sort.h>.
  std::tuple<Tensor, Tensor> sort(int64_t dim = -1, bool descending = false) const;
  std::tuple<Tensor, Tensor> sort(optional<bool> stable, int64_t dim = -1, bool descending = false) const;
  Tensor argsort(int64_t dim = -1, bool descending = false) const;
  template <std::same_as<bool> Bool>
  Tensor argsort(Bool /*stable*/, int64_t dim = -1, bool descending = false) const {
    return argsort(dim, descending);
  }
  std::tuple<Tensor, Tensor> topk(int64_t k, int64_t dim = -1, bool largest = true, bool sorted = true) const;

  // Matrix: <wick/ops/matrix.h>.
  Tensor matmul(const Tensor& other) const;
  Tensor mm(const Tensor& other) const;
  Tensor bmm(const Tensor& other) const;
  Tensor mv(const Tensor& vector) const;
  Tensor dot(const Tensor& other) const;
  Tensor addmm(const Tensor& a, const Tensor& b, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  WICK_METHOD(addmm_, "",
              (const Tensor& mat1, const Tensor& mat2, const Scalar& beta = 1, const Scalar& alpha = 1) const
              -> Tensor&);
  Tensor baddbmm(const Tensor& a, const Tensor& b, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  WICK_METHOD(baddbmm_, "",
              (const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1, const Scalar& alpha = 1) const
              -> Tensor&);
  Tensor outer(const Tensor& vec2) const;
  Tensor addmv(const Tensor& mat, const Tensor& vec, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  Tensor& addmv_(const Tensor& mat, const Tensor& vec, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  Tensor addbmm(const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  WICK_METHOD(addbmm_, "",
              (const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1, const Scalar& alpha = 1) const
              -> Tensor&);
  Tensor addr(const Tensor& vec1, const Tensor& vec2, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  WICK_METHOD(addr_, "",
              (const Tensor& vec1, const Tensor& vec2, const Scalar& beta = 1, const Scalar& alpha = 1) const
              -> Tensor&);
  Tensor vdot(const Tensor& other) const;
  Tensor inner(const Tensor& other) const;
  Tensor kron(const Tensor& other) const;
  Tensor cross(const Tensor& other, optional<int64_t> dim = nullopt) const;
  Tensor trace() const;

  // Activation: <wick/ops/activation.h> and <wick/ops/softmax.h>.
  Tensor hardshrink(const Scalar& lambd = 0.5) const;
  Tensor prelu(const Tensor& weight) const;
  Tensor relu() const;
  Tensor& relu_() const;
  Tensor softmax(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  Tensor log_softmax(int64_t dim, optional<ScalarType> dtype = nullopt) const;

  // Special: <wick/ops/special.h>.
  Tensor erfc() const;
  Tensor& erfc_() const;
  Tensor erfinv() const;
  WICK_METHOD(erfinv_, "", () const -> Tensor&);
  Tensor lgamma() const;
  WICK_METHOD(lgamma_, "", () const -> Tensor&);
  Tensor digamma() const;
  WICK_METHOD(digamma_, "", () const -> Tensor&);
  Tensor igamma(const Tensor& other) const;
  WICK_METHOD(igamma_, "", (const Tensor& other) const -> Tensor&);
  Tensor igammac(const Tensor& other) const;
  WICK_METHOD(igammac_, "", (const Tensor& other) const -> Tensor&);
  Tensor i0() const;
  Tensor& i0_() const;
  Tensor sinc() const;
  Tensor& sinc_() const;
  Tensor logit(optional<double> eps = nullopt) const;
  Tensor& logit_(optional<double> eps = nullopt) const;
  Tensor xlogy(const Tensor& other) const;
  Tensor& xlogy_(const Tensor& other) const;
  Tensor xlogy(const Scalar& other) const;
  Tensor& xlogy_(const Scalar& other) const;
  Tensor polygamma(int64_t n) const;
  WICK_METHOD(polygamma_, "", (int64_t n) const -> Tensor&);
  Tensor mvlgamma(int64_t p) const;
  WICK_METHOD(mvlgamma_, "", (int64_t p) const -> Tensor&);

  // Elementary: <wick/ops/elementary.h>.
  Tensor asinh() const;
  Tensor& asinh_() const;
  Tensor acosh() const;
  Tensor& acosh_() const;
  Tensor atanh() const;
  Tensor& atanh_() const;
  Tensor deg2rad() const;
  Tensor& deg2rad_() const;
  Tensor rad2deg() const;
  Tensor& rad2deg_() const;
  Tensor frac() const;
  Tensor& frac_() const;
  Tensor sgn() const;
  WICK_METHOD(sgn_, "", () const -> Tensor&);
  Tensor signbit() const;
  Tensor copysign(const Tensor& other) const;
  WICK_METHOD(copysign_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor copysign(const Scalar& other) const;
  WICK_METHOD(copysign_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor nextafter(const Tensor& other) const;
  WICK_METHOD(nextafter_, "", (const Tensor& other) const -> Tensor&);
  Tensor heaviside(const Tensor& values) const;
  WICK_METHOD(heaviside_, "", (const Tensor& values) const -> Tensor&);
  Tensor fmax(const Tensor& other) const;
  Tensor fmin(const Tensor& other) const;
  Tensor logaddexp(const Tensor& other) const;
  Tensor logaddexp2(const Tensor& other) const;
  Tensor gcd(const Tensor& other) const;
  Tensor& gcd_(const Tensor& other) const;
  Tensor lcm(const Tensor& other) const;
  Tensor& lcm_(const Tensor& other) const;
  Tensor bitwise_left_shift(const Tensor& other) const;
  WICK_METHOD(bitwise_left_shift_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor bitwise_left_shift(const Scalar& other) const;
  WICK_METHOD(bitwise_left_shift_, ".Tensor_Scalar", (const Scalar& other) const -> Tensor&);
  Tensor bitwise_right_shift(const Tensor& other) const;
  WICK_METHOD(bitwise_right_shift_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor bitwise_right_shift(const Scalar& other) const;
  WICK_METHOD(bitwise_right_shift_, ".Tensor_Scalar", (const Scalar& other) const -> Tensor&);
  Tensor __lshift__(const Scalar& other) const;
  Tensor __lshift__(const Tensor& other) const;
  Tensor __rshift__(const Scalar& other) const;
  Tensor __rshift__(const Tensor& other) const;
  Tensor __and__(const Scalar& other) const;
  Tensor __and__(const Tensor& other) const;
  Tensor __or__(const Scalar& other) const;
  Tensor __or__(const Tensor& other) const;
  Tensor __xor__(const Scalar& other) const;
  Tensor __xor__(const Tensor& other) const;
  Tensor isposinf() const;
  Tensor isneginf() const;
  Tensor float_power(const Tensor& exponent) const;
  WICK_METHOD(float_power_, ".Tensor", (const Tensor& exponent) const -> Tensor&);
  Tensor float_power(const Scalar& exponent) const;
  WICK_METHOD(float_power_, ".Scalar", (const Scalar& exponent) const -> Tensor&);
  Tensor ldexp(const Tensor& other) const;
  Tensor& ldexp_(const Tensor& other) const;
  std::tuple<Tensor, Tensor> frexp() const;

  // Aliases: <wick/ops/aliases.h>.
  Tensor absolute() const;
  WICK_METHOD(absolute_, "", () const -> Tensor&);
  Tensor negative() const;
  Tensor& negative_() const;
  Tensor fix() const;
  Tensor& fix_() const;
  Tensor arccos() const;
  Tensor& arccos_() const;
  Tensor arcsin() const;
  Tensor& arcsin_() const;
  Tensor arctan() const;
  Tensor& arctan_() const;
  Tensor arccosh() const;
  Tensor& arccosh_() const;
  Tensor arcsinh() const;
  Tensor& arcsinh_() const;
  Tensor arctanh() const;
  Tensor& arctanh_() const;
  Tensor arctan2(const Tensor& other) const;
  WICK_METHOD(arctan2_, "", (const Tensor& other) const -> Tensor&);
  Tensor clip(const optional<Scalar>& min, const optional<Scalar>& max = nullopt) const;
  Tensor& clip_(const optional<Scalar>& min, const optional<Scalar>& max = nullopt) const;
  Tensor clip(const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt) const;
  Tensor& clip_(const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt) const;
  Tensor subtract(const Tensor& other, const Scalar& alpha = 1) const;
  WICK_METHOD(subtract_, ".Tensor", (const Tensor& other, const Scalar& alpha = 1) const -> Tensor&);
  Tensor subtract(const Scalar& other, const Scalar& alpha = 1) const;
  WICK_METHOD(subtract_, ".Scalar", (const Scalar& other, const Scalar& alpha = 1) const -> Tensor&);
  Tensor multiply(const Tensor& other) const;
  WICK_METHOD(multiply_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor multiply(const Scalar& other) const;
  WICK_METHOD(multiply_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor divide(const Tensor& other) const;
  WICK_METHOD(divide_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor divide(const Scalar& other) const;
  WICK_METHOD(divide_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor divide(const Tensor& other, optional<std::string_view> rounding_mode) const;
  WICK_METHOD(divide_, ".Tensor_mode",
              (const Tensor& other, optional<std::string_view> rounding_mode) const -> Tensor&);
  Tensor divide(const Scalar& other, optional<std::string_view> rounding_mode) const;
  WICK_METHOD(divide_, ".Scalar_mode",
              (const Scalar& other, optional<std::string_view> rounding_mode) const -> Tensor&);
  Tensor true_divide(const Tensor& other) const;
  WICK_METHOD(true_divide_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor true_divide(const Scalar& other) const;
  WICK_METHOD(true_divide_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor greater(const Scalar& other) const;
  WICK_METHOD(greater_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor greater(const Tensor& other) const;
  WICK_METHOD(greater_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor greater_equal(const Scalar& other) const;
  WICK_METHOD(greater_equal_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor greater_equal(const Tensor& other) const;
  WICK_METHOD(greater_equal_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor less(const Scalar& other) const;
  WICK_METHOD(less_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor less(const Tensor& other) const;
  WICK_METHOD(less_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor less_equal(const Scalar& other) const;
  WICK_METHOD(less_equal_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor less_equal(const Tensor& other) const;
  WICK_METHOD(less_equal_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor not_equal(const Scalar& other) const;
  WICK_METHOD(not_equal_, ".Scalar", (const Scalar& other) const -> Tensor&);
  Tensor not_equal(const Tensor& other) const;
  WICK_METHOD(not_equal_, ".Tensor", (const Tensor& other) const -> Tensor&);
  Tensor moveaxis(IntArrayRef source, IntArrayRef destination) const;
  Tensor moveaxis(int64_t source, int64_t destination) const;
  Tensor swapaxes(int64_t axis0, int64_t axis1) const;
  WICK_METHOD(swapaxes_, "", (int64_t axis0, int64_t axis1) const -> Tensor&);
  Tensor swapdims(int64_t dim0, int64_t dim1) const;
  WICK_METHOD(swapdims_, "", (int64_t dim0, int64_t dim1) const -> Tensor&);
  std::vector<Tensor> unsafe_chunk(int64_t chunks, int64_t dim = 0) const;
  std::vector<Tensor> unsafe_split(int64_t split_size, int64_t dim = 0) const;
  std::vector<Tensor> unsafe_split_with_sizes(IntArrayRef split_sizes, int64_t dim = 0) const;
  Tensor ger(const Tensor& vec2) const;
  Tensor positive() const;

  // Order statistics: <wick/ops/order_statistics.h>.
  Tensor median() const;
  std::tuple<Tensor, Tensor> median(int64_t dim, bool keepdim = false) const;
  Tensor nanmedian() const;
  std::tuple<Tensor, Tensor> nanmedian(int64_t dim, bool keepdim = false) const;
  std::tuple<Tensor, Tensor> kthvalue(int64_t k, int64_t dim = -1, bool keepdim = false) const;
  std::tuple<Tensor, Tensor> mode(int64_t dim = -1, bool keepdim = false) const;
  Tensor quantile(const Tensor& q, optional<int64_t> dim = nullopt, bool keepdim = false,
                  std::string_view interpolation = "linear") const;
  Tensor quantile(double q, optional<int64_t> dim = nullopt, bool keepdim = false,
                  std::string_view interpolation = "linear") const;
  Tensor nanquantile(const Tensor& q, optional<int64_t> dim = nullopt, bool keepdim = false,
                     std::string_view interpolation = "linear") const;
  Tensor nanquantile(double q, optional<int64_t> dim = nullopt, bool keepdim = false,
                     std::string_view interpolation = "linear") const;
  Tensor msort() const;

  // Calculus: <wick/ops/calculus.h>.
  Tensor diff(int64_t n = 1, int64_t dim = -1, const optional<Tensor>& prepend = nullopt,
              const optional<Tensor>& append = nullopt) const;

  // Norms: <wick/ops/norms.h>.
  Tensor renorm(const Scalar& p, int64_t dim, const Scalar& maxnorm) const;
  WICK_METHOD(renorm_, "", (const Scalar& p, int64_t dim, const Scalar& maxnorm) const -> Tensor&);
  Tensor dist(const Tensor& other, const Scalar& p = 2) const;

  // Stacking: <wick/ops/stacking.h>.
  std::vector<Tensor> tensor_split(int64_t sections, int64_t dim = 0) const;
  std::vector<Tensor> tensor_split(IntArrayRef indices, int64_t dim = 0) const;
  std::vector<Tensor> tensor_split(const Tensor& tensor_indices_or_sections, int64_t dim = 0) const;
  std::vector<Tensor> hsplit(int64_t sections) const;
  std::vector<Tensor> hsplit(IntArrayRef indices) const;
  std::vector<Tensor> vsplit(int64_t sections) const;
  std::vector<Tensor> vsplit(IntArrayRef indices) const;
  std::vector<Tensor> dsplit(int64_t sections) const;
  std::vector<Tensor> dsplit(IntArrayRef indices) const;

  // Linear algebra: <wick/ops/linalg.h>.
  Tensor det() const;
  Tensor logdet() const;
  std::tuple<Tensor, Tensor> slogdet() const;
  Tensor inverse() const;
  Tensor pinverse(double rcond = 1e-15) const;
  std::tuple<Tensor, Tensor, Tensor> svd(bool some = true, bool compute_uv = true) const;
  Tensor cholesky_solve(const Tensor& input2, bool upper = false) const;
  Tensor cholesky_inverse(bool upper = false) const;
  std::tuple<Tensor, Tensor> triangular_solve(const Tensor& A, bool upper = true, bool transpose = false,
                                              bool unitriangular = false) const;
  Tensor lu_solve(const Tensor& LU_data, const Tensor& LU_pivots) const;
  std::tuple<Tensor, Tensor> geqrf() const;
  Tensor orgqr(const Tensor& input2) const;
  Tensor ormqr(const Tensor& input2, const Tensor& input3, bool left = true, bool transpose = false) const;
  Tensor matrix_exp() const;
  Tensor matrix_power(int64_t n) const;

  // Fourier transforms: <wick/ops/fourier.h>.
  Tensor stft(int64_t n_fft, optional<int64_t> hop_length, optional<int64_t> win_length, const optional<Tensor>& window,
              bool normalized, optional<bool> onesided = nullopt, optional<bool> return_complex = nullopt,
              optional<bool> align_to_window = nullopt) const;
  Tensor stft(int64_t n_fft, optional<int64_t> hop_length = nullopt, optional<int64_t> win_length = nullopt,
              const optional<Tensor>& window = nullopt, bool center = true, std::string_view pad_mode = "reflect",
              bool normalized = false, optional<bool> onesided = nullopt, optional<bool> return_complex = nullopt,
              optional<bool> align_to_window = nullopt) const;
  Tensor istft(int64_t n_fft, optional<int64_t> hop_length = nullopt, optional<int64_t> win_length = nullopt,
               const optional<Tensor>& window = nullopt, bool center = true, bool normalized = false,
               optional<bool> onesided = nullopt, optional<int64_t> length = nullopt,
               bool return_complex = false) const;

  // Complex numbers: <wick/ops/complex.h>.
  Tensor angle() const;
  Tensor conj() const;
  Tensor conj_physical() const;
  Tensor& conj_physical_() const;
  Tensor resolve_conj() const;
  Tensor resolve_neg() const;
  bool is_conj() const;
  bool is_neg() const;
  Tensor isreal() const;

  /// An address that all handles to this tensor share, such as an optimizer keeps its state under.
  detail::TensorImpl* unsafeGetTensorImpl() const { return impl_.get(); }

  /// For the library's own use.
  detail::TensorImpl& impl() const {
    if (!defined()) throw_undefined();
    return *impl_;
  }
  const detail::Ref<detail::TensorImpl>& impl_ref() const { return impl_; }

  // NOLINTEND(readability-inconsistent-declaration-parameter-name)

 private:
  size_t position_of(int64_t dim, const char* op) const {
    const int64_t rank = this->dim();
    if (dim < -rank || dim >= rank) throw_bad_dim(dim, op);
    return static_cast<size_t>(dim < 0 ? dim + rank : dim);
  }
  Tensor view_dtype(ScalarType dtype) const;
  void check_accessor(size_t rank) const;
  void check_packed_accessor(size_t rank, size_t index_bytes) const;
  unsigned add_hook(std::function<Tensor(const Tensor&)> hook) const;
  [[noreturn]] static void throw_undefined();
  [[noreturn]] void throw_bad_dim(int64_t dim, const char* op) const;
  [[noreturn]] void throw_wrong_type(ScalarType wanted) const;

  detail::Ref<detail::TensorImpl> impl_;
};

/// Prints the elements, then the device, dtype and sizes.
WICK_API std::ostream& operator<<(std::ostream& out, const Tensor& tensor);
/// The same on standard output.
WICK_API void print(const Tensor& tensor);

}  // namespace wick
