"""A service that has a user of its own gets its mounts through a user namespace."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from jobs.confinement.entering import means_here
from tests.jobs.service import ROOT
from tests.servers.git import write_files

# As root, and for itself alone, it first gives ssh an included file, as many distributions do.
_PROGRAM = """
import ctypes, os, subprocess, sys
from pathlib import Path
from jobs.confinement import entering, landlock, mounts
from jobs.confinement.rules import Access, Confinement, Means
from jobs.confinement.system import call

top, script = sys.argv[1:]
means = Means(landlock.usable_version(), mounts=True)
mounts.enter_namespace()
call("mount", "ssh", "/etc/ssh", "tmpfs", ctypes.c_ulong(0), "mode=755")
Path("/etc/ssh/ssh_config").write_text("Include more*")
Path("/etc/ssh/more.conf").write_text("Port 2222")
os.setresgid(65534, 65534, 65534)
os.setresuid(65534, 65534, 65534)
call("prctl", 4, 1, 0, 0, 0)  # PR_SET_DUMPABLE, which a change of user clears.
entering.confine(Confinement({"/": Access.WRITE, f"{top}/data": Access.NONE, f"{top}/data/home": Access.WRITE}, means))
subprocess.run(["/bin/sh", "-c", script], cwd=f"{top}/data/home", env={"PATH": "/usr/bin:/bin"})
"""


@pytest.mark.skipif(os.geteuid() or not means_here().mounts, reason="It takes root to become another user")
def test_it_is_confined_and_ssh_still_reads_its_settings():
    with tempfile.TemporaryDirectory() as top:
        write_files(Path(top), {"data/key": "made-up key", "data/home/own": "own\n"})
        for path in (Path(top), *Path(top).rglob("*")):
            os.chown(path, 65534, 65534)
        script = f"cat ../key own; echo new > {top}/new; cat {top}/new; ssh -G localhost | grep '^port'"
        script += "; grep CapEff /proc/self/status"
        done = subprocess.run([sys.executable, "-c", _PROGRAM, top, script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["own", "new", "port", "2222", "CapEff:", "0" * 16], done.stderr
