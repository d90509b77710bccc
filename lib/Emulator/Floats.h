//===- Floats.h - One number of a floating-point type ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_FLOATS_H
#define HEDDLE_LIB_EMULATOR_FLOATS_H

#include "Instruction.h"

namespace heddle::emu {

/// In the order of PTX's `.rn`, `.rz`, `.rm`, `.rp` and `.rna`.
enum class Rounding : uint8_t { NearestEven, Zero, Down, Up, NearestAway };

/// The value of the element in the low bits of \p bits. The 13 bits that a tf32
/// does not use are ignored.
double decodeFloat(ScalarType type, uint64_t bits);

/// The bits of the element that \p value rounds to. A NaN becomes the positive
/// one with every other bit set, except that an f64 keeps its own.
uint64_t encodeFloat(ScalarType type, double value,
                     Rounding rounding = Rounding::NearestEven,
                     bool saturateFinite = false);

/// \p value, or a zero of its sign if it is subnormal in \p type.
double flushSubnormal(ScalarType type, double value);

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_FLOATS_H
