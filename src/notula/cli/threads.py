"""Keeps the numerical libraries' idle threads from burning processor time.

OpenBLAS, OpenMP and OpenCV each start a thread for every core, and those threads wait for one another by spinning.
On a busy machine they spin through whole time slices, and a job of many small matrices costs ten times its work.
Notula shares out its own work (pages, lanes of training), so it loses nothing without them.
"""

import os

# The libraries read these once, as they load. Child processes inherit them.
_DEFAULTS = {
    # OpenBLAS, MKL and scikit-learn follow this one. Training asks PyTorch for its cores, which overrules it.
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's BLAS
    # Whatever threads there still are sleep while they wait.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",  # 2 to this power in processor cycles, which is the least it takes
    "OPENCV_THREAD_POOL_ACTIVE_WAIT_MAIN": "0",
    "OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER": "0",
}


def calm_libraries() -> None:
    """Call this before NumPy is imported. What the user has set stays."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
