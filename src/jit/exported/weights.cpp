#include "src/jit/exported/weights.h"

#include "src/core/dtype_info.h"
#include "src/io/limits.h"
#include "src/io/pickle/pickler.h"
#include "src/io/pickle/values.h"
#include "src/io/torch_file.h"
#include "src/jit/exported/serialized.h"
#include "src/jit/limits.h"
#include "src/jit/object.h"

namespace wick::jit {
namespace {

IValue unpickled(const io::ByteRange& member, optional<Device> device) {
  return io::pickle::read_torch_value(io::source_from(member.bytes()), device);
}

Dims fixed_sizes(const Json& sizes) {
  io::require_within("number of dimensions", sizes.size(), io::kMaxDimensions);
  Dims all;
  for (const Json& size : array_in(sizes)) all.push_back(size.at("as_int").get<int64_t>());
  return all;
}

io::StoredTensor stored_in(const io::ByteRangePtr& member, const Json& facts, std::endian order) {
  const io::ElementType& type = io::element_type(exported_dtype(facts.at("dtype")));
  io::StoredTensor stored = io::dense_tensor(member, 0, type, order, static_cast<int64_t>(member->size / type.width));
  stored.spec = {fixed_sizes(facts.at("sizes")), fixed_sizes(facts.at("strides")), type.dtype,
                 facts.at("storage_offset").at("as_int").get<int64_t>()};
  io::require_inside(stored.spec, stored.count);
  stored.spec.offset = std::min(stored.spec.offset, stored.count);
  stored.requires_grad = facts.at("requires_grad").get<bool>() && kDifferentiableDtypes.contains(type.dtype);
  if (const Device device = exported_device(facts.at("device")); device.is_cuda())
    stored.gpu = std::max<DeviceIndex>(device.index(), 0);
  return stored;
}

Json facts_of(const Tensor& tensor) {
  const auto as_size = [](int64_t size) { return Json{{"as_int", size}}; };
  Json facts{{"dtype", exported_code(tensor.scalar_type())},
             {"requires_grad", tensor.requires_grad()},
             {"device", {{"type", tensor.is_cuda() ? "cuda" : "cpu"}, {"index", nullptr}}},
             {"storage_offset", as_size(tensor.storage_offset())},
             {"layout", kStridedCode},
             {"sizes", Json::array()},
             {"strides", Json::array()}};
  if (tensor.is_cuda()) facts["device"]["index"] = tensor.device().index();
  for (const int64_t size : tensor.sizes()) facts["sizes"].push_back(as_size(size));
  for (const int64_t stride : tensor.strides()) facts["strides"].push_back(as_size(stride));
  return facts;
}

const ivalue::Object::Attribute& attribute_at(const Module& root, const std::string& name) {
  const std::vector<std::string> parts = split_name(name);
  ObjectPtr owner = root._ivalue();
  for (size_t i = 0; i + 1 < parts.size(); ++i) owner = owner->get(parts[i]).toObject();
  return owner->attribute(parts.back());
}

}  // namespace

WeightSet::WeightSet(const io::Zip& zip, const std::string& folder, const std::string& stem, std::string_view kind,
                     optional<Device> device)
    : member_(fmt::format("{}_{}_config.json", stem, kind)), is_state_(kind == "weights") {
  if (zip.contains(folder + member_)) {
    read_listed(zip, folder, device);
  } else {
    member_ = stem + ".pt";
    const io::ByteRangePtr* member = zip.find(folder + member_);
    io::require_well_formed(member != nullptr, "it lacks its {}", kind);
    for (const auto& entry : (*member)->size == 0 ? GenericDict() : unpickled(**member, device).toGenericDict())
      tensors_.insert(entry.key().toStringRef(), entry.value().toTensor());
  }
  names_ = tensors_.keys();
}

void WeightSet::read_listed(const io::Zip& zip, const std::string& folder, optional<Device> device) {
  io::require_within("list of weights, in bytes,", zip[folder + member_]->size, kMaxCodeBytes);
  const Json config = parse_json(zip[folder + member_]->bytes());
  const std::string directory = folder + member_.substr(0, member_.rfind('/') + 1);
  const std::endian order = io::byte_order_of(zip, folder);
  std::map<std::string, io::StoredTensor> listed;
  std::vector<const io::StoredTensor*> all;
  for (const auto& [name, entry] : config.at("config").get_ref<const Json::object_t&>()) {
    const io::ByteRangePtr* member = zip.find(directory + string_in(entry.at("path_name")));
    if (member == nullptr) io::reject_as_damaged("the elements of {} are missing", io::excerpt(name));
    require(
        !entry.at("use_pickle").get<bool>(),
        "{} is a custom object or a subclass of Tensor, as quantized weights are; export the model with plain tensors, "
        "before it is quantized",
        io::excerpt(name));
    all.push_back(&listed.emplace(name, stored_in(*member, entry.at("tensor_meta"), order)).first->second);
  }
  const io::pickle::TensorReader reader(all, device);
  std::map<std::string, Tensor> by_place;
  for (const auto& [name, stored] : listed) {
    const TensorSpec& spec = stored.spec;
    Tensor& tensor = by_place[str(stored.range, ' ', spec.dtype, IntArrayRef(spec.sizes), IntArrayRef(spec.strides),
                                  spec.offset, stored.requires_grad)];
    if (!tensor.defined()) tensor = reader.read(stored);
    tensors_.insert(name, tensor);
  }
}

void WeightSet::write(const Module& root, io::ZipWriter& zip) const {
  if (member_.ends_with(".pt")) return write_pickled(root, zip);
  write_listed(root, zip);
}

void WeightSet::write_listed(const Module& root, io::ZipWriter& zip) const {
  Json config = Json::object();
  std::map<std::pair<const void*, ScalarType>, size_t> numbers;
  for (const std::string& name : names_) {
    const Tensor tensor = tensor_at(root, name);
    const auto [number, is_new] = numbers.try_emplace({&tensor.storage().impl(), tensor.scalar_type()}, numbers.size());
    const std::string path = fmt::format("{}_{}", is_state_ ? "weight" : "tensor", number->second);
    if (is_new) zip.add_elements(member_.substr(0, member_.rfind('/') + 1) + path, io::pickle::whole_storage(tensor));
    config[name] = {{"path_name", path},
                    {"is_param", attribute_at(root, name).role == Role::Parameter},
                    {"use_pickle", false},
                    {"tensor_meta", facts_of(tensor)}};
  }
  zip.add(member_, Json{{"config", config}}.dump());
}

void WeightSet::write_pickled(const Module& root, io::ZipWriter& zip) const {
  io::pickle::Pickler pickler(io::pickle::Pickler::Devices::Kept);
  const auto add_parameter = [&pickler](const Tensor& tensor) {
    pickler.add_call("torch._utils._rebuild_parameter", [&] {
      pickler.add(tensor.detach());
      pickler.add(tensor.requires_grad());
      pickler.add_call("collections.OrderedDict", [] {});
    });
  };
  pickler.add_dict([&] {
    for (const std::string& name : names_) {
      const Tensor tensor = tensor_at(root, name);
      pickler.add(name);
      if (attribute_at(root, name).role == Role::Parameter) {
        pickler.add_shared(identity_of(tensor), [&] { add_parameter(tensor); });
      } else {
        pickler.add(tensor);
      }
    }
  });
  std::string bytes;
  write_torch_zip(pickler, [&bytes](std::string_view more) { bytes += more; });
  zip.add(member_, bytes);
}

Tensor tensor_at(const Module& root, const std::string& name) { return attribute_at(root, name).value.toTensor(); }

std::vector<std::string> split_name(const std::string& name) {
  std::vector<std::string> parts(1);
  for (const char c : name) {
    if (c == '.') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
    io::require_within("modules' nesting", parts.size(), io::kMaxNesting);
  }
  return parts;
}

}  // namespace wick::jit
