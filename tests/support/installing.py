"""Installing a game's package with pip, into a folder of its own and with no network."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest


def python(*arguments, **keywords):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(package, scratch):
    """Give the folder in which it was installed. It is built from a copy, as pip leaves litter."""
    if not (find_spec("pip") and find_spec("setuptools")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs pip and setuptools")
    source = shutil.copytree(package, scratch / "source")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    python("-m", "pip", "install", *offline, "--target", scratch / "installed", source)
    shutil.rmtree(source)
    return scratch / "installed"


def add_to_path(arena, folder):
    earlier = arena.environment.get("PYTHONPATH")
    arena.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), earlier]))


def run_its_tests(package):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return python("-B", "-m", "pytest", "-p", "no:cacheprovider", cwd=package, env=environment)
