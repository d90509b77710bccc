//===- ProveBounds.cpp - Accesses that need no check at run time ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An affine subscript takes its extremes where each index is at an end of its
// range. If those are inside the tensor for all sizes, the access is proved.
// If they are sure to be reached, their being inside becomes a requirement.
// Anything else is checked at run time, so that no valid call is refused.
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"
#include "Ranges.h"
#include "Requirements.h"
#include "Sizes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace heddle::frontend {
namespace {

using ast::Expr;
using sizes::Affine;
using sizes::constant;
using sizes::constantOf;

/// An index that runs from `first` to `first + span`, inclusive.
struct Axis {
  unsigned index;
  Affine first;
  Affine span;
};

/// The lowest or highest value of a subscript.
struct Extreme {
  SizeExpr value;
  /// Each index's factor and span, whose product must not wrap.
  SmallVector<std::pair<SizeExpr, SizeExpr>, 2> steps;
};

/// The values that the indices around an access take together.
class Domain {
public:
  Domain(ArrayRef<unsigned> indices, const ast::Kernel &kernel) {
    for (unsigned index : indices) {
      std::optional<Affine> lower =
          sizes::affineOf(*kernel.indices[index].lower, kernel);
      std::optional<Affine> upper =
          sizes::affineOf(*kernel.indices[index].upper, kernel);
      if (lower && upper)
        addAxis(index, *lower, *upper);
      else
        exact = false;
    }
  }

  /// Whether the extremes are reached whenever `nonEmpty` holds. If not, they
  /// are only limits.
  bool isExact() const { return exact; }
  const SizeExpr &nonEmpty() const { return hasPoints; }

  std::optional<Extreme> extreme(Affine subscript, bool highest) const {
    Extreme result;
    for (const Axis &axis : llvm::reverse(axes)) {
      auto term = subscript.factors.extract(axis.index);
      if (!term)
        continue;
      const SizeExpr &factor = term.mapped();
      std::optional<int64_t> literal = constantOf(factor);
      if (!axis.span.usesIndices())
        result.steps.emplace_back(factor, axis.span.offset);
      else if (literal != 1 && literal != -1)
        return std::nullopt;
      subscript.addScaled(axis.first, factor);
      subscript.addScaled(
          axis.span, (highest ? sizes::max : sizes::min)(factor, constant(0)));
    }
    if (subscript.usesIndices())
      return std::nullopt;
    result.value = subscript.offset;
    return result;
  }

private:
  void addAxis(unsigned index, const Affine &lower, const Affine &upper) {
    Affine span = upper;
    span.addScaled(lower, constant(-1)).addScaled({constant(1)}, constant(-1));
    if (span.usesIndices())
      exact &= trimOuterAxis(span);
    else if (lower.usesIndices())
      requirePoints(sizes::lessEqual(constant(0), span.offset));
    else
      requirePoints(sizes::less(lower.offset, upper.offset));
    axes.push_back({index, lower, span});
  }

  /// For a triangle such as `j in 0..i`, drops the values of `i` at which the
  /// inner range, of span \p span, is empty.
  bool trimOuterAxis(const Affine &span) {
    const auto &[index, factor] = *span.factors.begin();
    Axis *outer = llvm::find_if(
        axes, [&](const Axis &axis) { return axis.index == index; });
    if (span.factors.size() != 1 || outer == axes.end() ||
        outer->first.usesIndices() || outer->span.usesIndices())
      return false;
    // Each trim triples the formulas.
    if (++trims > maxTrims)
      return false;
    SizeExpr first = outer->first.offset;
    SizeExpr last = sizes::add(first, outer->span.offset);
    if (constantOf(factor) == 1)
      first = sizes::max(first, sizes::sub(constant(0), span.offset));
    else if (constantOf(factor) == -1)
      last = sizes::min(last, span.offset);
    else
      return false;
    *outer = {index, {first}, {sizes::sub(last, first)}};
    requirePoints(sizes::lessEqual(first, last));
    return true;
  }

  void requirePoints(const SizeExpr &condition) {
    hasPoints = sizes::both(hasPoints, condition);
  }

  static constexpr unsigned maxTrims = 4;

  SmallVector<Axis, 4> axes;
  SizeExpr hasPoints = constant(1);
  bool exact = true;
  unsigned trims = 0;
};

/// The condition that no step of \p extreme is longer than \p extent. Without
/// it, a product that wraps could land back inside the tensor.
SizeExpr stepsFit(const Extreme &extreme, const SizeExpr &extent) {
  SizeExpr fits = constant(1);
  for (const auto &[factor, span] : extreme.steps) {
    SizeExpr stride = sizes::max(factor, sizes::sub(constant(0), factor));
    SizeExpr most =
        constantOf(stride) == 1 ? extent : sizes::floorDiv(extent, stride);
    SizeExpr inRange = sizes::both(sizes::lessEqual(constant(0), span),
                                   sizes::lessEqual(span, most));
    fits = sizes::both(fits, sizes::select(factor, inRange, constant(1)));
  }
  return fits;
}

/// Whether the literals in \p extreme are too small to have wrapped.
bool hasShortSteps(const Extreme &extreme) {
  return llvm::all_of(extreme.steps, [](const auto &step) {
    std::optional<int64_t> factor = constantOf(step.first);
    return factor && llvm::isInt<16>(*factor) &&
           llvm::isInt<40>(constantOf(step.second).value_or(0));
  });
}

/// Whether one subscript of \p access is inside its dimension.
bool proveSubscript(const Access &access, unsigned dimension,
                    ast::Kernel &kernel, Diagnostics &diagnostics) {
  const Expr &read = access.read;
  std::optional<Affine> subscript =
      sizes::affineOf(*read.operands[dimension], kernel);
  if (!subscript)
    return false;
  Domain domain(access.indices, kernel);
  std::optional<Extreme> low = domain.extreme(*subscript, /*highest=*/false);
  std::optional<Extreme> high = domain.extreme(*subscript, /*highest=*/true);
  if (!low || !high)
    return false;

  const SizeExpr &extent = kernel.tensors[read.number].shape[dimension];
  SizeExpr inside = sizes::both(sizes::lessEqual(constant(0), low->value),
                                sizes::less(high->value, extent));
  if (constantOf(inside) == 1 && hasShortSteps(*low) && hasShortSteps(*high))
    return true;
  if (access.isGuarded || !domain.isExact())
    return false;

  SizeExpr noWrap =
      sizes::both(sizes::lessEqual(low->value, high->value),
                  sizes::both(stepsFit(*low, extent), stepsFit(*high, extent)));
  std::string message =
      "the subscript " + quote(toString(*read.operands[dimension], kernel)) +
      " runs from {} to {}, but " +
      describeDimension(kernel, read.number, dimension) + " has {} elements";
  addRequirement(kernel, diagnostics,
                 {sizes::select(domain.nonEmpty(), sizes::both(inside, noWrap),
                                constant(1)),
                  message,
                  {low->value, high->value, extent}},
                 read.location);
  return true;
}

} // namespace

llvm::DenseSet<const Expr *> proveBounds(const OpenStatement &statement,
                                         const MatchedSubscripts &matched,
                                         ast::Kernel &kernel,
                                         Diagnostics &diagnostics) {
  // A `def` can put one read in several places, and all must be safe.
  llvm::DenseSet<const Expr *> proved, unproved;
  forEachAccess(kernel, statement.indices, {statement.target, statement.value},
                [&](const Access &access) {
                  const Expr *read = &access.read;
                  if (read->bounds == ast::Bounds::Padded)
                    return;
                  proved.insert(read);
                  for (unsigned dimension = 0;
                       dimension < read->operands.size(); ++dimension)
                    if (!matched.contains({read, dimension}) &&
                        !proveSubscript(access, dimension, kernel, diagnostics))
                      unproved.insert(read);
                });
  for (const Expr *read : unproved)
    proved.erase(read);
  return proved;
}

} // namespace heddle::frontend
