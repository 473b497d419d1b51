#include "src/io/pickle/unpickler.h"

#include "src/io/limits.h"
#include "src/io/pickle/globals.h"

#include <algorithm>
#include <charconv>

namespace wick::io::pickle {
namespace {

/// The instructions that binary protocols use, named as in Python's pickletools.
enum class Opcode : uint8_t {
  Mark = '(',
  EmptyTuple = ')',
  Stop = '.',
  Pop = '0',
  PopMark = '1',
  Dup = '2',
  BinBytes = 'B',
  ShortBinBytes = 'C',
  BinFloat = 'G',
  Int = 'I',
  BinInt = 'J',
  BinInt1 = 'K',
  Long = 'L',
  BinInt2 = 'M',
  None = 'N',
  BinPersId = 'Q',
  Reduce = 'R',
  BinString = 'T',
  ShortBinString = 'U',
  BinUnicode = 'X',
  EmptyList = ']',
  Append = 'a',
  Build = 'b',
  Global = 'c',
  Appends = 'e',
  BinGet = 'h',
  LongBinGet = 'j',
  Obj = 'o',
  BinPut = 'q',
  LongBinPut = 'r',
  SetItem = 's',
  Tuple = 't',
  SetItems = 'u',
  EmptyDict = '}',
  Proto = 0x80,
  NewObj = 0x81,
  Ext1 = 0x82,
  Ext2 = 0x83,
  Ext4 = 0x84,
  Tuple1 = 0x85,
  Tuple2 = 0x86,
  Tuple3 = 0x87,
  NewTrue = 0x88,
  NewFalse = 0x89,
  Long1 = 0x8a,
  Long4 = 0x8b,
  ShortBinUnicode = 0x8c,
  BinUnicode8 = 0x8d,
  BinBytes8 = 0x8e,
  EmptySet = 0x8f,
  AddItems = 0x90,
  FrozenSet = 0x91,
  NewObjEx = 0x92,
  StackGlobal = 0x93,
  Memoize = 0x94,
  Frame = 0x95,
  ByteArray8 = 0x96,
};

/// An integer in two's complement, of any number of little-endian bytes.
Object long_integer(std::string_view bytes) {
  if (bytes.size() > sizeof(int64_t)) return {Skipped()};
  int64_t number = !bytes.empty() && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
  bytes.copy(reinterpret_cast<char*>(&number), bytes.size());
  return {number};
}

/// The instructions that only protocol 0 uses. torch.load cannot read the tensors of such a pickle either.
constexpr std::string_view kTextOpcodes = "FPSVdgilp";

/// Protocol 1 writes large integers and bools in decimal, and so does Python 2 those of 33 to 64 bits.
Object decimal_integer(std::string_view text) {
  if (text == "00" || text == "01") return {text == "01"};
  int64_t number = 0;
  const std::errc error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  require_well_formed(error != std::errc::invalid_argument, "its pickle has a malformed integer");
  return error == std::errc() ? Object{number} : Object{Skipped()};
}

class Unpickler {
 public:
  Unpickler(Cursor& cursor, Heap& heap, Resolver resolve) : cursor_(cursor), heap_(heap), resolve_(resolve) {}

  Object& run() {
    for (auto opcode = cursor_.number<Opcode>(); opcode != Opcode::Stop; opcode = cursor_.number<Opcode>()) {
      if (!push_constant(opcode) && !fill_container(opcode) && !make_object(opcode) && !handle_stack_or_memo(opcode)) {
        require(kTextOpcodes.find(static_cast<char>(opcode)) == std::string_view::npos,
                "its pickle has protocol 0, which cannot hold tensors; write it with torch.save's default protocol");
        reject_as_damaged("its pickle has the unknown instruction {:#04x}", static_cast<int>(opcode));
      }
    }
    return top();
  }

 private:
  // Each of these four returns whether the instruction was one of its own.

  bool push_constant(Opcode opcode) {
    // clang-format off
    switch (opcode) {
      case Opcode::None: return push(None());
      case Opcode::NewTrue: return push(true);
      case Opcode::NewFalse: return push(false);
      case Opcode::BinInt1: return push(int64_t{cursor_.number<uint8_t>()});
      case Opcode::BinInt2: return push(int64_t{cursor_.number<uint16_t>()});
      case Opcode::BinInt: return push(int64_t{cursor_.number<int32_t>()});
      case Opcode::Int:
      case Opcode::Long: return push(heap_.add(decimal_integer(cursor_.until('\n'))));
      case Opcode::Long1: return push(heap_.add(long_integer(cursor_.counted<uint8_t>())));
      case Opcode::Long4: return push(heap_.add(long_integer(cursor_.counted<uint32_t>())));
      case Opcode::BinFloat: return push(std::bit_cast<double>(__builtin_bswap64(cursor_.number<uint64_t>())));
      case Opcode::ShortBinString:
      case Opcode::ShortBinUnicode: return push(Text{cursor_.counted<uint8_t>()});
      case Opcode::BinString:
      case Opcode::BinUnicode: return push(Text{cursor_.counted<uint32_t>()});
      case Opcode::BinUnicode8: return push(Text{cursor_.counted<uint64_t>()});
      case Opcode::ShortBinBytes: return push(Text{cursor_.counted<uint8_t>(), true});
      case Opcode::BinBytes: return push(Text{cursor_.counted<uint32_t>(), true});
      case Opcode::BinBytes8:
      case Opcode::ByteArray8: return push(Text{cursor_.counted<uint64_t>(), true});
      default: return false;
    }
    // clang-format on
  }

  bool fill_container(Opcode opcode) {
    // clang-format off
    switch (opcode) {
      case Opcode::EmptyDict: return push(Mapping());
      case Opcode::EmptyList:
      case Opcode::EmptySet: return push(Sequence());
      case Opcode::EmptyTuple: return push(Sequence{{}, true});
      case Opcode::Tuple1: return push(Sequence{pop(1), true});
      case Opcode::Tuple2: return push(Sequence{pop(2), true});
      case Opcode::Tuple3: return push(Sequence{pop(3), true});
      case Opcode::Tuple: return push(Sequence{pop_to_mark(), true});
      case Opcode::FrozenSet: return push(Sequence{pop_to_mark()});
      case Opcode::Append: return extend<Sequence>(pop(1));
      case Opcode::Appends:
      case Opcode::AddItems: return extend<Sequence>(pop_to_mark());
      case Opcode::SetItem: return extend<Mapping>(pop(2));
      case Opcode::SetItems: return extend<Mapping>(pop_to_mark());
      default: return false;
    }
    // clang-format on
  }

  bool make_object(Opcode opcode) {
    switch (opcode) {
      case Opcode::Global: {
        const std::string_view module = cursor_.until('\n');
        return push(find_global(module, cursor_.until('\n')));
      }
      case Opcode::StackGlobal: {
        const Objects names = pop(2);
        return push(find_global(names[0]->as<Text>().bytes, names[1]->as<Text>().bytes));
      }
      case Opcode::Reduce:
      case Opcode::NewObj: {
        const Objects parts = pop(2);
        // TorchScript gives the value of an enum's member bare, and not in a tuple.
        const auto* arguments = parts[1]->get_if<Sequence>();
        const Objects bare{parts[1]};
        return push(call(heap_, *parts[0], arguments != nullptr ? arguments->items : bare));
      }
      case Opcode::NewObjEx: {
        // The operands are a class, its positional arguments, and its keyword arguments.
        const Objects parts = pop(3);
        Object* made = heap_.make_instance(parts[0]->as<Global>(), parts[1]->as<Sequence>().items);
        heap_.allow_copy(parts[2]->as<Mapping>().items.size() * sizeof(void*));
        made->as<Instance*>()->pairs = parts[2]->as<Mapping>();
        return push(made);
      }
      case Opcode::Obj: {
        const Objects parts = pop_to_mark();
        Object& type = nth(parts, 0);
        return push(call(heap_, type, Objects(parts.begin() + 1, parts.end())));
      }
      case Opcode::Ext1:
      case Opcode::Ext2:
      case Opcode::Ext4:
        // A global that the writer has registered under a number of 1, 2 or 4 bytes.
        cursor_.take(1 << (static_cast<int>(opcode) - static_cast<int>(Opcode::Ext1)));
        return push(Global{"copyreg", "extension"});
      case Opcode::Build: {
        Object& state = *pop(1)[0];
        set_state(heap_, top(), state);
        return true;
      }
      case Opcode::BinPersId:
        return push(resolve_(*pop(1)[0]));
      default:
        return false;
    }
  }

  bool handle_stack_or_memo(Opcode opcode) {
    // clang-format off
    switch (opcode) {
      case Opcode::Proto: check_protocol(cursor_.number<uint8_t>()); break;
      case Opcode::Frame: cursor_.number<uint64_t>(); break;
      case Opcode::Mark: mark(); break;
      case Opcode::Pop: pop(1); break;
      case Opcode::PopMark: pop_to_mark(); break;
      case Opcode::Dup: push(&top()); break;
      case Opcode::BinPut: remember(cursor_.number<uint8_t>()); break;
      case Opcode::LongBinPut: remember(cursor_.number<uint32_t>()); break;
      case Opcode::Memoize: remember(memo_.size()); break;
      case Opcode::BinGet: recall(cursor_.number<uint8_t>()); break;
      case Opcode::LongBinGet: recall(cursor_.number<uint32_t>()); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  static void check_protocol(int protocol) {
    require(protocol >= 2 && protocol <= 5, "its pickle has protocol {}; write it with one from 2 to 5", protocol);
  }

  bool push(Object* object) {
    // An object may be pushed again and again, and each time end up in a container.
    require_within("number of pickled objects", ++pushes_ / 4, kMaxPickledObjects);
    stack_.push_back(object);
    return true;
  }

  template <class T>
  bool push(T value) {
    return push(heap_.make(std::move(value)));
  }

  /// The number of objects pushed since the last mark. An instruction can only reach those.
  size_t reachable() const { return stack_.size() - (marks_.empty() ? 0 : marks_.back()); }

  Object& top() {
    require_well_formed(reachable() > 0, "its pickle uses an object that it has not made");
    return *stack_.back();
  }

  Objects pop(size_t count) {
    require_well_formed(count <= reachable(), "its pickle uses an object that it has not made");
    Objects popped(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  void mark() {
    require_within("number of pickled objects", marks_.size(), kMaxPickledObjects);
    marks_.push_back(stack_.size());
  }

  Objects pop_to_mark() {
    require_well_formed(!marks_.empty(), "its pickle ends a list that it has not begun");
    Objects popped = pop(reachable());
    marks_.pop_back();
    return popped;
  }

  template <class Container>
  bool extend(const Objects& more) {
    require_well_formed(!std::is_same_v<Container, Mapping> || more.size() % 2 == 0,
                        "its pickle has a key with no value");
    auto* const* instance = top().get_if<Instance*>();
    Objects& items = instance == nullptr                  ? top().as<Container>().items
                     : std::is_same_v<Container, Mapping> ? (*instance)->pairs.items
                                                          : (*instance)->items.items;
    items.insert(items.end(), more.begin(), more.end());
    return true;
  }

  void remember(size_t place) {
    require_within("number of pickled objects", memo_.size(), kMaxPickledObjects);
    memo_[place] = &top();
  }

  void recall(size_t place) {
    const auto found = memo_.find(place);
    require_well_formed(found != memo_.end(), "its pickle uses an object that it has not made");
    push(found->second);
  }

  Cursor& cursor_;
  Heap& heap_;
  Resolver resolve_;
  Objects stack_;
  std::vector<size_t> marks_;
  std::unordered_map<size_t, Object*> memo_;
  uint64_t pushes_ = 0;
};

}  // namespace

Object& unpickle(Cursor& cursor, Heap& heap, Resolver resolve) { return Unpickler(cursor, heap, resolve).run(); }

}  // namespace wick::io::pickle
