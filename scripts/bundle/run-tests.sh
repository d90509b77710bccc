#!/usr/bin/env bash
# Runs the test suite of an unpacked bundle. Arguments go to lit.
# Needs Python 3 with NumPy; uses ptxas and nvdisasm if a toolkit has them.
set -euo pipefail
cd -P "$(dirname "${BASH_SOURCE[0]}")"

# The bundle's root stands for both the source tree and the build tree.
cat >test/lit.site.cfg.py <<'END'
import os, shutil, sys

root = os.getcwd()
toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
path = os.pathsep.join([toolkit + "/bin", os.environ["PATH"]])
config.source_dir = config.binary_dir = root
config.llvm_tools_dir = root + "/llvm/bin"
config.python = sys.executable
config.cuda_tools = {n: shutil.which(n, path=path) for n in ("ptxas", "nvdisasm")}
lit_config.load_config(config, root + "/test/lit.cfg.py")
END
cat >test/unit/lit.site.cfg.py <<'END'
import os

config.binary_dir = os.getcwd()
lit_config.load_config(config, config.binary_dir + "/test/unit/lit.cfg.py")
END

lit='import os, sys; sys.path.insert(0, os.path.abspath("llvm"))
from lit.main import main; main()'
exec python3 scripts/run_tests.py python3 -c "$lit" test "$@"
