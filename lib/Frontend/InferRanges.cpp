//===- InferRanges.cpp - The range of an index without `in` ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"
#include "Builder.h"
#include "Ranges.h"
#include "Requirements.h"
#include "Sizes.h"

#include "llvm/ADT/STLExtras.h"

namespace heddle::frontend {
namespace {

using ast::Expr;

/// An index that subscripts a dimension bare.
struct BareUse {
  const Expr *read;
  unsigned dimension;
  /// In a branch of a `where` whose condition uses the index.
  bool isConditional;
};

struct IndexUses {
  SmallVector<BareUse, 2> bare;
  /// Each tensor and dimension with the index inside a larger subscript.
  llvm::SmallDenseSet<std::pair<unsigned, unsigned>> compound;
};

class RangeInference {
public:
  RangeInference(const OpenStatement &statement, ast::Kernel &kernel,
                 Diagnostics &diagnostics)
      : statement(statement), kernel(kernel), diagnostics(diagnostics) {}

  MatchedSubscripts run() {
    SmallVector<const Expr *> roots = {statement.target, statement.value};
    roots.append(statement.discarded);
    forEachAccess(kernel, statement.indices, roots,
                  [&](const Access &access) { record(access); });
    for (unsigned index = statement.firstIndex; index < kernel.indices.size();
         ++index)
      if (!kernel.indices[index].upper)
        infer(index);
    return std::move(matched);
  }

private:
  using IndexSet = llvm::SmallDenseSet<unsigned>;

  void record(const Access &access) {
    const Expr &read = access.read;
    for (unsigned dimension = 0; dimension < read.operands.size();
         ++dimension) {
      const Expr &subscript = *read.operands[dimension];
      std::optional<unsigned> index = bareIndex(subscript);
      if (!index) {
        for (unsigned inner : indicesIn(subscript))
          uses[inner].compound.insert({read.number, dimension});
      } else if (read.bounds != ast::Bounds::Padded) {
        bool isConditional =
            llvm::any_of(access.conditions, [&](const Expr *condition) {
              return indicesIn(*condition).contains(*index);
            });
        uses[*index].bare.push_back({&read, dimension, isConditional});
      }
    }
  }

  /// Uses a work list, because a chain of locals can be longer than any tree
  /// is deep.
  const IndexSet &indicesIn(const Expr &root) {
    auto [entry, isNew] = indexSets.try_emplace(&root);
    if (!isNew)
      return entry->second;
    llvm::SmallDenseSet<const Expr *> seen;
    for (SmallVector<const Expr *> work = {&root}; !work.empty();) {
      const Expr *expr = work.pop_back_val();
      if (!expr || !seen.insert(expr).second)
        continue;
      if (expr->kind == Expr::Kind::Index)
        entry->second.insert(expr->number);
      if (expr->kind == Expr::Kind::Local)
        work.push_back(kernel.locals[expr->number]);
      for (unsigned index : expr->indices)
        work.append({kernel.indices[index].lower, kernel.indices[index].upper});
      llvm::append_range(work, expr->operands);
      work.push_back(expr->padding);
    }
    return entry->second;
  }

  /// The uses that give \p index its range: those that must match it, or else
  /// all that there are.
  SmallVector<BareUse> decidingUses(unsigned index) {
    const IndexUses &all = uses[index];
    SmallVector<BareUse> binding;
    for (const BareUse &use : all.bare) {
      bool isDefinition =
          statement.definesTarget && use.read == statement.target;
      if (isDefinition ||
          (!use.isConditional &&
           !all.compound.contains({use.read->number, use.dimension})))
        binding.push_back(use);
    }
    if (binding.empty())
      binding.append(all.bare);
    return binding;
  }

  void infer(unsigned number) {
    ast::Index &index = kernel.indices[number];
    SmallVector<BareUse> deciding = decidingUses(number);
    if (deciding.empty())
      return refuse(index);
    const BareUse &first = deciding.front();
    index.lower = Builder(kernel, diagnostics)
                      .integer(0, ElementType::I64, index.location);
    index.upper = kernel.tensors[first.read->number].extents[first.dimension];
    for (const BareUse &use : deciding) {
      requireAgreement(index, first, use);
      matched.insert({use.read, use.dimension});
    }
  }

  void refuse(const ast::Index &index) {
    std::vector<std::string> names = kernel.signature.sizes;
    for (const ast::Tensor &tensor : kernel.tensors)
      if (tensor.shape.empty())
        names.push_back(tensor.name);
    // In a scatter, a misspelt name looks like a new index.
    std::string suggestion =
        index.name.size() > 1 ? suggest(index.name, names) : "";
    diagnostics.error(index.location,
                      "the index " + quote(index.name) +
                          " has no range, as it is not a whole subscript of "
                          "any tensor outside 'pad'" +
                          (suggestion.empty()
                               ? "; write '" + index.name + " in lo..hi'"
                               : suggestion));
  }

  void requireAgreement(const ast::Index &index, const BareUse &first,
                        const BareUse &other) {
    const SizeExpr &expected =
        kernel.tensors[first.read->number].shape[first.dimension];
    const SizeExpr &actual =
        kernel.tensors[other.read->number].shape[other.dimension];
    if (expected == actual)
      return;
    std::string message =
        "the index " + quote(index.name) + " runs over " +
        describeDimension(kernel, first.read->number, first.dimension) +
        " and " +
        describeDimension(kernel, other.read->number, other.dimension) +
        ", which must be equal, but they are {} and {}";
    addRequirement(
        kernel, diagnostics,
        {sizes::equal(expected, actual), message, {expected, actual}},
        other.read->location);
  }

  const OpenStatement &statement;
  ast::Kernel &kernel;
  Diagnostics &diagnostics;
  llvm::DenseMap<unsigned, IndexUses> uses;
  llvm::DenseMap<const Expr *, IndexSet> indexSets;
  MatchedSubscripts matched;
};

} // namespace

MatchedSubscripts inferRanges(const OpenStatement &statement,
                              ast::Kernel &kernel, Diagnostics &diagnostics) {
  return RangeInference(statement, kernel, diagnostics).run();
}

} // namespace heddle::frontend
