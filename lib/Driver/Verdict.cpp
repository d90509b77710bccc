//===- Verdict.cpp - Whether a run was right ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Verdict.h"

#include "heddle/Driver/Output.h"

#include <algorithm>

using namespace heddle;

std::string Verdict::toString() const {
  std::string text = report.summary();
  if (report.passed() && !faults.empty())
    text = "check failed, though the values match the reference";
  else if (passed() && runs > 1)
    text += concat("; ", runs, " runs agree");
  for (const Comparison &mismatch : report.mismatches)
    text += "\n  " + mismatch.toString();
  for (const std::string &fault : faults)
    text += "\n  " + fault;
  return text;
}

llvm::json::Object Verdict::toJson() const {
  llvm::json::Array findings;
  for (const Comparison &mismatch : report.mismatches)
    findings.push_back(mismatch.toString());
  for (const std::string &fault : faults)
    findings.push_back(fault);
  return llvm::json::Object{{"passed", passed()},
                            {"elements", report.elements},
                            {"compared", report.compared},
                            {"mismatched", report.mismatched},
                            {"unwritten", report.unwritten},
                            {"worst_ratio", jsonNumber(report.worstRatio)},
                            {"runs", runs},
                            {"findings", std::move(findings)}};
}

/// The first element, counted from the buffer's start, whose bits differ.
static std::optional<int64_t> findDifference(const PlacedTensor &a,
                                             const PlacedTensor &b) {
  if (std::equal(a.buffer(), a.buffer() + a.bufferBytes(), b.buffer()))
    return std::nullopt;
  const char *first =
      std::mismatch(a.buffer(), a.buffer() + a.bufferBytes(), b.buffer()).first;
  return (first - a.buffer()) / byteSizeOf(a.view().type);
}

Result<Verdict> heddle::judge(const ast::Kernel &kernel,
                              const Arguments &arguments,
                              const Outputs &outputs,
                              const CheckOptions &options) {
  Verdict verdict;
  Call before = arguments.call();
  std::vector<TensorView> after = before.arguments;
  for (const auto &[number, tensor] : outputs) {
    after[number] = tensor.view();
    if (!tensor.hasGaps())
      continue;
    Result<PlacedTensor> expected = arguments.tensors[number].clone();
    if (!expected)
      return expected.error();
    copyElements(tensor.view(), expected->view());
    if (std::optional<int64_t> offset = findDifference(tensor, *expected))
      verdict.faults.push_back(
          concat("element ", *offset, " of the buffer of '",
                 kernel.tensors[number].name,
                 "' was written, but is outside the tensor"));
  }
  Result<CheckReport> report = checkResults(kernel, before, after, options);
  if (!report)
    return report.error();
  verdict.report = std::move(*report);
  return verdict;
}

/// Whether the language promises the same bits in each run.
static bool isReproducible(const ast::Kernel &kernel, size_t tensor) {
  return llvm::none_of(kernel.statements, [&](const ast::Statement &statement) {
    return statement.tensor == tensor && !statement.distinct &&
           isFloat(statement.value->type) &&
           statement.kind != ast::Statement::Kind::Assign;
  });
}

Status heddle::judgeRepeats(const ast::Kernel &kernel, Runner &runner,
                            const Outputs &first, unsigned runs,
                            Verdict &verdict) {
  while (verdict.runs < runs && verdict.faults.empty()) {
    Result<Outputs> outputs = runner.run();
    if (!outputs)
      return outputs.error();
    ++verdict.runs;
    for (const auto &[number, tensor] : *outputs)
      if (isReproducible(kernel, number))
        if (std::optional<int64_t> offset =
                findDifference(tensor, first.at(number)))
          verdict.faults.push_back(concat(
              "run ", verdict.runs, " differs from run 1 at element ", *offset,
              " of the buffer of '", kernel.tensors[number].name, "'"));
  }
  return {};
}
