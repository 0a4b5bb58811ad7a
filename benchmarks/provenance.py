"""Where results come from: the machine, the commit and the libraries. No host name or path is recorded."""

import json
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import psutil
from llvmlite import binding
from threadpoolctl import threadpool_info

import twinbench
from twinbench.core.cores import usable_cores
from twinbench.verification.child import GIGABYTE
from twinbench.verification.problem import version

_OUR_PACKAGES = "twinbench", "numpy", "scipy", "numba", "llvmlite", "pandas", "hypothesis", "mpi4py"


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int
    """Those that the run could use."""
    gigabytes: int
    system: str
    blas: str


def machine() -> Machine:
    """This machine."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    libraries = [library for library in threadpool_info() if library["user_api"] == "blas"]
    blas = {f"{each['internal_api']} {each.get('architecture', '')}".strip() for each in libraries}
    return Machine(
        processor=f"{model[1] if model else platform.machine()} ({binding.get_host_cpu_name()})",
        cores=len(usable_cores()),
        gigabytes=round(psutil.virtual_memory().total / GIGABYTE),
        system=f"{platform.system()} {platform.machine()}",
        blas=", ".join(sorted(blas)),
    )


def versions(packages: Iterable[str]) -> dict[str, str]:
    """The versions of Python, of what we run on, and of those `packages` that are installed."""
    found = {package: version(package) for package in (*_OUR_PACKAGES, *sorted(packages))}
    return {"python": platform.python_version()} | {name: each for name, each in found.items() if each}


def our_commit() -> str:
    """The commit of twinbench, in a checkout or as installed from a git URL. A wheel has none."""
    checkout = Path(twinbench.__file__).parents[1]
    if (checkout / ".git").exists():
        return commit_of(checkout)
    origin = json.loads(metadata.distribution("twinbench").read_text("direct_url.json") or "{}")
    return str(origin.get("vcs_info", {}).get("commit_id", ""))


def commit_of(folder: Path) -> str:
    """The commit checked out around `folder`, marked if files differ from it, or "" outside a repository."""
    if not shutil.which("git"):
        return ""
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=+changes"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.strip()
