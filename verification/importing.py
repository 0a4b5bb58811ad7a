"""Imports users' code from the folder that they mean, and never from an installed copy of it."""

import pkgutil
import sys
from collections.abc import Collection, Sequence
from importlib import import_module, util
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

BUILT = ".twinbench-build"
"""The folder of a checkout into which its project is installed, if it has to be built."""
PROJECT_FILES = "pyproject.toml", "setup.py"
_WRITTEN_BY_A_BUILD = "_version.py"


class FreshLoader(SourceFileLoader):
    """Compiles from source each time: cached bytecode misses an edit of the same length within one second."""

    def get_code(self, _name: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Preferred(MetaPathFinder):
    """Finds the top-level `names` and their submodules in `root` alone. An editable install may have put a
    finder of its own before the import path, so the path's order does not suffice."""

    def __init__(self, root: Path, names: Collection[str]) -> None:
        self._root, self._names = root, names

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names:
            return None
        found = PathFinder.find_spec(name, path or [str(self._root)])
        if not found:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if not found.origin and not path:  # A namespace package would otherwise follow the import path.
            found.submodule_search_locations = [str(self._root / name)]
        elif isinstance(found.loader, SourceFileLoader):
            found.loader = FreshLoader(name, found.loader.path)
        return found


def _prefer(root: Path, package: str = "") -> None:
    """From now on, import the modules and packages in the folder `root` from there alone.

    `package` names one that may have no ``__init__.py``. Copies that came from elsewhere are forgotten.
    """
    names = {each.name for each in pkgutil.iter_modules([str(root)])} | {package}
    names -= {*sys.stdlib_module_names, "__main__", "twinbench"}
    loaded = {name: top for name in list(sys.modules) if (top := name.partition(".")[0]) in names}
    files = {name: getattr(sys.modules[name], "__file__", None) for name in loaded}
    stale = {
        loaded[name] for name, file in files.items() if file and not _lies_in(Path(file), root / loaded[name])
    }
    stale |= {name for name in names if not files.get(name)}  # A namespace package follows the import path.
    for name in filter(lambda name: loaded[name] in stale, loaded):
        del sys.modules[name]
    sys.path.insert(0, str(root))
    sys.meta_path.insert(0, _Preferred(root, names))


def _lies_in(file: Path, place: Path) -> bool:
    """Whether `file` belongs to the package `place`, or is a module in the stead of one."""
    return file.is_relative_to(place) or file.parent == place.parent


def package_root(file: Path) -> Path:
    """The folder that holds the outermost package around `file`, or else the file's own folder."""
    root = file.parent
    while _is_package(root):
        root = root.parent
    # A package without __init__.py cannot be told from a plain folder, unless a copy of it is installed.
    for folder in (root, *root.parents):
        if not folder.name.isidentifier() or folder.name == "__main__":
            break
        installed = util.find_spec(folder.name)
        places = (installed and installed.submodule_search_locations) or ()
        if any(Path(place, file.relative_to(folder)).exists() and Path(place) != folder for place in places):
            return folder.parent
    return root


def dotted_name(file: Path, root: Path) -> str:
    """The name of the module in `file`, as imported from `root`."""
    return ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def _import_file(path: Path) -> ModuleType:
    """Import `path` from the root of its package, or else as Python would run it, beside its neighbours."""
    file = path.resolve(strict=True)
    root = package_root(file)
    name = dotted_name(file, root)
    package = name.partition(".")[0]
    if root == file.parent or "." in file.stem:
        sys.path.insert(0, str(root))
        name = name if file.stem.isidentifier() and name not in sys.modules else "twinbench_candidate"
        specification = util.spec_from_file_location(name, file, loader=FreshLoader(name, str(file)))
        assert specification
        assert specification.loader
        sys.modules[name] = module = util.module_from_spec(specification)
        specification.loader.exec_module(module)
        return module
    _prefer(root, package)
    sys.path.append(str(file.parent))  # It may import its neighbours by their bare names, as a script does.
    module = import_module(name)
    if not file.samefile(module.__file__ or ""):
        raise ImportError(f"the package {package} has already been imported from another folder")
    return module


def import_roots(tree: Path) -> list[Path]:
    """The folders of a checkout that usually hold its packages, of which the first take precedence."""
    return [*(root for root in (tree / BUILT, tree / "src") if root.is_dir() and not _is_package(root)), tree]


def import_place(place: str, tree: Path | None = None) -> ModuleType:
    """Import a module or a ``.py`` file. With `tree`, all that this checkout holds comes from there.

    Without it, what is not installed is sought in the project around the file, or for a module in the
    working folder, and in the ``src`` of either.
    """
    is_file = place.endswith(".py")
    if tree:
        for root in reversed(import_roots(tree)):
            _prefer(root)
        if is_file and not (tree / place).exists():
            raise ImportError(_absent(f"file {place}"))
        if not is_file:
            _prefer(_root_in(tree, place), place.partition(".")[0])
        return _import_file(tree / place) if is_file else import_module(place)
    roots = import_roots(_project_around(Path(place).resolve()) if is_file else Path.cwd())
    sys.path.extend(root for root in map(str, roots) if root not in sys.path)
    module = _import_file(Path(place)) if is_file else import_module(place)
    _expect_no_stale_copy(module, roots)
    return module


def _project_around(file: Path) -> Path:
    """The nearest folder above `file` that is the top of a project, or else the file's own."""
    tops = (top for top in file.parents if any((top / name).exists() for name in (*PROJECT_FILES, ".git")))
    return next(tops, file.parent)


def _expect_no_stale_copy(module: ModuleType, roots: Sequence[Path]) -> None:
    """Refuse a module that has imported an outdated installation of a package in `roots`.

    The source cannot simply take its place, as it may have to be built. A module that was itself named
    inside the installation is what the user asked for.
    """
    meant = {module.__name__.partition(".")[0], "twinbench"}
    sources = {each.name: root for root in reversed(roots) for each in pkgutil.iter_modules([str(root)])}
    for name in sorted(sources.keys() & sys.modules.keys() - meant - sys.stdlib_module_names):
        loaded, root = getattr(sys.modules[name], "__file__", None), sources[name]
        if not loaded or not _is_package(root / name) or (installed := Path(loaded).parent) == root / name:
            continue
        for file in (root / name).rglob("*.py"):
            copy = installed / file.relative_to(root / name)
            if file.name != _WRITTEN_BY_A_BUILD and copy.exists() and copy.read_bytes() != file.read_bytes():
                raise ImportError(
                    f"it imports the installed copy of {name}, in which {copy} differs from {file}. Install "
                    f"{name} again, for example with `pip install -e .`"
                )


def source_in(tree: Path, place: str) -> Path:
    """The file of a checkout that a module's name or a relative path stands for."""
    if place.endswith(".py"):
        return tree / place
    path = _root_in(tree, place).joinpath(*place.split("."))
    return path / "__init__.py" if _is_package(path) else path.with_suffix(".py")


def _root_in(tree: Path, module: str) -> Path:
    """The folder of `tree` from which `module` is imported: a usual one, or else the nearest to the top."""
    parts = module.split(".")
    for root in import_roots(tree):
        found = PathFinder.find_spec(parts[-1], [str(root.joinpath(*parts[:-1]))])
        if found and found.origin:
            return root
    files = [
        *tree.rglob(f"{'/'.join(parts)}.py"),
        *(each.parent for each in tree.rglob(f"{'/'.join(parts)}/__init__.py")),
    ]
    roots = [root for file in files if not _is_package(root := file.parents[len(parts) - 1])]
    nearest = sorted({root for root in roots if len(root.parts) == min(len(each.parts) for each in roots)})
    if len(nearest) != 1:
        places = " and ".join(str(root.relative_to(tree)) for root in nearest)
        raise ImportError(f"the checkout has {module} in {places}" if places else _absent(f"module {module}"))
    return nearest[0]


def _absent(what: str) -> str:
    return (
        f"the checkout has no {what}. If that is an adapter which is newer than the commit, list its file as "
        "`adapters` under [tool.twinbench] in pyproject.toml"
    )


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").exists() and folder.name.isidentifier()
