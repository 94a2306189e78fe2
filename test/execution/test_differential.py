"""Every ordinary op that a kernel may use gives what MLIR says, on every device.

The cases of a family share a kernel. `-k "lavapipe and transfers"` runs one family on one device,
and GPUATOMIC_CASES=REGEX keeps only the cases in whose name or text it is found. With pytest's
`--basetemp`, the kernels stay in that folder.
"""

import os
import re
import runpy

import pytest
from devices import IS_THOROUGH, Refusal, on, on_each_api, only_on
from differential.cases import APIS
from differential.launches import LAUNCHES
from differential.programs import Program
from differential.runner import check, compile_cases
from differential.tables import (
    affine,
    casts,
    complexes,
    control,
    floats,
    integers,
    memrefs,
    pointers,
    reductions,
    transfers,
    vectors,
)
from differential.usage import find_uses
from launch import ROOT, call
from test_field_output import SPIRV_DIS

TABLES = [integers, floats, casts, complexes, vectors, reductions]
TABLES += [transfers, memrefs, pointers, control, affine]
FAMILIES = {name: cases for table in TABLES for name, cases in table.FAMILIES.items()}
CASES = [case for cases in FAMILIES.values() for case in cases]
FOR_PTX = [name for name, cases in FAMILIES.items() if all(case.apis == "PTX" for case in cases)]
PTX_LAUNCHES = [name for name, launch in LAUNCHES.items() if launch.apis == "PTX"]


def choose(cases):
    wanted = re.compile(os.environ.get("GPUATOMIC_CASES", ""))
    chosen = [case for case in cases if wanted.search(case.name) or wanted.search(case.text)]
    return chosen or pytest.skip("GPUATOMIC_CASES leaves no case")


def report(faults):
    if faults:
        pytest.fail("\n".join([f"faults: {len(faults)}", *faults]), pytrace=False)


@on_each_api
@pytest.mark.parametrize("family", [name for name in FAMILIES if name not in FOR_PTX])
def test_family(device, family):
    report(check(device, choose(FAMILIES[family])))


@only_on("cuda")
@pytest.mark.parametrize("family", FOR_PTX)
def test_family_of_ptx(device, family):
    report(check(device, choose(FAMILIES[family])))


@only_on("pocl")
def test_sample_of_every_family(device):
    report(check(device, choose([case for case in CASES if case.apis != "PTX"][::23])))


@only_on("lavapipe")
def test_vulkan_refuses_a_function_of_f64_at_its_line(device):
    faults = []
    for case in choose([case for case in CASES if case.vulkan_refuses]):
        try:
            device.compile(Program([case]).source)
            faults.append(f"{case.name}: compiles")
        except Refusal as refusal:
            op = re.search(r"(math|complex)\.\w+", case.text)[0]
            if op not in refusal.line or "for f64; compute it in f32" not in refusal.reason:
                faults.append(f"{case.name}: {refusal.reason}, at {refusal.line}")
    report(faults)


def run_launch(device, name):
    launch = LAUNCHES[name]
    bundle = device.compile(launch.source)
    log = device.check(bundle, launch.arguments, launch.grid, launch.block, launch.expected).log
    assert sorted(re.findall("^<.*>$", log, re.MULTILINE)) == sorted(launch.printed)


@on_each_api
def test_ids(device):
    run_launch(device, "ids")


@on("intel-by-4")
def test_printf(device):
    if device.driver.api == "vulkan":
        with pytest.raises(Refusal, match="printf"):
            device.compile(LAUNCHES["printf"].source)
    else:
        run_launch(device, "printf")


@only_on("cuda")
@pytest.mark.parametrize("name", PTX_LAUNCHES)
def test_launch_of_ptx(device, name):
    run_launch(device, name)


@pytest.mark.parametrize("name", [*(FAMILIES if IS_THOROUGH else FOR_PTX), *LAUNCHES])
def test_ptxas_builds(store, name, tmp_path):
    def build(source):
        ptx = store.compile(source, "sm_90", "--emit", "ptx")
        call(SPIRV_DIS.with_name("ptxas"), "-arch=sm_90", ptx, "-o", tmp_path / "test.cubin")

    if name in LAUNCHES:
        build(LAUNCHES[name].source)
    else:
        faults = []
        compile_cases(build, choose(FAMILIES[name]), faults)
        report(faults)


def test_every_entry_of_the_allow_list_is_run(tmp_path):
    import test_collectives
    import test_launch_memory

    others = [*test_collectives.list_sources(), test_launch_memory.SOURCE]
    entries = runpy.run_path(ROOT / "docs" / "generate.py")["read_allow_list"]()
    missing = {}
    for api in APIS["All"]:
        families = [[case for case in cases if case.runs_on(api)] for cases in FAMILIES.values()]
        sources = [Program(cases).source for cases in families if cases]
        sources += [launch.source for launch in LAUNCHES.values() if api in APIS[launch.apis]]
        used = {type.element for cases in families for case in cases for type in case.results}
        used = used.union(*(find_uses(source, tmp_path) for source in [*sources, *others]))
        for entry in (entry for entry in entries if api in APIS[entry.apis]):
            names = [f"{entry.dialect}.{name}".lstrip(".") for name in entry.names]
            pairs = [f"{name} {attribute}" for name in names for attribute in entry.attributes]
            for use in set(names + pairs) - used:
                missing.setdefault(use, []).append(api)
    report([f"no case has {use} for {', '.join(apis)}" for use, apis in sorted(missing.items())])
