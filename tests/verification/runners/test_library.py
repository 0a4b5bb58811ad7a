import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.tools import needs
from twinbench.verification.candidate import candidate, expect_to_load, traits
from twinbench.verification.catalogue import problem_named
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify
from twinbench.verification.gate.shrinking import Shrinker
from twinbench.verification.runners.call import Refusal
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault

pytestmark = needs("cc")

EDGES = np.array([[0, 1], [1, 2]])
HEAD = "#include <stdbool.h>\n#include <stdint.h>\n"
COUNT = HEAD + "int f(const int64_t *edges, int64_t rows, int64_t columns, int64_t vertices, int64_t *answer"
CPDAG = HEAD + "int f(const bool *dag, int64_t rows, int64_t columns, bool *(*new_answer)(int64_t, int64_t))"
ZEROED = "bool *out = new_answer(2, 2); for (int at = 0; at < 4; at++) out[at] = 0;"


@pytest.mark.parametrize(
    ("body", "fault", "words"),
    [
        ("return 0;", Fault.MALFORMED, "never called `new_answer`"),
        (
            "bool *out = new_answer(2, 2); out[0] = out[1] = out[3] = 0; return 0;",
            Fault.MALFORMED,
            "at [1, 0]",
        ),
        (ZEROED + "out[4] = 0; return 0;", Fault.MALFORMED, "past the end"),
        ("new_answer(1, 1)[1] = 0;" + ZEROED + "return 0;", Fault.MALFORMED, "past the end"),
        (ZEROED + "out[-1] = 0; return 0;", Fault.MALFORMED, "before the start"),
        (ZEROED + "*(char *)out = 2; return 0;", Fault.MALFORMED, "the byte 2"),
        ("new_answer(-1, 2); return 0;", Fault.MALFORMED, "impossible shape (-1, 2)"),
        ("new_answer(1L << 40, 1L << 40); return 0;", Fault.MALFORMED, "impossible shape"),
        ("*new_answer(1, 1) = 0; return 0;", Fault.MALFORMED, "shape (2, 2)"),
        (ZEROED + "*(bool *)dag = 1; return 0;", Fault.CHANGED, "`dag`"),
        (ZEROED + "return 1;", Fault.RAISED, "the status 1"),
    ],
)
def test_a_breach_of_the_calling_convention_is_named(solver, body, fault, words):
    with pytest.raises(Breach) as raised:
        solver("cpdag", "a.c:f", f"{CPDAG} {{ {body} }}")(np.zeros((2, 2), bool))
    assert (raised.value.fault, words in str(raised.value)) == (fault, True)


def test_an_unwritten_number_is_no_zero_and_77_skips(solver):
    solve = solver("triangle-count", "a.c:f", COUNT + ") { return vertices == 9 ? 77 : 0; }")
    with pytest.raises(Breach, match="never wrote `answer`"):
        solve(EDGES, 3)
    with pytest.raises(NotImplementedError):
        solve(EDGES, 9)


def test_a_write_to_a_tuple_is_seen_though_it_went_to_a_copy(solver):
    source = HEAD + (
        "int f(const int64_t *data, int64_t rows, int64_t columns, const int64_t *states, int64_t length,"
        "int64_t child, const int64_t *parents, int64_t count, double *answer)"
        "{ *(int64_t *)parents = *answer = 0; return 0; }"
    )
    with pytest.raises(Breach, match="changed its argument `parents`"):
        solver("k2", "a.c:f", source)(EDGES, np.array([3, 3]), 0, (1,))


def test_arrays_are_not_copied_and_other_layouts_arrive_row_by_row(solver):
    solve = solver(
        "triangle-count", "a.c:f", COUNT + ") { *answer = vertices ? edges[1] : (int64_t)edges; return 0; }"
    )
    assert solve.contender.solve(EDGES, 0) == EDGES.ctypes.data
    assert solve(np.asfortranarray([[0, 7], [8, 9]]), 10) == 7


def test_a_query_reaches_c_and_a_bad_one_fails_whatever_is_returned(solver):
    source = HEAD + (
        "int f(const int64_t *a, int64_t b, int64_t c, const int64_t *d, int64_t e, int64_t g,"
        "const int64_t *(*query)(int64_t vertex, int64_t *length), int64_t vertices, double p,"
        "int64_t budget, double *answer) { int64_t n; const int64_t *near = query(budget, &n);"
        "*answer = n ? 10 * near[0] + near[n - 1] + p : 0; return 0; }"
    )
    from twinbench.verification.graphs.properties import Oracle

    solve, oracle = solver("edge-query-estimator", "a.c:f", source), Oracle(EDGES + 1, 4)
    assert (solve(EDGES, EDGES, oracle, 4, 0.5, 2), oracle.asked) == (13.5, {2})
    with pytest.raises(Breach, match="not a vertex"):
        solve(EDGES, EDGES, oracle, 4, 0.5, 4)


FURTHER = COUNT + (
    ", double scale /* (of, the seed) */, void *prepared, int64_t seed)"
    "{ *answer = scale * seed + *(int64_t *)prepared; return 0; }\n"
    "static int64_t kept, held;"
    "int f_prepare(const int64_t *edges, int64_t rows, int64_t columns, int64_t vertices, void **prepared)"
    "{ kept = rows + 1000 * held++; *prepared = &kept; return 0; }"
    "void f_release(void *prepared) { held--; }"
    'const char f_takes[] = "double scale, void *prepared, int64_t seed";'
)


@pytest.mark.parametrize("name", ["a.c:f", "a.so:f"])
def test_a_seed_an_option_and_what_was_prepared_reach_a_source_and_a_library(solver, name):
    Path("a.c").write_text(FURTHER)
    subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], check=True)
    solve = solver("triangle-count", name, options={"scale": 2.5})
    assert [solve(EDGES, 3, seed=seed) for seed in (4, 8)] == [12, 22]
    assert traits(solve.contender).prepares


@pytest.mark.parametrize(
    ("name", "takes", "words"),
    [
        ("free", "", "exports no function free"),
        ("f", 'const char f_takes[] = "float scale";', "holds 'float scale'"),
        ("f", "const char *f_takes = (char *)0x7fd8d8d8d8d8;", "not a pointer"),
    ],
)
def test_a_library_must_have_the_function_itself_and_list_known_types(solver, name, takes, words):
    Path("a.c").write_text(f"#include <stdlib.h>\n{COUNT}) {{ free(answer); return 0; }}{takes}")
    subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], check=True)
    with pytest.raises(Refusal, match=words):
        solver("triangle-count", f"a.so:{name}")(EDGES, 3)


@needs("c++")
def test_a_method_of_the_same_name_does_not_hide_the_seed(solver):
    source = "struct A { int f(int a) const { return a; } };\n" + COUNT.replace("int f", "auto f")
    source += ", int64_t seed) -> int { *answer = A().f(seed); return 0; }"
    assert solver("triangle-count", "a.cpp:f", source)(EDGES, 3, seed=5) == 5


@needs("c++")
def test_the_sanitized_build_checks_an_index_within_a_vectors_capacity(solver, capfd):
    body = ") { std::vector<int> v; v.reserve(9); v[rows] = 1; *answer = 0; return 0; }"
    with pytest.raises(Breach, match="SIGABRT"):
        solver("triangle-count", "a.cpp:f", "#include <vector>\n" + COUNT + body, sanitize=True)(EDGES, 3)
    assert "size()" in capfd.readouterr().err


def test_a_changed_header_and_changed_flags_are_compiled_and_recorded(solver, monkeypatch):
    source = '#include "a.h"\n' + COUNT + ") { *answer = step() + MORE; return 0; }"
    for value in 1, 2:
        Path("a.h").write_text(f"__attribute__((noinline)) int step(void) {{ return {value}; }}")
        monkeypatch.setenv("CFLAGS", f"-DMORE={value}0 -I/private/folder")
        solve = solver("triangle-count", "a.c:f", source)
        assert solve(EDGES, 3) == 11 * value
    assert traits(solve.contender).tools["flags"] == "-O2 -DMORE=20 -I.../folder"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (COUNT + ") { return absent; }", "error: .absent. undeclared"),
        (
            COUNT.replace("const int64_t *edges", "const int *edges") + ") { return 0; }",
            r"as\nint f\(const int64_t",
        ),
        (COUNT + ") { int absent(void); return absent(); }", "undefined symbol: absent. Build it with"),
        ("#include <mpi.h>\n" + COUNT + ") { return MPI_Barrier(MPI_COMM_WORLD); }", "takes no `comm`"),
    ],
)
def test_what_cannot_be_built_is_refused_in_the_tools_words(solver, source, words):
    with pytest.raises(Refusal, match=words):
        solver("triangle-count", "a.c:f", source)(EDGES, 3)


def test_flags_that_were_set_for_the_other_language_are_pointed_out(solver, monkeypatch):
    monkeypatch.delenv("CFLAGS", raising=False)
    monkeypatch.setenv("CXXFLAGS", "-Iinclude")
    with pytest.raises(Refusal, match=r"\$CXXFLAGS is set, but .* is built with \$CFLAGS"):
        solver("triangle-count", "a.c:f", f'#include "own.h"\n{COUNT}) {{ return 0; }}')(EDGES, 3)


def test_a_missing_compiler_is_bad_usage_that_says_what_to_install(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    Path("a.c").touch()
    problem = problem_named("cpdag")
    with Child() as child, pytest.raises(ValueError, match="no-such-compiler is not installed: install a C"):
        expect_to_load(candidate("a.c:f", problem=problem), problem.parameters, child)


def test_a_crash_is_shrunk_for_one_property_only(monkeypatch):
    Path("a.c").write_text(COUNT + ") { return *(volatile int *)0; }")
    shrunk = []
    monkeypatch.setattr(Shrinker, "shrink", lambda shrinker: shrunk.append(shrinker.failure.fault))
    problem = problem_named("triangle-count")
    problem = type(problem)(**vars(problem) | {"properties": problem.properties[:2]})
    with Child() as child:
        verdict = verify(problem, candidate("a.c:f", problem=problem), Terms(effort=0.001), child)
    assert ([check.failure.fault for check in verdict.checks], shrunk) == ([Fault.CRASH] * 2, [Fault.CRASH])


def test_the_search_aims_at_the_numbers_in_a_source_and_its_headers(solver):
    Path("a.h").write_text("#define BLOCK 0x3001\n")
    solve = solver("triangle-count", "a.c:f", '#include "a.h"\n' + COUNT + ") { return rows >> 13 > 777; }")
    assert {0x3001, 2**13, 777} <= set(solve.contender.solve.runner.code())


@pytest.mark.parametrize(
    ("body", "sanitize", "message", "output"),
    [
        ('puts("last words"); *(volatile int *)0 = 0;', False, "SIGSEGV", "last words"),
        ("volatile int64_t past = edges[2 * rows + 1];", True, "exit status 1", "heap-buffer-overflow"),
    ],
)
def test_a_crash_has_the_tools_output_and_a_script_that_runs_from_any_folder(body, sanitize, message, output):
    Path("a.c").write_text("#include <stdio.h>\n" + COUNT + f") {{ {body} *answer = 0; return 0; }}")
    problem = problem_named("triangle-count")
    problem = type(problem)(**vars(problem) | {"properties": problem.properties[:1]})
    with Child() as child:
        contender = candidate("a.c:f", problem=problem, sanitize=sanitize)
        (check,) = verify(problem, contender, Terms(effort=0.001, explain=False), child).checks
    assert (check.failure.fault, message in check.failure.message) == (Fault.CRASH, True)
    assert output in check.explanation
    again = subprocess.run(
        [sys.executable, "-uc", check.failure.script], capture_output=True, text=True, cwd="/"
    )
    assert again.returncode
    assert output in again.stdout + again.stderr
