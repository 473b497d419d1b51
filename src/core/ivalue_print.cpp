#include <wick/core/ivalue.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

#include <algorithm>

namespace wick {
namespace {

class ValuePrinter {
 public:
  explicit ValuePrinter(std::ostream& out) : out_(out) {}

  void print(const IValue& value) {
    std::visit([this](const auto& held) { print(held); }, value.variant());
  }

 private:
  template <class T>
  void print(const T& value) {
    out_ << detail::format_message("{}", value);
  }
  void print(std::monostate /*none*/) { out_ << "None"; }
  void print(std::complex<double> number) { print(Scalar(number)); }
  void print(Layout /*layout*/) { out_ << "Strided"; }
  void print(MemoryFormat format) { out_ << format; }
  void print(const Generator& generator) { out_ << "seed " << generator.current_seed(); }
  void print(const detail::BoxedObject& object) { out_ << '<' << type_name(*object.type) << '>'; }

  /// A string is quoted only inside a container.
  void print(const std::string& text) { out_ << (open_.empty() ? text : '\'' + text + '\''); }

  void print(const TensorSpec& spec) {
    out_ << describe(spec.dtype) << IntArrayRef(spec.sizes);
    if (spec.sizes.empty()) return;
    if (spec.is_contiguous()) {
      out_ << " contiguous";
    } else if (spec.is_contiguous(MemoryFormat::ChannelsLast)) {
      out_ << " channels_last";
    } else {
      out_ << " strides " << IntArrayRef(spec.strides);
    }
  }

  void print(const Tensor& tensor) {
    if (!tensor.defined()) {
      out_ << "none";
    } else if (tensor.impl().wrapped_number) {
      out_ << (tensor.is_floating_point() ? "real number" : "whole number");
    } else {
      print(tensor.spec());
    }
  }

  void print(const std::vector<double>& reals) { print_items('[', reals, ']'); }
  void print(const std::vector<Tensor>& tensors) { print_items('{', tensors, '}'); }
  void print(const std::vector<TensorSpec>& specs) { print_items('{', specs, '}'); }
  void print(const GenericList& list) { print_items('[', list.elements(), ']'); }
  void print(const std::shared_ptr<ivalue::Tuple>& tuple) { print_items('(', tuple->elements(), ')'); }
  void print(const GenericDict& dict) { print_items('{', ArrayRef(dict.begin(), dict.end()), '}'); }

  void print(const GenericDict::Entry& entry) {
    print(entry.key());
    out_ << ": ";
    print(entry.value());
  }

  template <class Items>
  void print_items(char opening, const Items& items, char closing) {
    out_ << opening;
    if (std::ranges::count(open_, items.data()) > 0) {
      out_ << "...";
    } else {
      open_.push_back(items.data());
      for (size_t i = 0; i < items.size(); ++i) {
        out_ << (i == 0 ? "" : ", ");
        print(items[i]);
      }
      open_.pop_back();
    }
    out_ << closing;
  }

  std::ostream& out_;
  /// The first element of each container that is being printed. A list or a dict may contain itself.
  std::vector<const void*> open_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const IValue& value) {
  ValuePrinter(out).print(value);
  return out;
}

}  // namespace wick
