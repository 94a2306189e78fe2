"""Which entry points Level Zero builds, and when. A planted failure counts the builds."""

import pytest

CELL = "memref<1xi32>"
LAUNCH = "--kernel k0 --grid 1 --block 1 --arg 1xi32=0 --print 0"
STORE = f"memref.store %value, %cell[%i] : {CELL}"
COUNT = """gpu.func @count(%total: memref<1xi32>) kernel {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %0 = gpuatomic.modify addi %one, %total[%c0] : i32, memref<1xi32>
  gpu.return
}"""
COUNT_MANY = "--kernel count --grid 1024 --block 128 --arg 1xi32=0 --print 0 --verbose"


@pytest.fixture
def launch(run, compiler, cpu):
    """Compiles kernels that copy a global, and gives the words that launch the first."""

    def make(kernels, extra=""):
        functions = [
            f"""gpu.func @k{number}(%out: {CELL}) kernel {{
              %i = gpu.thread_id x
              %cell = memref.get_global @cell : {CELL}
              %value = memref.load %cell[%i] : {CELL}
              memref.store %value, %out[%i] : {CELL}
              {extra if number else ""}
              gpu.return
            }}"""
            for number in range(kernels)
        ]
        variable = f'memref.global "private" @cell : {CELL} = dense<7>'
        source = "\n".join(["gpu.module @kernels {", variable, *functions, "}"])
        compiler.succeeds("- --target level-zero -O0 -o k.gab", stdin=source.encode())
        return f"k.gab {cpu} {LAUNCH}"

    return make


def test_an_entry_point_is_built_by_its_first_launch(run, launch):
    error = run.fails(launch(2), env={"GPUATOMIC_CPU_FAIL": "build"})
    assert "entry point 'k0': cannot build the module" in error
    assert "asks for this build to fail" in error


@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_nothing_else_is_built(run, launch, runtime):
    env = {"GPUATOMIC_CPU_FAIL": "build:2", "GPUATOMIC_CPU_RUNTIME": runtime}
    assert "7" in run.succeeds(launch(2), "--repeat 3", env=env).stdout.splitlines()


@pytest.mark.parametrize(
    ("kernels", "extra"), [(1, ""), (9, ""), (2, STORE)], ids=["one", "many", "shared-variable"]
)
def test_a_whole_module_is_built_at_load(run, launch, kernels, extra):
    error = run.fails(launch(kernels, extra), env={"GPUATOMIC_CPU_FAIL": "build"})
    assert "k.gab: cannot build the module" in error


@pytest.mark.parametrize("others", [0, 9], ids=["on-demand", "whole"])
def test_the_plain_form_runs_if_the_tuned_one_does_not_build(run, compiler, cpu, others):
    idle = "".join(f"gpu.func @idle{k}() kernel {{ gpu.return }}" for k in range(others))
    source = f"gpu.module @kernels {{ {COUNT} {idle} }}"
    compiler.succeeds("- --target level-zero -o k.gab", stdin=source.encode())
    words = f"k.gab {cpu} {COUNT_MANY}"
    assert "variant: count_looped" in run.succeeds(words).stderr
    done = run.succeeds(words, env={"GPUATOMIC_CPU_FAIL": "build"})
    assert "variant: count\n" in done.stderr and done.stdout == "131072\n"
