#include "src/io/contents.h"

#include "src/io/errors.h"
#include "src/io/limits.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace wick::io {
namespace {

const Group* group_of(const Entry& entry) {
  const auto* group = entry.get_if<const Group*>();
  return group == nullptr ? nullptr : *group;
}

[[noreturn]] void reject_duplicate(std::string_view key) {
  reject("it has two things called {}; write it again with distinct keys", excerpt(key));
}

/// The positions of the dots at which a key may pass from one group to another. Names may have dots of their own, but a
/// key that has very many must not take time in the square of its length.
std::vector<size_t> dot_positions(std::string_view key) {
  std::vector<size_t> dots;
  for (size_t dot = key.find('.'); dot != std::string_view::npos && dots.size() < 2 * kMaxNesting;
       dot = key.find('.', dot + 1)) {
    dots.push_back(dot);
  }
  return dots;
}

/// A group that the start of a key leads to, and the rest of the key.
struct Place {
  const Group* group;
  std::string_view rest;

  /// The positions of the members whose names start with the rest, in the file's order.
  std::vector<uint32_t> members() const {
    const std::span<const uint32_t> found = group->starting_with(rest);
    std::vector<uint32_t> positions(found.begin(), found.end());
    std::ranges::sort(positions);
    return positions;
  }
};

/// Finds the groups in which a key could end. Since names may contain dots, there can be several.
std::vector<Place> places_of(const Group& root, std::string_view key) {
  std::vector<Place> places{{&root, key}};
  std::set<std::pair<const Group*, size_t>> seen;
  const std::vector<size_t> dots = dot_positions(key);
  for (size_t i = 0; i < places.size(); ++i) {
    const Group& group = *places[i].group;
    const size_t start = key.size() - places[i].rest.size();
    for (auto dot = std::ranges::lower_bound(dots, start); dot != dots.end(); ++dot) {
      const std::string_view name = key.substr(start, *dot - start);
      if (group.starting_with(name).empty()) break;
      const Group::Member* member = group.find(name);
      const Group* inner = member == nullptr ? nullptr : group_of(*member->entry);
      if (inner != nullptr && seen.emplace(inner, *dot).second) places.push_back({inner, key.substr(*dot + 1)});
    }
  }
  return places;
}

/// Finds arrays depth first. A shared group is listed once for each path that leads to it, as tied weights must be, so
/// a small file can hold a huge tree, and each step counts against the limits. A group that has no arrays, or that
/// points back to what holds it, is entered only once.
class ArrayWalk {
 public:
  using Visit = FunctionRef<void(const std::string&, const Entry&)>;

  ArrayWalk(const std::vector<Place>& places, Visit visit) : visit_(visit) {
    for (const Place& place : places) depths_.emplace(place.group, 0);
    for (const Place& place : places) {
      for (const uint32_t position : place.members()) walk((*place.group)[position], place.rest.size());
    }
  }

 private:
  static constexpr size_t kClosed = SIZE_MAX;

  struct Frame {
    std::string_view name;
    const Group* group;
    uint64_t arrays_before;
    size_t next = 0;
    /// The least depth of an open group that something below this one points to.
    size_t reaches_back_to = kClosed;
  };

  void walk(const Group::Member& outermost, size_t skipped) {
    step(outermost, std::string_view(outermost.name).substr(skipped));
    while (!path_.empty()) {
      Frame& frame = path_.back();
      if (frame.next == frame.group->size()) {
        leave();
        continue;
      }
      const Group::Member& member = (*frame.group)[frame.next++];
      step(member, member.name);
    }
  }

  void step(const Group::Member& member, std::string_view name) {
    require_within("number of pickled objects", ++steps_, kMaxPickledObjects);
    if (!member.is_state) return;
    if (member.entry->is_tensor() || member.entry->get_if<OtherArray>() != nullptr) return report(name, *member.entry);
    const Group* group = group_of(*member.entry);
    if (group == nullptr) return;
    const auto [known, is_new] = depths_.emplace(group, path_.size() + 1);
    if (is_new) {
      path_.push_back({name, group, arrays_});
    } else if (!path_.empty()) {
      path_.back().reaches_back_to = std::min(path_.back().reaches_back_to, known->second);
    }
  }

  void leave() {
    const Frame frame = path_.back();
    if (frame.arrays_before == arrays_ || frame.reaches_back_to < path_.size()) {
      depths_[frame.group] = kClosed;
    } else {
      depths_.erase(frame.group);
    }
    path_.pop_back();
    if (!path_.empty()) path_.back().reaches_back_to = std::min(path_.back().reaches_back_to, frame.reaches_back_to);
  }

  void report(std::string_view name, const Entry& entry) {
    require_within("nesting", path_.size() + 1, kMaxNesting);
    require_within("number of tensors", ++arrays_, kMaxEntries);
    std::string key;
    const auto append = [&](std::string_view part) {
      require_within("size of keys in bytes", key_bytes_ += part.size(), kMaxHeaderBytes);
      key += part;
    };
    for (const Frame& frame : path_) {
      append(frame.name);
      append(".");
    }
    append(name);
    visit_(key, entry);
  }

  Visit visit_;
  std::vector<Frame> path_;
  /// The depth of each group on the current path, or `kClosed` for a group that must not be entered again.
  std::unordered_map<const Group*, size_t> depths_;
  uint64_t steps_ = 0;
  uint64_t arrays_ = 0;
  uint64_t key_bytes_ = 0;
};

}  // namespace

Unreadable with_unknown_dtype(std::string_view dtype) {
  return {fmt::format("has the dtype {}, which Wick lacks; convert it in Python", excerpt(dtype))};
}

bool Entry::may_nest() const {
  const auto* plain = get_if<IValue>();
  return plain != nullptr ? plain->isNone() : group_of(*this) != nullptr;
}

std::string Entry::describe_if_foreign() const {
  if (const auto* array = get_if<OtherArray>()) return "an array of the dtype " + excerpt(array->dtype);
  const Group* group = group_of(*this);
  return group == nullptr || group->class_name.empty() ? "" : "the Python object " + group->class_name;
}

const StoredTensor& Entry::tensor(std::string_view key) const {
  if (const auto* stored = get_if<StoredTensorPtr>()) return **stored;
  if (const auto* unreadable = get_if<Unreadable>()) reject("the tensor {} {}", excerpt(key), unreadable->problem);
  reject("{} is {}, and no tensor; convert it to one in Python", excerpt(key), describe_if_foreign());
}

void Group::assign(std::vector<Member> members) {
  members_ = std::move(members);
  sort();
  // Python keeps the keys 1 and "1" apart, and some dicts repeat their items as attributes.
  bool has_duplicates = false;
  for (size_t i = 1, first = 0; i < size(); ++i) {
    const Member& original = members_[by_name_[first]];
    Member& member = members_[by_name_[i]];
    if (member.name != original.name) {
      first = i;
      continue;
    }
    has_duplicates = true;
    member.name += fmt::format("#{}", by_name_[i]);
    if (member.entry == original.entry || member.entry->get_if<IValue>() != nullptr) member.entry = nullptr;
  }
  if (!has_duplicates) return;
  std::erase_if(members_, [](const Member& member) { return member.entry == nullptr; });
  sort();
}

void Group::sort() {
  by_name_.resize(size());
  std::iota(by_name_.begin(), by_name_.end(), 0);
  std::ranges::sort(by_name_, {}, [this](uint32_t i) { return std::pair(std::string_view(members_[i].name), i); });
}

const Group::Member* Group::find(std::string_view name) const {
  const std::span<const uint32_t> found = starting_with(name);
  return !found.empty() && members_[found[0]].name.size() == name.size() ? &members_[found[0]] : nullptr;
}

std::span<const uint32_t> Group::starting_with(std::string_view start) const {
  const auto start_of = [&](uint32_t i) { return std::string_view(members_[i].name).substr(0, start.size()); };
  const auto found = std::ranges::equal_range(by_name_, start, {}, start_of);
  return {found.begin(), found.end()};
}

void add_entry(Entries& entries, std::string key, Entry entry) {
  require_within("number of tensors and values", entries.size() + 1, kMaxEntries);
  if (entries.contains(key)) reject_duplicate(key);
  entries.insert(std::move(key), std::move(entry));
}

Contents::Contents(const Entries& entries) : Contents() {
  std::vector<Group::Member> members;
  for (const auto& entry : entries) members.push_back({entry.key(), add(*entry)});
  root().assign(std::move(members));
}

const Entry* Contents::find(std::string_view key) const {
  const Entry* found = nullptr;
  for (const auto& [group, rest] : places_of(root(), key)) {
    const Group::Member* member = group->find(rest);
    if (member == nullptr || member->entry == found) continue;
    if (found != nullptr && found->is_tensor() && member->entry->is_tensor()) reject_duplicate(key);
    if (found == nullptr || member->entry->is_tensor()) found = member->entry;
  }
  return found;
}

bool Contents::has_keys_under(std::string_view prefix) const {
  const auto has_members = [](const Place& place) { return !place.group->starting_with(place.rest).empty(); };
  return std::ranges::any_of(places_of(root(), prefix), has_members);
}

std::vector<std::string> Contents::keys_under(std::string_view prefix) const {
  OrderedDict<std::string, bool> keys;
  for (const Place& place : places_of(root(), prefix)) {
    for (const uint32_t position : place.members()) {
      std::string_view name = (*place.group)[position].name;
      // It belongs to the outermost nested archive that holds it, if there is one.
      for (const size_t dot : dot_positions(name.substr(place.rest.size()))) {
        const std::string_view start = name.substr(0, place.rest.size() + dot);
        const Group::Member* outer = place.group->find(start);
        if (outer == nullptr || !outer->entry->may_nest()) continue;
        name = start;
        break;
      }
      std::string key(name.substr(place.rest.size()));
      if (!keys.contains(key)) keys.insert(std::move(key), true);
    }
  }
  return keys.keys();
}

void Contents::for_each_array(std::string_view prefix,
                              FunctionRef<void(const std::string&, const Entry&)> visit) const {
  const ArrayWalk walk(places_of(root(), prefix), visit);
}

void Contents::require_no_hidden_weights() const { require(hidden_weights.empty(), "{}", hidden_weights); }

Listing list_tensors(const Contents& contents, std::string_view prefix) {
  Listing listing;
  contents.for_each_array(prefix, [&](const std::string& key, const Entry& entry) {
    if (!entry.is_tensor()) return;
    const Entry* const* duplicate = listing.find(key);
    if (duplicate != nullptr && *duplicate != &entry) reject_duplicate(std::string(prefix) + key);
    if (duplicate == nullptr) listing.insert(key, &entry);
  });
  return listing;
}

StateDict read_tensors(const Listing& listing, std::string_view prefix) {
  std::vector<const StoredTensor*> wanted;
  for (const auto& item : listing) wanted.push_back(&(*item)->tensor(std::string(prefix) + item.key()));
  const Storages storages = read_storages(wanted);
  StateDict tensors;
  for (size_t i = 0; i < wanted.size(); ++i)
    tensors.insert(listing[i].key(), wanted[i]->view_in(storages.at(wanted[i]->storage_key())));
  return tensors;
}

}  // namespace wick::io
