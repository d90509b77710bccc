//===- Location.h - A place in a source file ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_FRONTEND_LOCATION_H
#define HEDDLE_FRONTEND_LOCATION_H

namespace heddle::ast {

/// A place in Program::fileName. Both count from 1; columns count bytes.
struct Location {
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const Location &) const = default;
};

} // namespace heddle::ast

#endif // HEDDLE_FRONTEND_LOCATION_H
