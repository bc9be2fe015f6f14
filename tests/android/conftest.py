import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1] / "android_demo"
DEPS = PROJECT / "build" / "deps"


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"no {', '.join(missing)}: install android_demo/debian-packages.txt")


def run(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*arguments):
    """One worker at a time, since all fetch and build in the same folder."""
    with FileLock(PROJECT / "build" / "make.lock"):
        run("make", "-C", PROJECT, *arguments)


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    """Runs Java with the app's core, its JUnit tests and the TFLite API on the class path."""
    require("javac", "mvn", "make", "unzip")
    classes = tmp_path_factory.mktemp("classes")
    make("test-classes", f"TEST_CLASSES={classes}")
    # Android's own org.json comes from android.jar.
    jars = [classes, *DEPS.glob("*.jar"), *DEPS.glob("*/classes.jar")]
    path = os.pathsep.join(map(str, jars))
    return lambda *arguments, **variables: run("java", "-cp", path, *arguments, **variables)


@pytest.fixture(scope="session")
def android_runtime(java):
    """A library path on which the APK's x86_64 TFLite, unchanged, loads in a desktop JVM."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("Android's x86_64 library can be loaded only on x86_64 Linux")
    require("gcc", "nm")
    make("desktop-runtime")
    return PROJECT / "build" / "bionic"
