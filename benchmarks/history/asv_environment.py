"""An asv plugin: the environment type ``twinbench``, which times each commit in the Python that runs asv.

So asv needs no copy of twinbench in an environment of its own, and all commits run on the same libraries.
"""

import os
import sys
from pathlib import Path
from typing import Any

from asv.environment import Environment, EnvironmentUnavailable

from twinbench.benchmarks.history.checkouts import CHECKOUT_VARIABLE
from twinbench.verification.importing import import_roots


class SamePython(Environment):  # type: ignore[misc]
    tool_name = "twinbench"
    matches_python_fallback = False

    def __init__(self, conf: Any, python: str, requirements: Any, variables: Any) -> None:
        if python != "{}.{}".format(*sys.version_info) or requirements:
            raise EnvironmentUnavailable(
                "the environment type twinbench can use only the Python that runs asv"
            )
        self._requirements = requirements
        super().__init__(conf, python, requirements, variables)
        self._checkout = Path(self._build_root, conf.repo_subdir or "")
        self._global_env_vars[CHECKOUT_VARIABLE] = str(self._checkout)

    def check_presence(self) -> bool:
        return Path(self._path).is_dir()

    def _setup(self) -> None:
        Path(self._path).mkdir(parents=True)

    def find_executable(self, executable: str) -> str:
        return sys.executable if executable == "python" else executable

    def run(self, args: list[str], **options: Any) -> Any:
        """Benchmarks that import the library themselves get the commit's copy too.

        asv turns ``ASV_PYTHONPATH`` into ``PYTHONPATH``, and its script then drops those folders from the
        import path unless the former is still set. So `env` sets both, after asv has had its turn.
        """
        path = os.pathsep.join(map(str, import_roots(self._checkout)))
        variables = [f"{name}={path}" for name in ("PYTHONPATH", "ASV_PYTHONPATH")]
        return self.run_executable("env", [*variables, sys.executable, *args], **options)
