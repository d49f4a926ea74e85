"""Leaves numba out on musl, as on Alpine. It has no wheel there, and no marker can say so."""

import platform
import sys

from setuptools import setup
from setuptools.config.setupcfg import read_configuration

if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
    needs = read_configuration("setup.cfg")["options"]["install_requires"]
    setup(install_requires=[each for each in needs if not each.startswith("numba")])
else:
    setup()
