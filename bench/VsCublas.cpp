//===- VsCublas.cpp - Times matrix products beside cuBLAS -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cublas.h"
#include "heddle/Driver/Output.h"
#include "heddle/Driver/Timing.h"
#include "heddle/Driver/Verdict.h"
#include "heddle/Runtime/Cuda.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ThreadPool.h"

#include <chrono>

using namespace heddle;
namespace cl = llvm::cl;

static constexpr llvm::StringLiteral programName = "heddle-vs-cublas";
/// A small sample shows whether cuBLAS was asked for the same product.
static constexpr CheckOptions rivalCheck = {.exhaustiveWork = 1e7};

static cl::OptionCategory category("Options");
static cl::list<std::string> jobNames(cl::Positional, cl::OneOrMore,
                                      cl::desc("FILE[:KERNEL]..."),
                                      cl::cat(category));
static cl::list<std::string> shapeNames(
    "shape", cl::value_desc("MxNxK"), cl::CommaSeparated,
    cl::desc("A shape to run every job at (default: 4096x4096x4096)"),
    cl::cat(category));
static cl::opt<bool> exactSizes("exact", cl::desc("Compile the sizes in"),
                                cl::cat(category));
static cl::opt<std::string>
    architectureName("arch", cl::value_desc("ARCH"),
                     cl::desc("The architecture (default: the GPU's)"),
                     cl::cat(category));
static cl::opt<unsigned>
    rounds("rounds", cl::value_desc("N"),
           cl::desc("Time N rounds (default: 3 to 100, by the kernel's speed)"),
           cl::cat(category));
static cl::opt<std::string> cublasPath("cublas", cl::value_desc("PATH"),
                                       cl::desc("The cuBLAS library"),
                                       cl::cat(category));
static cl::opt<std::string>
    jsonPath("json", cl::value_desc("OUT"),
             cl::desc("Write the results to this file, after each job"),
             cl::cat(category));
static cl::extrahelp example("\nEXAMPLE:\n  heddle-vs-cublas gemm.hed:matmul "
                             "gemm.hed:sgemm --shape 4096x4096x4096\n");

namespace {
struct Compiled {
  KernelFile file;
  Gemm gemm;
  Plan plan;
  double seconds;
};

/// One kernel at one shape.
struct Job {
  std::string name;
  GemmShape shape;
  Result<Compiled> compiled = Error();
  std::string remarks;
};

struct Measurement {
  Verdict verdict;
  /// Whether cuBLAS's result passes the kernel's check too, as it should unless
  /// the kernel does more than multiply.
  bool rivalAgrees = false;
  /// Heddle's, then cuBLAS's. Empty if the check failed.
  std::vector<Timing> timings;
};
} // namespace

static Result<KernelFile> loadJob(llvm::StringRef name) {
  auto [path, kernel] = llvm::sys::fs::exists(name)
                            ? std::pair(name, llvm::StringRef())
                            : name.rsplit(':');
  return KernelFile::load(path.str(), kernel.str(), "FILE:KERNEL");
}

/// What can be assumed of dense tensors, before there are any.
static Result<Assumptions> assumeDense(const Signature &signature,
                                       const NamedSizes &named) {
  Result<std::vector<int64_t>> sizes = bindSizes(signature, named, {});
  if (!sizes)
    return sizes.error();
  Call call = {*sizes};
  for (const Parameter &parameter : signature.parameters) {
    auto layout =
        layOutView(parameter.type, shapeOf(parameter, *sizes), Placement());
    if (!layout)
      return layout.error();
    call.arguments.push_back(layout->first);
  }
  return assumeCall(signature, call, exactSizes ? named : NamedSizes());
}

static Result<Compiled> compile(Job &job, const std::string &architecture) {
  Result<KernelFile> file = loadJob(job.name);
  if (!file)
    return file.error();
  Result<Gemm> gemm = Gemm::find(file->kernel());
  if (!gemm)
    return gemm.error();
  Result<Assumptions> assumptions =
      assumeDense(file->signature(), gemm->sizesFor(job.shape));
  if (!assumptions)
    return assumptions.error();

  llvm::raw_string_ostream remarks(job.remarks);
  auto start = std::chrono::steady_clock::now();
  Result<Plan> plan =
      compileToPlan(file->request(architecture, *assumptions, &remarks));
  std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  if (!plan)
    return plan.error();
  return Compiled{std::move(*file), std::move(*gemm), std::move(*plan),
                  elapsed.count()};
}

static Result<Verdict> judgeWork(const Compiled &compiled,
                                 const Arguments &arguments,
                                 DeviceRunner &runner, const Contender &work,
                                 const CheckOptions &options) {
  Result<Outputs> outputs = runner.runInstead(work);
  if (!outputs)
    return outputs.error();
  return judge(compiled.file.kernel(), arguments, *outputs, options);
}

static Result<Measurement> measure(const Job &job, Device &gpu,
                                   const Cublas &cublas) {
  if (!job.compiled)
    return job.compiled.error();
  const Compiled &compiled = *job.compiled;
  Result<Arguments> arguments =
      makeArguments(compiled.file, {.sizes = compiled.gemm.sizesFor(job.shape),
                                    .random = true});
  if (!arguments)
    return arguments.error();
  Result<std::unique_ptr<DeviceRunner>> created =
      DeviceRunner::create(gpu, compiled.plan, *arguments);
  if (!created)
    return created.error();
  DeviceRunner &runner = **created;
  Contender ours = [&] { return runner.enqueue(); };
  Contender rival = [&] {
    return cublas.enqueue(compiled.gemm, job.shape, runner.call());
  };

  Result<Verdict> verdict = judgeWork(compiled, *arguments, runner, ours, {});
  if (!verdict)
    return verdict.error();
  if (!verdict->passed())
    return Measurement{*verdict};

  if (Status status = cublas.setStream(runner.stream()); !status)
    return status.error();
  // The runner's stream is about to end.
  llvm::scope_exit leaveStream([&] { (void)cublas.setStream(nullptr); });
  Result<Verdict> rivalVerdict =
      judgeWork(compiled, *arguments, runner, rival, rivalCheck);
  if (!rivalVerdict)
    return rivalVerdict.error();
  Result<std::vector<Timing>> timings =
      timeInTurns(gpu, runner.stream(), {ours, rival}, rounds);
  if (!timings)
    return timings.error();
  return Measurement{*verdict, rivalVerdict->passed(), *timings};
}

static constexpr const char *rowFormat =
    "{0,-16} {1,10} {2,8} {3,10} {4,8} {5,6} {6,9}  {7,-6} {8}\n";

static llvm::json::Object report(const Job &job,
                                 const Result<Measurement> &result) {
  llvm::json::Object json{{"job", jsonText(job.name)},
                          {"shape", job.shape.toString()}};
  std::array<std::string, 6> cells;
  cells.fill("-");
  auto show = [&](size_t column, const char *format, double value) {
    cells[column] = llvm::formatv(format, value);
  };
  if (job.compiled) {
    json["compile_seconds"] = job.compiled->seconds;
    show(5, "{0:F3}", job.compiled->seconds);
  }
  bool timed = result && !result->timings.empty();
  if (timed) {
    for (auto [side, timing] : llvm::enumerate(result->timings)) {
      double teraflops = job.shape.operations() / timing.median * 1e-12;
      llvm::json::Object entry = jsonTiming(timing);
      entry["tflop_per_s"] = jsonNumber(teraflops);
      json[side == 0 ? "heddle" : "cublas"] = std::move(entry);
      show(2 * side, "{0:F1}", timing.median * 1e6);
      show(2 * side + 1, "{0:F1}", teraflops);
    }
    double ratio = result->timings[1].median / result->timings[0].median;
    json["ratio"] = jsonNumber(ratio);
    json["cublas_agrees"] = result->rivalAgrees;
    show(4, "{0:F3}", ratio);
  }
  if (result)
    json["check"] = result->verdict.toJson();
  else
    json["error"] = jsonText(result.error().message);

  llvm::outs() << llvm::formatv(rowFormat, job.shape.toString(), cells[0],
                                cells[1], cells[2], cells[3], cells[4],
                                cells[5],
                                timed    ? "passed"
                                : result ? "FAILED"
                                         : "ERROR",
                                job.name);
  llvm::outs().flush();
  llvm::errs() << job.remarks;
  if (!result)
    printError(programName, result.error());
  else if (!timed)
    llvm::errs() << result->verdict.toString() << "\n";
  else if (!result->rivalAgrees)
    llvm::errs() << "note: cuBLAS's result does not pass this kernel's check\n";
  return json;
}

static Result<std::vector<Job>> listJobs() {
  if (rounds > maxTimedRounds)
    return makeError("--rounds can be at most ", maxTimedRounds);
  if (shapeNames.empty())
    shapeNames.push_back("4096x4096x4096");
  std::vector<Job> jobs;
  for (const std::string &text : shapeNames) {
    Result<GemmShape> shape = GemmShape::parse(text);
    if (!shape)
      return shape.error();
    for (const std::string &name : jobNames)
      jobs.push_back({name, *shape});
  }
  return jobs;
}

static Status compileAll(std::vector<Job> &jobs, const DeviceInfo &gpu) {
  Result<std::string> architecture = architectureName.getValue();
  if (architecture->empty())
    architecture = architectureForDevice(gpu.major, gpu.minor);
  if (!architecture)
    return architecture.error();
  // One thread a core, so that the times are close to those of a lone compile.
  llvm::DefaultThreadPool pool(llvm::heavyweight_hardware_concurrency());
  for (Job &job : jobs)
    pool.async([&] { job.compiled = compile(job, *architecture); });
  pool.wait();
  return {};
}

static Status runAll(std::vector<Job> &jobs) {
  Result<std::unique_ptr<Device>> gpu = openCudaDevice();
  if (!gpu)
    return gpu.error();
  const DeviceInfo &info = (*gpu)->info();
  Result<Cublas> cublas = Cublas::open(cublasPath);
  if (!cublas)
    return cublas.error();
  if (Status status = compileAll(jobs, info); !status)
    return status;

  llvm::outs() << formatDevice(info) << ", cuBLAS " << cublas->version() << "\n"
               << llvm::formatv(rowFormat, "shape", "us", "TFLOP/s",
                                "cuBLAS us", "TFLOP/s", "ratio", "compile s",
                                "check", "job");
  llvm::outs().flush();
  llvm::json::Array rows;
  size_t failures = 0;
  for (const Job &job : jobs) {
    Result<Measurement> result = measure(job, **gpu, *cublas);
    failures += !result || !result->verdict.passed();
    rows.push_back(report(job, result));
    if (jsonPath.empty())
      continue;
    llvm::json::Object json{{"gpu", jsonDevice(info)},
                            {"cublas", cublas->version()},
                            {"exact", exactSizes.getValue()},
                            {"jobs", llvm::json::Array(rows)}};
    if (Status status = writeFile(jsonPath, formatJson(std::move(json)));
        !status)
      return status;
  }
  return failures == 0
             ? Status()
             : makeError(failures, " of ", jobs.size(), " jobs failed");
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Checks matrix products, and times them beside cuBLAS\n",
          &llvm::errs()))
    return 2;
  Result<std::vector<Job>> jobs = listJobs();
  Status status = jobs ? runAll(*jobs) : jobs.error();
  if (status)
    return 0;
  printError(programName, status.error());
  return jobs ? 1 : 2;
}
