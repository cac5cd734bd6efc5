// A generated program with its launches: a plain value that can be printed, interpreted or edited.
#pragma once

#include "expression.h"
#include "kinds.h"

#include <functional>
#include <map>
#include <string>

namespace trefoil::generator {

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  enum Kind {
    Assign,      ///< exprs: place, value.
    VectorStore, ///< exprs: value, offset, pointer. From `float`s to `half`s, `vstore_half`.
    WriteImage,  ///< exprs: image, coordinates, colour.
    Atomic,      ///< exprs: pointer, value, and maybe a place for the result. id: the Op.
    Call,        ///< exprs: place for the result, arguments. id: the function.
    If,          ///< exprs: condition. blocks: then, else.
    For,         ///< exprs: condition. blocks: body, assignments that end each turn.
    DoWhile,     ///< The same, but the first turn is unconditional.
    Switch,      ///< exprs: selector, one constant for each case. blocks: cases, default.
    Label,       ///< id: the label.
    Goto,        ///< id: the label.
    Break,
    Continue,
    Return, ///< exprs: the value, in a helper.
    Barrier,
    // The ids of these four are indices into the tables of cooperation.h.
    Collective, ///< exprs: place, value, the member that is chosen.
    Locked,     ///< exprs: pointer to the lock. blocks: the section.
    Publish, ///< exprs: value, pointer to the flag. What came before is visible to who awaits it.
    Await,   ///< exprs: place, pointer to the flag, and maybe a spare tile.
    // Assignments, whose exprs are a place and a value, with rules of their own about races.
    Update,      ///< `+=` or the like. Under one lock, those of one kind commute. id: the Op.
    SharedStore, ///< May race with others that store the same value.
    InStep,      ///< The work-items of a run of 32 all read, and then all write.
    /// exprs: place, three reals. id: the Freedom. The device may choose the result, but only once.
    Unspecified,
  };

  Kind kind;
  std::vector<Expr> exprs;
  std::vector<Block> blocks;
  int id = 0;

  bool assignsTo(std::size_t expr) const;
};

enum class Freedom { MultiplyAdd, MultiplySubtract, TwoProducts, Mad, CastOutOfRange };

inline constexpr std::size_t kItemsInStep = 32;

inline const Stmt kBarrier{Stmt::Barrier};

inline Stmt assign(const Expr &place, const Expr &value) { return {Stmt::Assign, {place, value}}; }
inline Stmt when(const Expr &condition, Block body) {
  return {Stmt::If, {condition}, {std::move(body), {}}};
}

inline void append(Block &out, const Block &more) {
  out.insert(out.end(), more.begin(), more.end());
}

inline Stmt countedLoop(const Expr &counter, const Right &bound, Block body) {
  return {Stmt::For, {less(counter, bound)}, {std::move(body), {assign(counter, counter + 1)}}};
}

struct Field {
  Type type;
  int count = 0; ///< Not zero for an array.
  int offset = 0;
};

struct Record {
  bool isUnion = false;
  std::vector<Field> fields;
  int bytes = 0;
};

enum class Contents { Undefined, Random, AllEqual, Zero };

struct Variable {
  std::string name;
  Type type; ///< Of one element, for an array or buffer.
  Space space = Space::Private;
  /// Not zero for an array. A global buffer is as long as a launch needs, whatever this says.
  int count = 0;
  Contents contents = Contents::Undefined;
  bool isConst = false;
  bool isRestrict = false;
  /// Work-items read and write it at will, so nothing else may depend on what they find.
  bool isRacy = false;
  std::array<int, 2> imageSize{}; ///< Set for an image, whose texels have `type`.

  bool isImage() const { return imageSize[0] != 0; }
};

struct Function {
  std::vector<int> parameters;
  std::vector<int> locals; ///< Those in global memory stand at program scope.
  Type result;
  Block body;
};

using Extent = std::array<std::size_t, 3>;

struct Launch {
  int dimensions = 1;
  Extent global{1, 1, 1}, local{1, 1, 1}, offset{};
  bool driverPicksLocal = false;
  bool hasHugeBuffer = false; ///< One buffer is padded to over 1 GiB, for code with wide offsets.
  std::map<int, Lane> scalars;
  std::map<int, int> aliases; ///< Parameters that are given another parameter's buffer.
  int repeats = 1;            ///< A driver may specialise a kernel for launches that repeat.

  int bufferOf(int parameter) const {
    return aliases.contains(parameter) ? aliases.at(parameter) : parameter;
  }
};

struct Program {
  std::vector<Record> records;
  std::vector<Variable> variables;
  std::vector<Function> functions; ///< Callees come first, and the kernel last.
  std::vector<Launch> launches;
  Kinds kinds;
  int subGroupSize = 0; ///< If not zero, the kernel asks for it.
  bool barriersFenceGlobalMemory = false;
  // Other ways to say the same, which the oracle need not know of.
  bool isOpenCl2 = false;       ///< Pointers to private memory are generic.
  bool votesOnBranches = false; ///< Conditions pass through a ballot, so gangs are sub-groups.

  const Function &kernel() const { return functions.back(); }
  int sizeOf(Type type) const;
  Expr reference(int variable) const;
  Expr field(const Expr &record, int index, Space space, bool isConst) const;
  /// What an array or buffer holds at first, in the lane of `type` that starts at byte `offset`.
  Lane initialLane(int variable, Type type, std::size_t offset) const;
  /// Calls `visit` with the type and offset of each number in a value of `type`.
  void forEachNumber(Type type, const std::function<void(Type, int)> &visit) const;
};

/// Visits outer statements before the ones nested in them.
void forEachStatement(const Block &block, const std::function<void(const Stmt &)> &visit);

/// Removes the variables, parameters, labels and function bodies that nothing uses.
void prune(Program &program);

} // namespace trefoil::generator
