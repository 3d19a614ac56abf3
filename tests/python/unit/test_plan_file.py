from __future__ import annotations

import errno
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from ansible_collections.kubego.core.plugins.plugin_utils.plan import files


class FileTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name, "plan.json")
        self.path.write_text('{"complete": true}')
        full_disk = mock.patch("tempfile.mkstemp", side_effect=OSError(errno.ENOSPC, "No space"))
        full_disk.start()
        self.addCleanup(full_disk.stop)

    def test_an_earlier_plan_is_removed_if_the_new_one_cannot_be_written(self) -> None:
        with self.assertRaisesRegex(OSError, "No space"):
            files.write("{}", str(self.path))
        self.assertFalse(self.path.exists())

    def test_an_earlier_plan_that_cannot_be_removed_ends_the_run(self) -> None:
        with mock.patch("os.unlink", side_effect=PermissionError), self.assertRaisesRegex(SystemExit, "earlier"):
            files.write("{}", str(self.path))
