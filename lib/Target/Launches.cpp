//===- Launches.cpp - The host's code as data -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Warp/Warp.h"
#include "heddle/Target/Target.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace heddle;
using Kind = SizeExpr::Kind;

/// A temporary's type matters only for its size.
static ElementType storageTypeOf(Type type) {
  switch (tile::bytesOf(type)) {
  case 8:
    return ElementType::I64;
  case 4:
    return ElementType::I32;
  case 2:
    return ElementType::F16;
  default:
    return ElementType::U8;
  }
}

static std::optional<Kind> kindOf(Operation *op) {
  // The passes divide without sign only what is not negative.
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddIOp) { return Kind::Add; })
      .Case([](arith::SubIOp) { return Kind::Sub; })
      .Case([](arith::MulIOp) { return Kind::Mul; })
      .Case<ein::FloorDivOp, arith::DivUIOp>(
          [](auto) { return Kind::FloorDiv; })
      .Case<ein::ModOp, arith::RemUIOp>([](auto) { return Kind::Mod; })
      .Case([](arith::MinSIOp) { return Kind::Min; })
      .Case([](arith::MaxSIOp) { return Kind::Max; })
      .Case([](arith::AndIOp) { return Kind::BitAnd; })
      .Case([](arith::OrIOp) { return Kind::BitOr; })
      .Case([](arith::XOrIOp) { return Kind::BitXor; })
      .Case([](arith::ShLIOp) { return Kind::ShiftLeft; })
      .Case([](arith::ShRSIOp) { return Kind::ShiftRight; })
      .Case([](arith::SelectOp) { return Kind::Select; })
      .Default(std::nullopt);
}

static SizeExpr compare(arith::CmpIPredicate predicate, SizeExpr a,
                        SizeExpr b) {
  using enum arith::CmpIPredicate;
  if (predicate == eq || predicate == ne) {
    SizeExpr equal = SizeExpr::apply(Kind::Equal, {a, b});
    return predicate == eq
               ? equal
               : SizeExpr::apply(Kind::BitXor, {equal, SizeExpr::constant(1)});
  }
  // Flipping the sign bit turns the unsigned order into the signed one.
  if (llvm::is_contained({ult, ule, ugt, uge}, predicate))
    for (SizeExpr *side : {&a, &b})
      *side =
          SizeExpr::apply(Kind::BitXor, {*side, SizeExpr::constant(INT64_MIN)});
  if (llvm::is_contained({sgt, sge, ugt, uge}, predicate))
    std::swap(a, b);
  return SizeExpr::apply(llvm::is_contained({slt, sgt, ult, ugt}, predicate)
                             ? Kind::Less
                             : Kind::LessEqual,
                         {a, b});
}

namespace {
class Planner {
public:
  explicit Planner(const Signature &signature) : signature(signature) {}

  Workspace planWorkspace(ein::TensorOp tensor) {
    Workspace workspace{tensor.getName().str(),
                        storageTypeOf(tensor.getType().getElementType())};
    for (Value extent : tensor.getExtents())
      workspace.shape.push_back(express(extent));
    return workspace;
  }

  Launch planLaunch(warp::DispatchOp dispatch) {
    Launch launch{dispatch.getEntry().str(), express(dispatch.getBlocks())};
    launch.threads = dispatch.getThreads();
    launch.clusterSize = dispatch.getCluster();
    launch.sharedBytes = dispatch.getSharedBytes();
    for (Value argument : dispatch.getArguments())
      launch.arguments.push_back(planArgument(argument, launch.tensorMaps));
    return launch;
  }

  bool hasFailed = false;

private:
  LaunchArgument planArgument(Value value, std::vector<TensorMap> &maps) {
    using enum LaunchArgument::Kind;
    Operation *op = value.getDefiningOp();
    if (isa<ein::ScalarOp>(op))
      return {Scalar, warp::bufferNumberOf(value)};
    if (auto address = dyn_cast<warp::AddressOp>(op))
      return {Address, warp::bufferNumberOf(address.getTensor())};
    if (isa<warp::FaultFlagOp>(op))
      return {FaultFlag};
    if (auto size = dyn_cast<arith::TruncIOp>(op))
      return {Int32, 0, express(size.getIn())};
    auto map = dyn_cast<warp::TensorMapOp>(op);
    if (!map)
      return {Int64, 0, express(value)};
    maps.push_back({warp::bufferNumberOf(map.getTensor()),
                    {map.getDimensions().begin(), map.getDimensions().end()},
                    {map.getBox().begin(), map.getBox().end()},
                    unsigned(map.getSwizzle())});
    return {TensorMap, unsigned(maps.size() - 1)};
  }

  SizeExpr express(Value value) {
    if (std::optional<int64_t> constant = getConstantIntValue(value))
      return SizeExpr::constant(value.getType().isInteger(1) ? *constant & 1
                                                             : *constant);
    Operation *op = value.getDefiningOp();
    if (auto size = dyn_cast<ein::SizeOp>(op);
        size && llvm::is_contained(signature.sizes, size.getName()))
      return SizeExpr::size(llvm::find(signature.sizes, size.getName()) -
                            signature.sizes.begin());
    if (auto stride = dyn_cast<ein::StrideOp>(op))
      return {Kind::Stride, warp::bufferNumberOf(stride.getTensor()),
              int64_t(stride.getDimension())};
    if (isa<ein::ProcessorsOp>(op))
      return {Kind::Processors};

    std::vector<SizeExpr> operands;
    for (Value operand : op->getOperands())
      operands.push_back(express(operand));
    if (auto comparison = dyn_cast<arith::CmpIOp>(op))
      return compare(comparison.getPredicate(), operands[0], operands[1]);
    if (isa<arith::ExtUIOp, arith::ExtSIOp>(op) &&
        op->getOperand(0).getType().isInteger(1))
      return isa<arith::ExtUIOp>(op)
                 ? operands[0]
                 : SizeExpr::apply(Kind::Sub,
                                   {SizeExpr::constant(0), operands[0]});
    if (std::optional<Kind> kind = kindOf(op))
      return SizeExpr::apply(*kind, std::move(operands));
    op->emitOpError("cannot be computed from sizes on the host");
    hasFailed = true;
    return {};
  }

  const Signature &signature;
};
} // namespace

LogicalResult heddle::planLaunches(ein::KernelOp kernel,
                                   const Signature &signature,
                                   Variant &variant) {
  Planner planner(signature);
  size_t parameters = 0;
  for (Operation &op : *kernel.getBody()) {
    auto tensor = dyn_cast<ein::TensorOp>(op);
    if (tensor && tensor.getTemporary())
      variant.workspaces.push_back(planner.planWorkspace(tensor));
    else if (auto dispatch = dyn_cast<warp::DispatchOp>(op))
      variant.launches.push_back(planner.planLaunch(dispatch));
    else
      parameters += isa<ein::TensorOp, ein::ScalarOp>(op);
  }
  if (parameters != signature.parameters.size())
    return kernel.emitOpError("does not declare the parameters of its source");
  return failure(planner.hasFailed);
}
