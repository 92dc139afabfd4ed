"""scripts/release, on a copy of the files that it reads."""

import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def released(tmp_path):
    """A checkout whose version, 1.9.0, has just been released."""
    for directory in "scripts", "sql/extension":
        shutil.copytree(CHECKOUT / directory, tmp_path / directory)
    for name in "Makefile", "core.mk":
        shutil.copy(CHECKOUT / name, tmp_path)
    (tmp_path / "src").mkdir()
    set_version(tmp_path, "1.9.0")
    assert release(tmp_path, "record") == (0, "")
    return tmp_path


def set_version(checkout, version):
    (checkout / "pg_unsupervised.control").write_text(f"default_version = '{version}'\n")
    (checkout / "META.json").write_text(f'"version": "{version}"\n' * 2)
    (checkout / "CHANGELOG.md").write_text(f"## {version}\n")


def release(checkout, action):
    result = subprocess.run([checkout / "scripts/release", action], capture_output=True, text=True, check=False)
    return result.returncode, result.stderr


def assert_refused(checkout, message):
    for action in "check", "record":
        status, errors = release(checkout, action)
        assert status == 1
        assert message in errors


def test_a_change_needs_a_new_version(released):
    assert release(released, "check") == (0, "")
    change = "CREATE FUNCTION one() RETURNS int RETURN 1;\n"
    (released / "sql/extension/one.sql").write_text(change)
    assert_refused(released, "changed after 1.9.0 was released")
    set_version(released, "1.10.0")
    assert release(released, "check") == (0, "")


def test_the_version_cannot_go_back(released):
    set_version(released, "1.8.0")
    assert_refused(released, "1.9.0 has been released")


@pytest.mark.parametrize("name", ["META.json", "CHANGELOG.md"])
def test_other_files_must_name_the_version(released, name):
    (released / name).write_text("")
    assert_refused(released, name)
