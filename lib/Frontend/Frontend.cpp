//===- Frontend.cpp - From text to checked kernels ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Frontend/Frontend.h"
#include "Checks.h"
#include "Requirements.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"

namespace heddle {

using namespace frontend;

static std::vector<std::string> kernelNames(const ast::Program &program) {
  std::vector<std::string> names;
  for (const ast::Kernel &kernel : program.kernels)
    names.push_back(kernel.name);
  return names;
}

static void checkFile(const syntax::File &file, ast::Program &program,
                      Diagnostics &diagnostics) {
  Functions functions(file.defs, diagnostics);
  bool defsAreValid = diagnostics.errorCount() == 0;
  llvm::StringMap<size_t> numbers;
  llvm::StringSet<> broken;
  for (const syntax::Kernel &kernel : file.kernels) {
    if (auto [first, isNew] =
            numbers.try_emplace(kernel.name.text, program.kernels.size());
        !isNew) {
      diagnostics.error(kernel.name.location, "the kernel " +
                                                  quote(kernel.name.text) +
                                                  " is defined twice");
      diagnostics.note(program.kernels[first->second].location,
                       "the first is here");
      continue;
    }
    size_t errors = diagnostics.errorCount();
    program.kernels.push_back(checkKernel(kernel, functions, diagnostics));
    if (defsAreValid && diagnostics.errorCount() == errors)
      findAliases(program.kernels.back());
    else
      broken.insert(kernel.name.text);
  }

  for (const syntax::Schedule &schedule : file.schedules) {
    StringRef name = schedule.kernel.text;
    if (!numbers.contains(name))
      diagnostics.error(
          schedule.kernel.location,
          "this schedule is for an unknown kernel " + quote(name) +
              suggestOrList(name, kernelNames(program), "kernels"));
    else if (!broken.contains(name))
      addSchedule(program.kernels[numbers[name]], schedule.directives,
                  diagnostics);
  }
}

/// Removes the schedules that are for the same kernel as the last.
static void preferLastSchedule(syntax::File &file) {
  if (file.schedules.empty())
    return;
  syntax::Schedule last = file.schedules.back();
  llvm::erase_if(file.schedules, [&](const syntax::Schedule &schedule) {
    return schedule.kernel.text == last.kernel.text;
  });
  file.schedules.push_back(std::move(last));
}

static Result<ast::Program> parse(std::string_view fileName,
                                  std::string_view text, bool prefersLast) {
  StringRef source = text;
  if (llvm::hasUTF16ByteOrderMark({source.data(), source.size()})) {
    Diagnostics diagnostics(fileName, "");
    diagnostics.error({1, 1}, "this file is UTF-16; save it as UTF-8");
    return Error{diagnostics.render()};
  }
  source.consume_front("\xEF\xBB\xBF");

  ast::Program program{std::string(fileName), source.str()};
  Diagnostics diagnostics(fileName, source);
  syntax::File file = syntax::parseFile(source, diagnostics);
  if (prefersLast)
    preferLastSchedule(file);
  if (diagnostics.errorCount() == 0)
    checkFile(file, program, diagnostics);
  if (diagnostics.errorCount() != 0)
    return Error{diagnostics.render()};
  return program;
}

Result<ast::Program> parseProgram(std::string_view fileName,
                                  std::string_view text) {
  return parse(fileName, text, /*prefersLast=*/false);
}

Result<ast::Program> parseWithSchedule(std::string_view fileName,
                                       std::string_view text,
                                       std::string_view schedule) {
  return parse(fileName, concat(text, "\n", schedule), /*prefersLast=*/true);
}

Result<const ast::Kernel *> findKernel(const ast::Program &program,
                                       std::string_view name) {
  if (program.kernels.empty())
    return Error{program.fileName + " has no kernel"};
  for (const ast::Kernel &kernel : program.kernels)
    if (kernel.name == name || (name.empty() && program.kernels.size() == 1))
      return &kernel;
  std::string choices = listOf(kernelNames(program), "or");
  if (name.empty())
    return Error{program.fileName + " has several kernels; choose " + choices};
  return Error{program.fileName + " has no kernel " + quote(name) +
               "; choose " + choices};
}

std::string renderError(const ast::Program &program, ast::Location location,
                        std::string_view message) {
  Diagnostics diagnostics(program.fileName, program.text);
  diagnostics.error(location, message);
  return diagnostics.render();
}

Status checkRequirements(const ast::Program &program, const ast::Kernel &kernel,
                         std::span<const int64_t> sizes) {
  for (auto [requirement, location] : llvm::zip_equal(
           kernel.signature.requirements, kernel.requirementLocations))
    if (requirement.condition.evaluate({sizes}) == 0)
      return Error{renderError(program, location,
                               explain(requirement, kernel.signature, sizes))};
  return {};
}

} // namespace heddle
