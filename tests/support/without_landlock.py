"""Runs a command as on a kernel that has no Landlock; or, after --rules, as on a file system where
its rules are accepted and open nothing."""

import errno
import os
import sys

import pyseccomp

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
if sys.argv[1] == "--rules":
    del sys.argv[1]
    rules.add_rule(pyseccomp.ERRNO(0), "landlock_add_rule")
else:
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
