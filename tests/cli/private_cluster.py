"""A one-node Slurm that a test starts, in a network that holds nothing but its own loopback."""

import ctypes
import os
import shutil
import socket
import subprocess
import time
import unittest
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

NEW_NETWORK, NEW_HOST_NAME = 0x40000000, 0x04000000
PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
ENVIRONMENT = {
    name: value
    for name, value in (os.environ | {"PATH": PATH}).items()
    if not name.startswith(("SLURM", "SBATCH", "OMPI", "PMI"))
}


def require_programs(*names: str) -> None:
    missing = [name for name in names if not shutil.which(name, path=PATH)]
    if missing:
        raise unittest.SkipTest(f"no {missing[0]}: see cluster_packages in scripts/common.sh")


def leave_the_network() -> None:
    """Launchers listen on every interface, so this process and its children get only loopback."""
    require_programs("ip")
    if os.geteuid() != 0 or ctypes.CDLL(None).unshare(NEW_NETWORK | NEW_HOST_NAME) != 0:
        raise unittest.SkipTest("a private network needs root, with the right to make namespaces")
    socket.sethostname("localhost")
    # The resolver gives no IPv4 address to a machine that has only 127.0.0.1.
    for command in ("ip link set lo up", "ip address add 127.0.0.2/8 dev lo"):
        subprocess.run(command.split(), check=True, env=ENVIRONMENT)


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}")
        time.sleep(0.1)


class Slurm(ExitStack):
    """Call leave_the_network() first, then start(). Closing it ends its jobs and daemons."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.environment = ENVIRONMENT | {"SLURM_CONF": str(folder / "slurm.conf")}

    def start(self) -> None:
        require_programs("munged", "slurmctld", "slurmd", "sbatch")
        key, munge = self.folder / "key", self.folder / "munge"
        key.touch(0o600)
        key.write_bytes(os.urandom(64))
        self.write_configuration(munge)
        files = [f"--key-file={key}", f"--pid-file={munge}.pid", f"--seed-file={munge}.seed"]
        self.launch("munged", "--foreground", "--force", f"--socket={munge}", *files)
        wait_until(munge.is_socket, "munged listens")
        self.launch("slurmctld", "-D")
        self.launch("slurmd", "-D")
        wait_until(lambda: self.run("sinfo", "--noheader", "--format=%t") == "idle", "Slurm is up")
        self.callback(self.wait_for_jobs)
        self.callback(self.run, "scancel", "--me")

    def write_configuration(self, munge: Path) -> None:
        settings = {
            "ClusterName": "kiln",
            "SlurmctldHost": "localhost",
            "SlurmUser": "root",
            "AuthInfo": f"socket={munge}",
            "StateSaveLocation": self.folder / "state",
            "SlurmdSpoolDir": self.folder / "spool",
            "SlurmctldPidFile": self.folder / "slurmctld.pid",
            "SlurmdPidFile": self.folder / "slurmd.pid",
            "MailProg": "/bin/true",
            "ProctrackType": "proctrack/linuxproc",  # Containers seldom offer cgroups.
            "SelectType": "select/cons_tres",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
            "SlurmdParameters": "config_overrides",  # It may claim more cores than there are.
            "NodeName": "localhost CPUs=3",
            "PartitionName": "all Nodes=localhost Default=YES",
        }
        lines = [f"{name}={value}\n" for name, value in settings.items()]
        (self.folder / "slurm.conf").write_text("".join(lines))

    def launch(self, *command: str) -> None:
        with open(self.folder / f"{command[0]}.log", "w", encoding="utf-8") as log:
            daemon = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self.environment
            )
        self.callback(daemon.wait)
        self.callback(daemon.terminate)

    def run(self, *command: object, cwd: Path | None = None) -> str:
        words = [str(word) for word in command]
        return subprocess.check_output(
            words, cwd=cwd, env=self.environment, stdin=subprocess.DEVNULL, text=True, timeout=300
        ).strip()

    def states(self) -> list[str]:
        return self.run("squeue", "--noheader", "--format=%T").split()

    def wait_for_jobs(self) -> None:
        wait_until(lambda: not self.states(), "every job has ended")
