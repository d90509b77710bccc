//===- CheckReport.cpp - A check's outcome in words -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Reference/Check.h"
#include "heddle/Tensors/Text.h"

#include "llvm/Support/Format.h"

#include <cmath>

using namespace heddle;

/// Enough digits to tell the two values apart.
static int digitsToShow(double actual, double expected) {
  double gap = std::abs(actual - expected) / std::abs(expected);
  return gap > 0 && gap < 1e-7 ? 17 : 9;
}

std::string Comparison::toString() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  auto show = [&](double value) {
    return llvm::format("%.*g", digitsToShow(actual, expected),
                        std::isnan(value) ? NAN : value);
  };
  os << tensor << (position.empty() ? "" : formatSubscripts(position));
  if (unwritten)
    os << " was not written";
  else
    os << " is " << show(actual);
  os << ", expected " << show(expected);
  if (!unwritten && bound > 0)
    os << " within " << llvm::format("%.3g", bound);
  return text;
}

std::string CheckReport::summary() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << (passed() ? "check passed: " : "check failed: ");
  if (!passed()) {
    os << mismatched << " wrong";
    if (unwritten > 0)
      os << " (" << unwritten << " not written)";
    os << "; ";
  }
  if (sampled())
    os << "compared a sample of " << compared << " of " << elements
       << " elements that includes " << (hasPartialTiles ? "rows of " : "")
       << "every edge and corner tile, and scanned all for unwritten ones";
  else
    os << "compared all " << elements
       << (elements == 1 ? " element" : " elements");
  if (unbounded > 0)
    os << "; " << unbounded << " too ill-conditioned to bound";
  if (!mismatches.empty())
    os << "; " << mismatches.front().toString();
  else if (worst)
    os << "; the worst error is " << llvm::format("%.2g", worstRatio)
       << " of its bound";
  return text;
}
