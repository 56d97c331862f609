"""The check of the ABI fails when it should. Each test edits a copy of the headers."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

# A header, a pattern in it, what replaces that, and what the check must then say.
BREAKS = [
    ("token.h", r"SJ_API void sj_wipe.*", "", "removed export sj_wipe"),
    ("core.h", r"uint64_t sj_now", "uint32_t sj_now", "changed export sj_now"),
    ("address.h", r"equal\(const ", "equal(", "changed export sj_address_equal"),
    ("core.h", r"SJ_ERR_FULL = 6", "SJ_ERR_FULL = 60", "changed constant SJ_ERR_FULL"),
    ("event.h", r"(?=SJ_REASON_DESYNC =)", "SJ_REASON_NEW = 16,",
     "repeated constant SJ_REASON_NEW: sj_reason 16 is already SJ_REASON_NO_MEMORY"),
    ("token.h", r"MAX_SERVERS 32", "MAX_SERVERS 16", "changed constant SJ_TOKEN_MAX_SERVERS"),
    ("core.h", r"level, const char \*line", "level", "changed type sj_log_fn"),
    ("status.h", r"float loss", "uint32_t loss", "changed field sj_link_status.loss"),
    ("voice/scene.h", r"x, y, z", "x, z, y", "changed field sj_voice_position.y"),
    ("event.h", r"\} sj_peer", "int more; } sj_peer", "changed struct sj_peer"),
    ("schema.h", r"\} sj_bytes", "int more; } sj_bytes", "changed struct sj_bytes"),
    ("event.h", r"(?=uint64_t client_id; +/)", "int gap[0];", "inserted field sj_event.gap"),
    ("schema.h", r"#define SJ_BLOCK_TYPE.*", "", "removed macro SJ_BLOCK_TYPE"),
    ("stream.h", r"sj_stream_bits16", "sj_stream_short", "removed inline sj_stream_bits16"),
    ("voice/scene.h", r"listener,\s+uint32_t speaker", "speaker, uint32_t listener",
     "changed export sj_voice_scene_mute_pair"),
    ("fleet/http.h", r"PLAIN_HTTP = 1", "PLAIN_HTTP = 2", "changed constant SJ_FLEET_ALLOW_PLAIN"),
]


class Check(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        for folder in "include", "compat/include", "tests/abi":
            shutil.copytree(SOURCE / folder, self.root / folder)

    def edit(self, header: str, pattern: str, replacement: str) -> None:
        path = self.root / "include/sanjuro" / header
        text, count = re.subn(pattern, replacement, path.read_text())
        self.assertGreater(count, 0, f"{header} has no {pattern}")
        path.write_text(text)

    def check(self, status: int, *arguments: str) -> str:
        done = subprocess.run(
            [sys.executable, SOURCE / "scripts/abi.py", "--root", self.root, *arguments],
            capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def record(self) -> str:
        return (self.root / "tests/abi/sanjuro.txt").read_text()

    def test_each_break_is_named_and_cannot_be_recorded(self) -> None:
        before = self.record()
        for header, pattern, replacement, _ in BREAKS:
            self.edit(header, pattern, replacement)
        said = self.check(1, "--record")
        for *_, complaint in BREAKS:
            self.assertIn(complaint, said)
        self.assertEqual(self.record(), before)

    def test_additions_fail_until_recorded_and_a_spare_field_may_be_put_to_use(self) -> None:
        self.edit("client.h", r"\} sj_client_config;",
                  "void *more; } sj_client_config; SJ_API int sj_more(int count);")
        self.edit("server.h", r"void \*reserved", "void *in_use")
        said = self.check(1)
        self.assertIn("added field sj_client_config.more", said)
        self.assertIn("added export sj_more", said)
        self.assertIn("added field sj_server_config.in_use", said)
        self.assertIn("abi.py --record", said)
        self.check(0, "--record")
        self.assertIn("export sj_more: int (int count)\n", self.record())

    def test_each_struct_that_may_grow_is_checked_for_padding(self) -> None:
        records = "".join(path.read_text() for path in SOURCE.glob("tests/abi/*.txt"))
        growing = set(re.findall(r"struct (\w+): may grow", records))
        layout_test = (SOURCE / "tests/base/layout_test.c").read_text()
        checked = set(re.findall(r"EXPECT_PADDING\((\w+), false\)", layout_test))
        # It ends in padding, which does no harm: only the library ever fills one in.
        self.assertEqual(growing - checked, {"sj_identity"})

    def test_a_missing_symbol_and_a_stray_one_are_named(self) -> None:
        library = str(self.root / "libsanjuro.so")
        subprocess.run([os.environ.get("CC", "cc"), "-shared", "-o", library, "-x", "c", "-"],
                       input=b"void sj_now(void) {} void sj_stray(void) {}", check=True)
        said = self.check(1, library)
        self.assertIn("does not export sj_version\n", said)
        self.assertIn("exports sj_stray,", said)
        self.assertNotIn("sj_now", said)


if __name__ == "__main__":
    unittest.main()
