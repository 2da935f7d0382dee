import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

# MPICH's other launcher, Hydra, listens on every interface. This one talks over socket pairs.
LAUNCHER = Path(sysconfig.get_path("scripts"), "mpiexec.gforker")
LOCAL_ONLY = {
    "UCX_TLS": "self,sm",
    "FI_PROVIDER": "sockets",
    "FI_SOCKETS_IFACE": "lo0" if sys.platform == "darwin" else "lo",
    "MPIEXEC_TIMEOUT": "240",
}


@pytest.mark.skipif(not LAUNCHER.exists(), reason="needs the mpich wheel")
@pytest.mark.parametrize(("nodes", "told"), [({}, "4"), ({"RANKS_PER_NODE": "3"}, "3 1")])
def test_four_ranks_get_the_serial_answer_exactly(nodes, told):
    pytest.importorskip("mpi4py")
    example = Path(__file__).parents[2] / "examples" / "mpi_diffusion.py"
    if not example.exists():
        pytest.skip("the examples are not installed")
    command = [LAUNCHER, "-n", "4", sys.executable, example]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | LOCAL_ONLY | nodes
    )
    assert done.returncode == 0, done.stderr
    assert f"ranks on each node: {told}" in done.stdout.splitlines()
    for name in "partition", "box_cut":
        assert f"{name}: same as serial: True" in done.stdout.splitlines()
