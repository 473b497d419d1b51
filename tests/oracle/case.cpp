#include "tests/oracle/case.h"

#include <zlib.h>

#include "tests/support/tensors.h"

#include <algorithm>
#include <iomanip>
#include <limits>
#include <map>
#include <sstream>

namespace wick::test {
namespace {

using Kind = Argument::Kind;

class Parser {
 public:
  Parser(const std::string& line, Device device) : in_(line), device_(device) {}

  /// Empty at the end of the line.
  std::string word() {
    std::string text;
    in_ >> std::quoted(text);
    return text;
  }

  Argument argument() {
    const std::string tag = word();
    Argument parsed;
    parsed.kind = kKinds.at(tag);
    if (tag == "tensor") parsed.tensor = tensor();
    if (tag == "bool") parsed.number = integer() != 0;
    if (tag == "int") parsed.number = integer();
    if (tag == "real") parsed.number = real();
    if (tag == "complex") parsed.number = std::complex<double>{real(), real()};
    if (tag == "format") parsed.format = kFormats.at(word());
    if (tag == "text") parsed.text = word();
    if (tag == "dtype") parsed.dtype = kDtypes.at(word());
    for (int64_t count = tag == "list" || tag == "named" ? integer() : 0; count > 0; --count) {
      if (tag == "named") parsed.names.push_back(word());
      parsed.items.push_back(argument());
    }
    return parsed;
  }

  std::vector<Expected> results() {
    std::vector<Expected> all(integer());
    for (Expected& each : all) {
      each.spec = layout();
      each.values = reals(each.spec.numel() * (isComplexType(each.spec.dtype) ? 2 : 1));
    }
    return all;
  }

 private:
  static inline const std::map<std::string, Kind> kKinds{
      {"none", Kind::None},   {"tensor", Kind::Tensor},   {"bool", Kind::Bool},    {"int", Kind::Int},
      {"real", Kind::Real},   {"text", Kind::Text},       {"dtype", Kind::Dtype},  {"list", Kind::List},
      {"named", Kind::Named}, {"complex", Kind::Complex}, {"format", Kind::Format}};
  static inline const std::map<std::string, MemoryFormat> kFormats{{"contiguous_format", MemoryFormat::Contiguous},
                                                                   {"preserve_format", MemoryFormat::Preserve},
                                                                   {"channels_last", MemoryFormat::ChannelsLast}};
  static inline const std::map<std::string, ScalarType> kDtypes{{"bool", kBool},
                                                                {"uint8", kByte},
                                                                {"int8", kChar},
                                                                {"int16", kShort},
                                                                {"int32", kInt},
                                                                {"int64", kLong},
                                                                {"float16", kHalf},
                                                                {"bfloat16", kBFloat16},
                                                                {"float32", kFloat},
                                                                {"float64", kDouble},
                                                                {"complex64", kComplexFloat},
                                                                {"complex128", kComplexDouble}};

  int64_t integer() { return std::stoll(word()); }
  double real() { return std::strtod(word().c_str(), nullptr); }

  Reals reals(int64_t count) {
    Reals values(count);
    for (double& value : values) value = real();
    return values;
  }

  TensorSpec layout() {
    const ScalarType dtype = kDtypes.at(word());
    const int64_t rank = integer();
    TensorSpec spec{Dims(rank, 0), Dims(rank, 0), dtype};
    for (int64_t& size : spec.sizes) size = integer();
    for (int64_t& stride : spec.strides) stride = integer();
    return spec;
  }

  Tensor tensor() {
    const bool requires_grad = integer() != 0;
    const TensorSpec spec = layout();
    const int64_t offset = integer();
    const int64_t storage = integer();
    if (storage == std::ssize(storages_)) {
      const Reals values = reals(integer() * (isComplexType(spec.dtype) ? 2 : 1));
      Tensor numbers = make(values, toRealValueType(spec.dtype));
      // A double cannot hold the largest int64.
      if (spec.dtype == kLong)
        numbers.masked_fill_(make(values, kDouble) >= 0x1p63, std::numeric_limits<int64_t>::max());
      numbers = numbers.to(device_);
      storages_.push_back(isComplexType(spec.dtype) ? view_as_complex(numbers.view({numbers.numel() / 2, 2}))
                                                    : numbers);
    }
    return storages_[storage].as_strided(spec.sizes, spec.strides, offset).detach().requires_grad_(requires_grad);
  }

  std::istringstream in_;
  Device device_;
  std::vector<Tensor> storages_;
};

}  // namespace

const Argument& Argument::operator[](std::string_view name) const {
  return items.at(std::ranges::find(names, name) - names.begin());
}

std::vector<Tensor*> Argument::tensors() {
  if (kind == Kind::Tensor) return {&tensor};
  std::vector<Tensor*> all;
  for (Argument& item : items) std::ranges::copy(item.tensors(), std::back_inserter(all));
  return all;
}

Case::Case(const std::string& line, Device device) {
  static const std::map<std::string, Form> kForms{
      {"functional", Form::Functional}, {"random", Form::Random}, {"in_place", Form::InPlace}, {"out", Form::Out}};
  Parser parser(line, device);
  subject = parser.word();
  form = kForms.at(parser.word());
  arguments = parser.argument();
  for (std::string word = parser.word(); !word.empty(); word = parser.word()) {
    may_throw |= word == "may_throw";
    may_be_contiguous |= word == "may_be_contiguous";
    has_any_strides |= word == "any_strides";
    has_any_phases |= word == "any_phases";
    if (word == "throws") refusal = parser.word();
    if (word == "gives") results = parser.results();
    if (word == "gradients") gradients = parser.results();
  }
}

std::vector<std::string> read_lines(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  WICK_CHECK(file != nullptr, "cannot open ", path);
  std::vector<std::string> lines(1);
  for (std::array<char, 4096> piece{}; gzgets(file.get(), piece.data(), piece.size()) != nullptr;) {
    lines.back() += piece.data();
    if (lines.back().ends_with('\n')) lines.emplace_back();
  }
  lines.pop_back();
  return lines;
}

std::ostream& operator<<(std::ostream& out, const Argument& argument) {
  switch (argument.kind) {
    case Kind::None:
      return out << "none";
    case Kind::Tensor: {
      const Tensor& tensor = argument.tensor;
      const Reals values = values_of(tensor);
      return out << tensor.scalar_type() << tensor.sizes() << " by " << tensor.strides() << " of "
                 << ArrayRef(values.data(), std::min<size_t>(values.size(), 8));
    }
    case Kind::Text:
      return out << std::quoted(argument.text);
    case Kind::Dtype:
      return out << argument.dtype;
    case Kind::Format:
      return out << argument.format;
    case Kind::List:
    case Kind::Named:
      out << '(';
      for (size_t i = 0; i < argument.items.size(); ++i)
        out << (i > 0 ? ", " : "") << (argument.names.empty() ? "" : argument.names[i] + "=") << argument.items[i];
      return out << ')';
    default:
      return out << argument.number;
  }
}

}  // namespace wick::test
