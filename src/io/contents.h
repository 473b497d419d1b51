#pragma once

#include <wick/io/archive.h>

#include "src/io/stored_tensor.h"

#include <deque>

// What a file of any format holds. Only `read_tensors` reads a tensor's elements.

namespace wick::io {

/// The key of a tensor that was saved alone, as in LibTorch.
inline const std::string kSingleTensorKey = "0";

/// A tensor that Wick cannot represent. It causes an error only when it is asked for.
struct Unreadable {
  /// The reason and the remedy, which follow the tensor's name in that error.
  std::string problem;
};
Unreadable with_unknown_dtype(std::string_view dtype);

/// A NumPy array that cannot be a tensor, such as one of strings.
struct OtherArray {
  std::string dtype;
  /// Whether it is of records or objects, among which there may be weights.
  bool may_hold_numbers;
};

class Group;

struct Entry {
  /// An empty IValue stands for Python's None and, in Wick's own files, marks a nested archive.
  std::variant<IValue, StoredTensorPtr, Unreadable, OtherArray, const Group*> value;

  template <class T>
  const T* get_if() const {
    return std::get_if<T>(&value);
  }
  bool is_tensor() const { return get_if<StoredTensorPtr>() != nullptr || get_if<Unreadable>() != nullptr; }
  /// Whether it can have nested keys.
  bool may_nest() const;
  /// Describes an `OtherArray` or a Python object, such as "the Python object 'X'". For anything else it is empty.
  std::string describe_if_foreign() const;
  /// Throws unless it is a tensor that Wick can hold.
  const StoredTensor& tensor(std::string_view key) const;
};

/// A dict, a list or an object of a pickle, or all of a file that has no nesting. Groups may form cycles.
class Group {
 public:
  struct Member {
    /// It may have dots.
    std::string name;
    const Entry* entry;
    /// False for an attribute of a module that is not in its state dict. Listings of tensors skip such members.
    bool is_state = true;
  };

  /// Sets the members. If several have the same name, the first keeps it. A later tensor or group gets "#" and its
  /// position appended.
  void assign(std::vector<Member> members);
  const Member* find(std::string_view name) const;
  /// The positions of the members whose names begin with `start`, sorted by name.
  std::span<const uint32_t> starting_with(std::string_view start) const;
  const Member& operator[](size_t position) const { return members_[position]; }
  size_t size() const { return members_.size(); }

  /// For an object that was not built, the name of its class, ready for a message.
  std::string class_name;

 private:
  void sort();

  std::vector<Member> members_;
  std::vector<uint32_t> by_name_;
};

/// The entries of a format that has no nesting.
using Entries = OrderedDict<std::string, Entry>;
/// Throws if the key is taken, or there are too many.
void add_entry(Entries& entries, std::string key, Entry entry);

/// A key joins the names that lead from the root to an entry with dots. A prefix is empty, or ends with a dot.
class Contents {
 public:
  Contents() : groups_(1) {}
  explicit Contents(const Entries& entries);
  /// It cannot be copied, since its groups point to its entries.
  Contents(Contents&&) noexcept = default;

  Group& root() { return groups_.front(); }
  const Group& root() const { return groups_.front(); }
  Group& add_group() { return groups_.emplace_back(); }
  const Entry* add(Entry entry) { return &entries_.emplace_back(std::move(entry)); }

  /// Null if there is none. Throws if two tensors have the key.
  const Entry* find(std::string_view key) const;
  bool has_keys_under(std::string_view prefix) const;
  /// The outermost keys under a prefix, without it.
  std::vector<std::string> keys_under(std::string_view prefix) const;
  /// Visits each tensor and each other array under a prefix, at any depth, with its key without the prefix.
  void for_each_array(std::string_view prefix, FunctionRef<void(const std::string& key, const Entry&)> visit) const;

  /// An error message, if the file has weights that are not reachable by any key. Otherwise it is empty.
  std::string hidden_weights;
  void require_no_hidden_weights() const;

 private:
  std::deque<Group> groups_;
  std::deque<Entry> entries_;
};

/// Tensors under their keys.
using Listing = OrderedDict<std::string, const Entry*>;

/// The tensors under a prefix, without it. Throws if two have one key.
Listing list_tensors(const Contents& contents, std::string_view prefix);

/// Reads them, without requiring grad. Views of one storage still share it.
StateDict read_tensors(const Listing& listing, std::string_view prefix);

}  // namespace wick::io
