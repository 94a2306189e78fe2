"""How the Level Zero and Vulkan devices are found, what they report, and how they fail."""

import json
import re
import shutil

import pytest
from conftest import BIN, ROOT, Tool

BUILD = BIN.parent
TOOLCHAIN = ROOT / ".toolchain" / "main" / "lib"
CPU_DRIVER = BUILD / "lib" / "libze_gpuatomic_cpu.so"
TEST_DRIVERS = BUILD / "test" / "drivers"
ADD = "--kernel add --grid 1 --block 4 --arg 1xi32=0 --arg 4xi32=1,2,3,4"
TRACE = {"LD_DEBUG": "files"}


def get_target(run, cpu, **settings):
    env = {f"GPUATOMIC_CPU_{name.upper()}": value for name, value in settings.items()}
    return json.loads(run.succeeds(cpu, "--print-target", env=env).stdout)


def get_loaded(trace):
    return "\n".join(re.findall(r"calling init: (.*)", trace))


def test_each_runtime_reports_what_it_has(run, cpu):
    intel, pocl = get_target(run, cpu), get_target(run, cpu, runtime="pocl")
    assert "Intel OpenCL" in intel["name"] and "PoCL" in pocl["name"]
    assert intel["cpu"] and intel["f16"] and intel["subgroup"]["arithmetic"]
    assert "add.f16.global" in intel["atomics"]
    assert not pocl["f16"] and not pocl["subgroup"]["vote"]
    assert "add.f64.global" in pocl["atomics"] and "add.f16.global" not in pocl["atomics"]


@pytest.mark.parametrize(
    ("feature", "dropped"),
    [
        ("float-atomics", r"\.f\d+\."),
        ("local-float-atomics", r"\.f\d+\.workgroup"),
        ("int64-atomics", "int64"),
        ("fp16", "f16"),
        ("fp64", "f64"),
    ],
)
def test_a_hidden_feature_takes_its_atomics_and_no_others(run, cpu, feature, dropped):
    full = set(get_target(run, cpu)["atomics"])
    left = set(get_target(run, cpu, hide=feature)["atomics"])
    assert left == {name for name in full if not re.search(dropped, name)} != full


@pytest.mark.parametrize("profile", ["", "iris-xe"])
def test_no_subgroups(run, cpu, profile):
    assert not any(get_target(run, cpu, hide="subgroups", profile=profile)["subgroup"].values())


def test_the_report_of_iris_xe_is_sanitised(run, cpu):
    target = get_target(run, cpu, profile="iris-xe")
    assert not target["cpu"] and not target["f64"] and target["subgroup"]["ballot"]
    assert not [name for name in target["atomics"] if "f64" in name or "f16" in name]
    assert target["atomics"]["add.f32.global"] == "driver-loop"


def test_an_intel_gpu_refuses_a_global_size_past_32_bits(run, bundle, cpu):
    words = "--kernel poke --grid 16777216 --block 256 --arg 1xi32=0 --arg index=0"
    error = run.fails(bundle, cpu, words, env={"GPUATOMIC_CPU_PROFILE": "iris-xe"})
    assert "4294967296 threads along one dimension" in error


@pytest.mark.parametrize("placement", ["host", "shared"])
def test_memory_without_atomics_is_refused(run, bundle, cpu, placement):
    env = {"GPUATOMIC_CPU_HIDE": f"{placement}-atomics"}
    error = run.fails(bundle, cpu, ADD, f"--placement {placement}", env=env)
    assert f"no atomics on {placement} memory" in error


@pytest.mark.parametrize(
    ("variable", "value"),
    [("RUNTIME", "amd"), ("HIDE", "fp128"), ("PROFILE", "arc"), ("FAIL", "build:0")],
)
def test_a_wrong_setting_is_named(run, cpu, variable, value):
    name = f"GPUATOMIC_CPU_{variable}"
    assert f"{name} has the" in run.fails(cpu, "--print-target", env={name: value})


def test_a_gpu_is_listed_before_the_cpu(run):
    env = {"LD_PRELOAD": str(TEST_DRIVERS / "libze_intel_gpu.so.1")}
    listed = run.succeeds("--list-devices", env=env).stdout
    assert re.search(r"level-zero:0 +GPU +Fake GPU\nlevel-zero:1 +CPU", listed)


def test_calls_pass_the_loader_and_its_validation_layer(run, cpu):
    env = {"GPUATOMIC_VALIDATE": "1", "ZEL_ENABLE_BASIC_LEAK_CHECKER": "1"}
    done = run.succeeds(cpu, "--print-target", env=env)
    assert re.search(r"zeContextCreate = 1\b.*zeContextDestroy = 1\b", done.stdout + done.stderr)


def test_the_cpu_driver_needs_no_loader(run, bundle, cpu, tmp_path):
    (tmp_path / CPU_DRIVER.name).symlink_to(CPU_DRIVER)
    (tmp_path / "libze_loader.so.1").symlink_to(TEST_DRIVERS / "libFaultyVulkan.so")
    env = {"GPUATOMIC_LIBRARY_PATH": f"{tmp_path}:{TOOLCHAIN}"}
    assert run.succeeds(bundle, cpu, ADD, "--print 0", env=env).stdout == "10\n"


def test_a_wheel_finds_the_runtime_of_its_environment(cpu, tmp_path):
    package = tmp_path / "lib" / "python3" / "site-packages" / "gpuatomic"
    for folder, file in {"bin": BIN / "atomic-run", "lib": CPU_DRIVER}.items():
        (package / folder).mkdir(parents=True)
        shutil.copy(file, package / folder)
    (tmp_path / "lib" / "intel-ocl-cpu").symlink_to(TOOLCHAIN / "intel-ocl-cpu")
    tool = Tool(package / "bin" / "atomic-run", "/")
    loaded = get_loaded(tool.succeeds(cpu, "--print-target", env=TRACE).stderr)
    assert str(package / "lib" / CPU_DRIVER.name) in loaded
    assert str(tmp_path / "lib" / "intel-ocl-cpu" / "libintelocl.so") in loaded


def test_missing_libraries_leave_the_other_api_listed(run):
    done = run.succeeds("--list-devices", env={"VK_DRIVER_FILES": "absent.json"})
    assert "level-zero:0" in done.stdout and "vulkan" not in done.stdout
    assert "no vulkan device" in done.stderr


def test_cuda_loads_no_other_api(run):
    loaded = get_loaded(run.call(["--device cuda --print-target"], env=TRACE).stderr)
    assert "libc.so" in loaded and not re.search("libze|libvulkan|ocl", loaded)


@pytest.fixture(scope="module")
def shader(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shader")
    Tool("atomic-compile", folder).succeeds(source, "--kernel add --target vulkan -O0 -o add.gab")
    return folder / "add.gab"


@pytest.fixture
def faulty(tmp_path):
    """Gives the environment in which lavapipe is the only Vulkan driver, and has a fault."""
    driver = {"library_path": str(TEST_DRIVERS / "libFaultyVulkan.so"), "api_version": "1.4.0"}
    manifest = tmp_path / "faulty.json"
    manifest.write_text(json.dumps({"file_format_version": "1.0.1", "ICD": driver}))
    return lambda fault: {
        "VK_DRIVER_FILES": str(manifest),
        "FAULTY_VULKAN_DRIVER": str(TOOLCHAIN / "libvulkan_lvp.so"),
        "FAULTY_VULKAN_FAULT": fault,
        # The layer also reports each object that is left when the device is closed.
        "GPUATOMIC_VALIDATE": "1",
    }


def test_vulkan_without_a_fault(run, shader, faulty):
    done = run.succeeds(shader, "--device vulkan", ADD, "--print 0", env=faulty("none"))
    assert done.stdout == "10\n"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("allocate:1", "out of device memory"),
        ("allocate:2", "out of device memory"),
        ("allocations", "allows no more objects"),
        ("pipeline:1", "cannot create the kernel 'add': out of host memory"),
        ("wait:1", "the device was lost"),
        ("wait:3", "cannot run the kernel: the device was lost"),
        ("timestamps", "has no timestamps"),
        ("features", "it lacks shaderInt64"),
    ],
)
def test_a_failing_vulkan_driver_leaks_nothing(run, shader, faulty, tmp_path, fault, message):
    saved = tmp_path / "total.npy"
    saved.write_text("precious")
    words = f"--device vulkan --repeat 1 --save 0={saved}"
    error = run.fails(shader, words, ADD, env=faulty(fault))
    assert message in error and "Vulkan validation" not in error
    assert saved.read_text() == "precious"
    assert {path.name for path in tmp_path.iterdir()} == {"total.npy", "faulty.json"}


def test_vulkan_runs_the_plain_form_if_the_tuned_one_does_not_build(run, source, faulty):
    words = "--device vulkan --kernel add --assume-relaxed --grid 1024 --block 128 --verbose"
    words += " --arg 1xi32=0 --arg 131072xi32=1 --print 0"
    assert "variant: add_" in run.succeeds(source, words, env=faulty("none")).stderr
    done = run.succeeds(source, words, env=faulty("pipeline:1"))
    assert "variant: add\n" in done.stderr and done.stdout == "131072\n"


def test_a_vulkan_wait_that_runs_out_of_memory_is_repeated(run, shader, faulty):
    words = "--device vulkan --print 0"
    retried = run.succeeds(shader, words, ADD, env=faulty("early-wait:3"))
    assert retried.stdout == run.succeeds(shader, words, ADD).stdout


def test_a_validation_message_fails_the_run(run, shader, faulty):
    error = run.fails(shader, "--device vulkan", ADD, env=faulty("invalid"))
    assert "Vulkan validation" in error and "maxComputeWorkGroupInvocations" in error


@pytest.mark.parametrize("launch", ["--grid 1,65536 --block 1", "--grid 1 --block 2048"])
def test_a_launch_past_vulkan_limits(run, shader, faulty, launch):
    words = f"--device vulkan {launch} --arg 1xi32=0 --arg 4xi32=0"
    error = run.fails(shader, words, env=faulty("none"))
    assert "limit" in error and "Vulkan validation" not in error


def test_only_the_launched_kernel_counts_against_workgroup_memory(run, compiler, faulty):
    tile = "memref<5000xi32, #gpu.address_space<workgroup>>"
    kernels = [
        f"""gpu.func @{name}(%x: memref<1xf32>) workgroup(%tile: {tile}) kernel {{
          %i = gpu.thread_id x
          %step = arith.constant {step} : i32
          memref.store %step, %tile[%i] : {tile}
          %loaded = gpuatomic.load %tile[%i] : i32, {tile}
          %value = arith.sitofp %loaded : i32 to f32
          %twice = arith.addf %value, %value : f32
          memref.store %twice, %x[%i] : memref<1xf32>
          gpu.return
        }}"""
        for name, step in {"a": 1, "four": 4}.items()
    ]
    source = "gpu.module @kernels {" + "\n".join(kernels) + "}"
    target = run.succeeds("--device vulkan --print-target", env=faulty("none")).stdout
    assert 20_000 <= json.loads(target)["workgroup_memory_bytes"] < 40_000
    (run.folder / "target.json").write_text(target)
    compiler.succeeds("- --target target.json -o both.gab", stdin=source.encode())
    for name, expected in {"a": 2, "four": 8}.items():
        words = f"both.gab --device vulkan --kernel {name} --grid 1 --block 1 --arg 1xf32=0"
        assert float(run.succeeds(words, "--print 0", env=faulty("none")).stdout) == expected
