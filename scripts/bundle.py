"""Packs the programs and libraries in build/ into a relocatable archive in dist/."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PROGRAMS = ("heddle", "heddle-opt")
# These link the mock driver, which a bundle leaves out.
MOCK_DRIVER_TESTS = ("CudaDeviceTests", "KernelTests")
GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-x86-64)\.so\.\d+")
LIMIT_MB = 40
LIMIT_WITH_TESTS_MB = 60


def cmake_value(name: str) -> str:
    cache = (BUILD / "CMakeCache.txt").read_text()
    match = re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)
    if not match:
        sys.exit(f"bundle: {name} is not in build/CMakeCache.txt")
    return match[1]


def copy(source: Path, directory: Path) -> Path:
    """Copies a file or a tree into `directory`, and returns the copy."""
    if not source.exists():
        sys.exit(f"bundle: {source} is missing")
    directory.mkdir(parents=True, exist_ok=True)
    target = directory / source.name
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)
    return target


def copy_program(source: Path, directory: Path) -> Path:
    program = copy(source, directory)
    subprocess.run(["strip", program], check=True)
    return program


def require_only_glibc(program: Path) -> None:
    dynamic = subprocess.check_output(["readelf", "--dynamic", program], text=True)
    for tag, value in re.findall(r"\((NEEDED|RPATH|RUNPATH)\).*\[(.*)\]", dynamic):
        if tag != "NEEDED" or not GLIBC.fullmatch(value):
            sys.exit(f"bundle: {program.name} is not self-contained: {tag} {value}")


def add_licenses(stage: Path, *packages: str) -> None:
    """Copies the copyright files of the Debian packages that we link."""
    directory = stage / "licenses"
    directory.mkdir(exist_ok=True)
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", directory / f"{package}.txt")


def add_libraries(stage: Path) -> None:
    for component in ("library", "runtime", "development"):
        options = ["--prefix", str(stage), "--component", component, "--strip"]
        subprocess.check_output(["cmake", "--install", BUILD, *options])
    for library in (stage / "lib").glob("*.so"):
        require_only_glibc(library)


def add_python(stage: Path) -> None:
    package = copy(ROOT / "python/heddle", stage / "python")
    copy_program(BUILD / "python/heddle/_native.abi3.so", package)
    (package / "libheddle.so.0").symlink_to("../../lib/libheddle.so.0")


def add_product(stage: Path) -> None:
    add_libraries(stage)
    add_python(stage)
    for name in PROGRAMS:
        require_only_glibc(copy_program(BUILD / "bin" / name, stage / "bin"))
    for name in ("examples", "docs", "README.md", "LICENSE", "NOTICE"):
        copy(ROOT / name, stage)
    add_licenses(stage, "llvm-22-dev", "libstdc++6", "zlib1g-dev", "libzstd-dev")
    copy(Path("/usr/share/common-licenses/Apache-2.0"), stage / "licenses")


def add_llvm_tools(stage: Path) -> None:
    tools = Path(cmake_value("HEDDLE_FILECHECK")).resolve().parent
    copy(tools.parent / "utils/lit/lit", stage / "llvm")
    for name in ("FileCheck", "not", "split-file", "count"):
        tool = copy(tools / name, stage / "llvm/bin")
        # Debian links these libraries into every tool, though none of the four
        # calls them. `ldd -r` confirms that by resolving every symbol.
        for library in ("libz3.so.4", "libz.so.1", "libzstd.so.1"):
            subprocess.run(["patchelf", "--remove-needed", library, tool], check=True)
        report = subprocess.check_output(
            ["ldd", "-r", tool], stderr=subprocess.STDOUT, text=True
        )
        if re.search("undefined symbol|not found|libLLVM|libz3", report):
            sys.exit(f"bundle: {name} would not run without LLVM:\n{report}")


def add_tests(stage: Path) -> None:
    copy(ROOT / "test", stage)
    copy(ROOT / "bench", stage)
    copy(ROOT / "scripts/run_tests.py", stage / "scripts")
    copy(ROOT / "scripts/bundle/run-tests.sh", stage)
    add_llvm_tools(stage)
    add_licenses(stage, "libgtest-dev")
    (stage / "unittests").mkdir()
    for program in (BUILD / "unittests").iterdir():
        if os.access(program, os.X_OK) and program.name not in MOCK_DRIVER_TESTS:
            require_only_glibc(copy_program(program, stage / "unittests"))
    for name in ("heddle-gpu-cases", "heddle-launch-cost", "heddle-probe"):
        copy_program(BUILD / "bin" / name, stage / "bin")
    comparison = BUILD / "bin/heddle-vs-cublas"
    if comparison.exists():
        copy_program(comparison, stage / "bin")


def pack(stage: Path, limit_mb: int) -> Path:
    archive = stage.parent / f"{stage.name}.tar.xz"
    # One thread and a large dictionary let each copy of LLVM refer to the last.
    xz = "xz -T1 --lzma2=preset=3,dict=192MiB"
    options = ["--sort=name", "--owner=0", "--group=0", "-I", xz]
    subprocess.run(
        ["tar", *options, "-cf", archive, "-C", stage.parent, stage.name], check=True
    )
    size_mb = archive.stat().st_size / 1e6
    if size_mb >= limit_mb:
        sys.exit(f"bundle: {size_mb:.1f} MB is over the limit of {limit_mb} MB")
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bundle", description=__doc__)
    parser.add_argument(
        "--with-tests", action="store_true", help="add the test suite and its tools"
    )
    with_tests = parser.parse_args().with_tests

    version = cmake_value("CMAKE_PROJECT_VERSION")
    name = f"heddle-{version}-linux-x86_64{'-tests' if with_tests else ''}"
    dist = ROOT / "dist"
    dist.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dist) as directory:
        stage = Path(directory, name)
        add_product(stage)
        if with_tests:
            add_tests(stage)
        archive = pack(stage, LIMIT_WITH_TESTS_MB if with_tests else LIMIT_MB)
        archive = archive.replace(dist / archive.name)
    print(f"{archive.relative_to(ROOT)}: {archive.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
