import json
import os
import subprocess
import sys

# Runs a command, then loads the libraries as any command would, and prints what they have settled on.
AFTER_A_COMMAND = """
import contextlib, io, json, os, sys
from notula.cli.main import main
sys.argv = ["notula", "--version"]
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
    main()
early = [name for name in ("numpy", "cv2", "torch") if name in sys.modules]
import sklearn.cluster, threadpoolctl
threads = {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "openmp"}
blas = {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"}
print(json.dumps({"early": early, "openmp": list(threads), "blas": list(blas), "wait": os.environ["OMP_WAIT_POLICY"]}))
"""


def settled(**settings):
    plain = {name: value for name, value in os.environ.items() if "THREAD" not in name and "OMP_" not in name}
    return json.loads(subprocess.check_output([sys.executable, "-c", AFTER_A_COMMAND], env=plain | settings))


def test_commands_start_no_idle_library_threads():
    found = settled()
    assert found["early"] == [], "a module of notula.cli imports these at its top, before their threads are set"
    assert found["openmp"] == [1] and set(found["blas"]) <= {1}


def test_threads_that_the_user_asks_for_are_kept_but_do_not_spin():
    found = settled(OMP_NUM_THREADS="2")
    assert (found["openmp"], found["wait"]) == ([2], "PASSIVE")
