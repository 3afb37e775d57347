"""The manual's commands run, its links lead somewhere, and its command reference is current.

A shell block is fenced as `sh`, or indented. A page's blocks run in order, in one folder. A block
that cannot run starts with "# Not run by the tests: REASON".
"""

import os
import re
import shutil
import subprocess
import sys

from harness import KILN, ROOT, KilnTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = re.compile(r"# Not run by the tests: \S")
FENCED = r"^```(?P<language>\w*)\n(?P<fenced>.*?)^```$"
INDENTED = r"(?<=\n\n)(?P<indented>(?:    [^\n]*\n)+)"

# These start in an empty folder. The other pages speak of the reader's own files.
TUTORIALS = {"README", "installing", "pipelines", "regression", "datasets", "determinism"}
# project/test_library.py runs these.
NEED_INSTALLING = {"library", "plugins"}
READERS_FILES = """
kiln init shatter -o . && kiln init dice -o scene.yaml
kiln cook meshes/arch.obj --fit 0.4 --center -o arch.h5
for name in cow.obj cup.obj mug.obj rock.obj bricks.obj part.stl scan.ply chest.glb ruin.glb; do
  kiln export arch.h5 -o $name
done
cp cow.obj barrel.fbx && cp -r meshes props
kiln fracture arch.h5 --chunks 8 -o cow.h5
for name in wall beam rock; do cp cow.h5 $name.h5; done
kiln export wall.h5 -o edited.json
echo '<svg viewBox="0 0 2 2"><path d="M0 1 L2 1 M0.1 0 L0.3 2"/></svg>' | tee crack.svg >stones.svg

kiln init rubble | kiln simulate --set duration=0.6 --set record.contacts=true -o run.h5
for name in new old dataset; do cp run.h5 $name.h5; done
c++ -std=c++20 -shared -fPIC -I"$ROOT/include" "$ROOT/examples/library/pipe.cpp" -o pipe.so
mkdir golden && cp run.h5 golden/ && kiln simulate scene.yaml -o golden.h5
for shard in 0 1; do kiln simulate scene.yaml --shard $shard/2 -o 'dice-{shard}.h5'; done
"""

# Pictures of full size would take most of the time. Of two sizes, the last wins.
PRELUDE = """
set -euo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
kiln() { if [[ $1 == render ]]; then command kiln "$@" --size 64x48; else command kiln "$@"; fi; }
"""


def shell_blocks(text):
    blocks = re.finditer(f"{FENCED}|{INDENTED}", text, re.M | re.S)
    return [
        block["fenced"] or re.sub(r"(?m)^    ", "", block["indented"])
        for block in blocks
        if block["language"] in (None, "", "sh", "bash")
    ]


def without_code(text):
    return re.sub(FENCED, "", text, flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_code(page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(KilnTest):
    def setUp(self):
        super().setUp()
        self.texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
        programs = self.folder / "bin"
        programs.mkdir()
        (programs / "kiln").symlink_to(KILN)
        (programs / "python3").symlink_to(sys.executable)
        self.environment = os.environ | {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "ROOT": str(ROOT),
        }

    def bash(self, script, folder):
        folder.mkdir(exist_ok=True)
        return subprocess.run(
            ["bash", "-c", PRELUDE + script],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )

    def test_a_wrong_command_is_noticed(self):
        page = "Text\n\n    kiln cook no.obj | cat\n    true\n\n```yaml\na:\n\n    b: 1\n```\n"
        blocks = shell_blocks(page + "```sh\nkiln bake\n```\n")
        self.assertEqual([self.bash(block, self.folder).returncode for block in blocks], [2, 2])

    def test_every_command_runs(self):
        made = self.bash(READERS_FILES, self.folder / "reader")
        self.assertEqual(made.returncode, 0, made.stderr)
        ran = left_out = 0
        for page, text in self.texts.items():
            blocks = shell_blocks(text)
            runnable = [block for block in blocks if not NOT_RUN.match(block)]
            ran += len(runnable)
            left_out += len(blocks) - len(runnable)
            self.assertTrue(runnable or page.stem not in TUTORIALS, page)
            if not runnable or page.stem in NEED_INSTALLING:
                continue
            with self.subTest(page.name):
                folder = self.folder / page.name
                if page.stem not in TUTORIALS:
                    shutil.copytree(self.folder / "reader", folder)
                done = self.bash("".join(runnable), folder)
                self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        self.assertLess(left_out, ran / 3)

    def test_every_option_that_is_named_exists(self):
        """This reaches the commands in sentences, and in the blocks that do not run."""
        reference = self.kiln("help", "--markdown").stdout.decode()
        sections = dict(re.findall(r"^## (\w+)\n(.*?)^```", reference, re.M | re.S))
        options = {name: set(re.findall(r"--[\w-]+", text)) for name, text in sections.items()}
        mention = rf"\bkiln ({'|'.join(options)}) ([^`|&;#\n]*)"
        for page, text in self.texts.items():
            for command, arguments in re.findall(mention, text):
                named = set(re.findall(r"(?<!\S)--[a-z][\w-]*", arguments)) - {"--help"}
                self.assertLessEqual(named, options[command], f"{page.name}: kiln {command}")

    def test_every_link_leads_somewhere(self):
        linked = set()
        for page, text in self.texts.items():
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", without_code(text)):
                path, _, anchor = link.partition("#")
                target = (page.parent / path).resolve() if path else page
                with self.subTest(f"{page.name}: {link}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
                if page == PAGES[0]:
                    linked.add(target)
        self.assertEqual(set(PAGES[1:]) - linked, set(), "the README lists every page")

    def test_the_command_reference_is_current(self):
        self.assertEqual(
            self.kiln("help", "--markdown").stdout.decode(),
            self.texts[ROOT / "docs" / "commands.md"],
            "run: build/kiln help --markdown -o docs/commands.md",
        )
