"""Work-item, work-group and sub-group functions. NumPy witnesses those that PoCL 3.1 lacks."""

import itertools
import math

import numpy as np
import pytest

from .launches import Launch
from .operands import FLOATS, TYPES, operands
from .table import PRAGMA

SUB_GROUP = 32
QUESTIONS = ["global_id", "local_id", "group_id", "global_size", "local_size", "num_groups"]
SHAPES = [((12,), (4,), (5, 0, 0)), ((6, 4), (3, 2), (1, 2, 0)), ((4, 6, 4), (2, 3, 2), (7, 0, 9))]
RAGGED = [((100,), (70,), (5, 0, 0)), ((7, 11, 5), (4, 5, 3), (1, 2, 3))]


def asking(questions):
    """`d` is a variable, `0` to `2` are constants, and `4` is a dimension that no launch has."""
    asked = "".join(f"*out++ = {it};" for it in questions)
    return f"""
        kernel void k(global ulong *out) {{
            size_t at = 0;
            for (int d = 2; d >= 0; d--)
                at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
            out += at * {3 * len(questions)};
            for (uint d = 0; d < 3; d++) {{ {asked} }}
        }}"""


@pytest.mark.parametrize(("size", "local", "offset"), SHAPES)
def test_work_item_functions(simulator, pocl, size, local, offset):
    questions = [f"get_{it}({d})" for it in [*QUESTIONS, "global_offset"] for d in "d012"]
    questions.append("get_work_dim()")
    out = np.zeros((math.prod(size), 3, len(questions)), "u8")
    launch = Launch(asking(questions), [out], size, local, offset)
    np.testing.assert_array_equal(simulator.run(launch).arrays, pocl.run(launch).arrays)


def test_a_dimension_past_the_third(simulator):
    questions = [f"get_{it}({d})" for d in ("d + 3", "3") for it in [*QUESTIONS, "global_offset"]]
    launch = Launch(asking(questions), [np.full((8, 3, 14), 9, "u8")], (8,), (4,), (2, 0, 0))
    assert (simulator.run(launch).arrays[0] == [0, 0, 0, 1, 1, 1, 0] * 2).all()


@pytest.mark.parametrize(("size", "local", "offset"), RAGGED)
def test_groups_that_are_not_uniform(simulator, size, local, offset):
    sides, full = (np.array([*it, 1, 1][:3]) for it in (size, local))
    at = np.array([it[::-1] for it in itertools.product(*map(range, sides[::-1]))])
    own = np.minimum(full, sides - at // full * full)
    place, count = at % full, own.prod(axis=1, keepdims=True)
    lane = place[:, :1] + own[:, :1] * (place[:, 1:2] + own[:, 1:2] * place[:, 2:])
    answers = {
        "global_id(d)": at + offset,
        "local_id(d)": place,
        "group_id(d)": at // full,
        "local_size(d)": own,
        "enqueued_local_size(d)": full,
        "num_groups(d)": -(-sides // full),
        "global_linear_id()": np.arange(len(at))[:, None],
        "local_linear_id()": lane,
        "sub_group_id()": lane // SUB_GROUP,
        "sub_group_local_id()": lane % SUB_GROUP,
        "sub_group_size()": np.minimum(SUB_GROUP, count - lane // SUB_GROUP * SUB_GROUP),
        "max_sub_group_size()": SUB_GROUP,
        "num_sub_groups()": -(-count // SUB_GROUP),
        "enqueued_num_sub_groups()": -(-full.prod() // SUB_GROUP),
    }
    exact = np.stack(np.broadcast_arrays(*answers.values()), axis=2).astype("u8")
    text = asking([f"get_{it}" for it in answers])
    launch = Launch(text, [np.zeros_like(exact)], size, local, offset, "-cl-std=CL2.0")
    np.testing.assert_array_equal(simulator.run(launch).arrays[0], exact)


def compare(simulator, name, values, cases, standard="2.0"):
    """The groups have 80 work-items and then 44, so some sub-groups are short.

    Each case is an expression of `a` and `me`, and a function from a team's values to its results.
    """
    lines = "\n".join(
        f"{{ {name} r = 0; {it}; out[i + {n * 204}] = r; }}" for n, it in enumerate(cases)
    )
    text = f"""{PRAGMA}
        kernel void k(global {name} *out, global {name} *in) {{
            uint i = get_global_id(0), me = get_sub_group_local_id();
            {name} a = in[i];
            {lines}
        }}"""
    out = np.zeros((len(cases), 204), values.dtype)
    launch = Launch(text, [out, values], (204,), (80,), options=f"-cl-std=CL{standard}")
    for got, (call, work) in zip(simulator.run(launch).arrays[0], cases.items(), strict=True):
        teams = np.split(values, [80, 160])
        if "work_group" not in call:
            teams = [it[at : at + SUB_GROUP] for it in teams for at in range(0, len(it), SUB_GROUP)]
        exact = np.concatenate([np.broadcast_to(work(it), it.shape) for it in teams])
        np.testing.assert_array_equal(got, exact.astype(values.dtype), call)


def folds(prefix, operations):
    cases = {}
    for word, (join, identity) in operations.items():

        def scan(team, join=join, identity=identity):
            return join.accumulate(np.insert(team, 0, identity), dtype=team.dtype)

        cases[f"r = {prefix}_reduce_{word}(a)"] = lambda team, scan=scan: scan(team)[-1]
        cases[f"r = {prefix}_scan_inclusive_{word}(a)"] = lambda team, scan=scan: scan(team)[1:]
        cases[f"r = {prefix}_scan_exclusive_{word}(a)"] = lambda team, scan=scan: scan(team)[:-1]
    return cases


def of_odd_lanes(work):
    def results(team):
        all_of_them = np.zeros_like(team)
        all_of_them[1::2] = work(team[1::2])
        return all_of_them

    return results


@pytest.mark.parametrize("standard", ["2.0", "3.0"])
@pytest.mark.parametrize("name", TYPES)
def test_reductions_scans_and_shuffles(simulator, name, standard):
    dtype = TYPES[name]
    if name in FLOATS:
        # Their sums and products are exact in any order.
        values = np.random.default_rng(1).choice([-2, -1, -0.5, 0.5, 1, 2], 204).astype(dtype)
        low, high = -np.inf, np.inf
    else:
        values, low, high = (
            operands([name], 1)[0][:204, 0],
            np.iinfo(dtype).min,
            np.iinfo(dtype).max,
        )
    basic = {"add": (np.add, 0), "min": (np.minimum, high), "max": (np.maximum, low)}
    more = basic | {"mul": (np.multiply, 1)}
    if name not in FLOATS:
        more |= {
            "and": (np.bitwise_and, ~dtype.type(0)),
            "or": (np.bitwise_or, 0),
            "xor": (np.bitwise_xor, 0),
        }
    cases = folds("sub_group", basic) | {
        "r = sub_group_broadcast(a, 5)": lambda team: team[5],
        "r = sub_group_non_uniform_broadcast(a, 3)": lambda team: team[3],
        "r = sub_group_shuffle(a, get_sub_group_size() - 1 - me)": lambda team: team[::-1],
        "r = sub_group_shuffle_xor(a, 3)": lambda team: team.reshape(-1, 4)[:, ::-1].ravel(),
        "r = sub_group_shuffle_up(a, 2); if (me < 2) r = 0": lambda team: np.pad(team[:-2], (2, 0)),
        "r = sub_group_shuffle_down(a, 2); if (me + 2 >= get_sub_group_size()) r = 0": (
            lambda team: np.pad(team[2:], (0, 2))
        ),
        "r = sub_group_clustered_reduce_max(a, 4)": lambda team: (
            team.reshape(-1, 4).max(1).repeat(4)
        ),
    }
    partial = folds("sub_group_non_uniform", more) | {
        "r = sub_group_broadcast_first(a)": lambda team: team[0],
        "r = sub_group_non_uniform_all_equal(a)": lambda team: len(set(team)) == 1,
    }
    cases |= {f"if (me % 2) {call}": of_odd_lanes(work) for call, work in partial.items()}
    if dtype.itemsize >= 4 or name == "half":
        cases |= folds("work_group", basic) | {
            "r = work_group_broadcast(a, 41)": lambda team: team[41]
        }
    compare(simulator, name, values, cases, standard)


def test_votes_and_ballots(simulator):
    values = np.random.default_rng(1).integers(0, 3, 204).astype("u4") * 256
    values[:32], values[32:64], values[160:] = 0, 512, 2

    def lanes(team):
        return np.arange(len(team))

    def bits(team):
        return int(((team != 0) << lanes(team)).sum())

    ballot = "sub_group_ballot(a)"
    cases = {
        f"r = {ballot}.x + {ballot}.y": bits,
        f"r = sub_group_inverse_ballot({ballot}) != 0": lambda team: team != 0,
        f"r = sub_group_ballot_bit_extract({ballot}, 3) != 0": lambda team: team[3] != 0,
        f"r = sub_group_ballot_bit_count({ballot})": np.count_nonzero,
        "r = sub_group_ballot_bit_count((uint4)~0u)": len,
        "r = sub_group_ballot_find_msb((uint4)~0u)": lambda team: len(team) - 1,
        f"r = sub_group_ballot_inclusive_scan({ballot})": lambda team: np.cumsum(team != 0),
        f"r = sub_group_ballot_exclusive_scan({ballot})": lambda t: np.cumsum(t != 0) - (t != 0),
        f"r = sub_group_ballot_find_lsb({ballot} | 128)": lambda t: min([*np.flatnonzero(t), 7]),
        f"r = sub_group_ballot_find_msb({ballot} | 1)": lambda team: (
            (bits(team) | 1).bit_length() - 1
        ),
        "if (me % 2) r = sub_group_elect() != 0": lambda team: lanes(team) == 1,
    }
    for word, holds in {
        "eq": np.equal,
        "ge": np.greater_equal,
        "gt": np.greater,
        "le": np.less_equal,
        "lt": np.less,
    }.items():
        cases[f"r = get_sub_group_{word}_mask().x"] = lambda team, holds=holds: (
            holds(lanes(team), lanes(team)[:, None]) << lanes(team)
        ).sum(axis=1)
    for prefix in ("work_group", "sub_group", "sub_group_non_uniform"):
        cases |= {f"r = {prefix}_all(a) != 0": np.all, f"r = {prefix}_any(a) != 0": np.any}
    for word, join in {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}.items():
        cases[f"r = sub_group_non_uniform_reduce_logical_{word}(a) != 0"] = join.reduce
    compare(simulator, "uint", values, cases)


def test_broadcasts_in_three_dimensions(simulator):
    text = """
        kernel void k(global int2 *out) {
            int i = get_global_linear_id();
            out[i] = (int2)(work_group_broadcast(i, 2, 1), work_group_broadcast(i, 3, 2, 1));
        }"""
    launch = Launch(text, [np.zeros((24, 2), "i")], (4, 3, 2), (4, 3, 2), options="-cl-std=CL2.0")
    assert (simulator.run(launch).arrays[0] == [6, 23]).all()
