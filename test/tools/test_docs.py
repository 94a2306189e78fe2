"""The manual: its generated pages are current, its examples run, and its links lead somewhere."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GENERATOR = runpy.run_path(ROOT / "docs" / "generate.py")
BIN = GENERATOR["BIN"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES = [page for page in PAGES if page.exists()]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


def on(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def has_commands(page):
    return any(language in ("bash", "console") for language, _ in BLOCK.findall(page.read_text()))


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_a_generated_page_is_current(name):
    written = GENERATOR["PAGES"][name]()
    assert (ROOT / "docs" / name).read_text() == written, "run docs/generate.py"


def run_shell(folder, script):
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def check_transcript(folder, text):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$\n].*\n)*)", text, re.M):
        done = run_shell(folder, command)
        pattern = ".*".join(map(re.escape, shown.strip().split("...")))
        assert re.fullmatch(pattern, done.stdout.strip(), re.S), f"{command}\n{done.stdout}"
        assert done.returncode == ("error:" in shown), command


@on([page for page in PAGES if has_commands(page)])
def test_the_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(BIN.parent)
    for language, text in BLOCK.findall(page.read_text()):
        if language == "mlir" and (name := re.match(r"// (\S+\.mlir)\n", text)):
            (tmp_path / name[1]).write_text(text)
        elif language == "console":
            check_transcript(tmp_path, text)
        elif language == "bash":
            done = run_shell(tmp_path, text)
            assert done.returncode == 0, text + done.stdout


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@on(PAGES)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in get_anchors(target), f"{path}#{anchor}"
