import json
from contextlib import suppress

import pytest
from handins import bot, notebook
from hypothesis import given, settings
from hypothesis import strategies as st

from compete.entrants.handins.notebooks import convert_notebook
from compete.referee.launcher import LoadError

USES_AT = bot(pick="AT")


def thrown(*cells):
    files, notes = convert_notebook(notebook(*cells).encode(), name="n.ipynb")
    exec(files["n.py"], names := {})
    state = type("State", (), {"legal_moves": lambda *_: []})()
    entry = names["Entry"]()
    entry.seat = 0
    return entry.choose(state), notes


@pytest.mark.parametrize(
    ("cell", "left_out"),
    [
        ("%time AT = min(7, 8)", ""),
        ("AT = %time min(7, 8)", ""),
        ("%%time\n%%capture\nAT = 7", ""),
        ("import sys\nIN_COLAB = 'google.colab' in sys.modules\nAT = 7", ""),
        ("AT = len('''\n!1\n%ab''')", ""),
        ("AT = (15\n% 8)", ""),
        ("!pip install numpy \\\n    scipy\nAT = 7", "`!pip install numpy scipy`"),
        ("if True:\n    %matplotlib inline\nAT = 7", "`%matplotlib inline`"),
        ("listed = !ls\nAT = 7", "`!ls`"),
        (
            "from google.colab import drive\ndrive.mount('/a')\nAT = 7",
            "`from google.colab import drive`, `drive.mount('/a')`",
        ),
    ],
)
def test_the_python_beside_a_magic_is_kept_and_the_rest_is_reported(cell, left_out):
    notes = [f"code cell 1 of n.ipynb plays without {left_out}"] if left_out else []
    assert thrown(cell, USES_AT) == (7, notes)


def test_a_bot_sees_what_later_cells_set_and_every_other_cell_is_reported():
    cells = [
        "import math\nTABLE = [1]\ndef scale():\n    return 1",
        bot(pick="math.floor(TABLE[0] * scale())"),
        "%%bash\nls",
        "never ran (",
        "TABLE[0] = 3",
        "import math, a_plotting_library",
        "def scale():\n    return 5",
        "raise SystemExit",
    ]
    assert thrown(*cells) == (
        15,
        [
            "code cell 3 of n.ipynb plays without `%%bash`",
            "n.ipynb plays without code cell 4, for not being valid Python",
            "n.ipynb plays without code cells 6, 8, for setting nothing that the bot uses",
        ],
    )


@pytest.mark.parametrize(
    "cell",
    [
        "TABLE.update(at=7)",
        "for step in range(6):\n    TABLE['at'] += 1",
        "_, TABLE['at'] = 0, 7",
        "def train():\n    TABLE['at'] = 7\ntrain()",
        "def train():\n    global TABLE\n    TABLE = {'at': 7}\nloss = train()",
        "def train(model):\n    model.update(at=7)\nprint(train(model=TABLE))",
        "def step():\n    TABLE['at'] = 7\ndef train():\n    step()\ntrain()",
    ],
)
def test_a_later_cell_that_fills_in_what_the_bot_uses_is_kept(cell):
    start, entry = "import math\nTABLE = {'at': 1}", bot(pick="math.floor(TABLE['at'])")
    tryout = "math.sqrt(-1)\ndef reset():\n    TABLE.clear()"
    note = "n.ipynb plays without code cell 4, for setting nothing that the bot uses"
    assert thrown(start, entry, cell, tryout) == (7, [note])


def test_a_later_cell_that_fits_a_model_is_kept_and_one_that_only_reads_it_is_not():
    model = "class Model:\n    at = 1\n    def fit(self):\n        self.at = 7\nMODEL = Model()"
    report = "def report(model):\n    rows = []\n    rows.append(model.at / 0)\nreport(MODEL)"
    note = "n.ipynb plays without code cell 4, for setting nothing that the bot uses"
    assert thrown(model, bot(pick="MODEL.at"), "history = MODEL.fit()", report) == (7, [note])


def test_check_and_run_report_what_is_left_out_and_a_last_cell_may_choose(arena):
    cells = [bot(), bot("Other", pick="None"), "raise SystemExit", "BOT = Entry"]
    arena.drop("ada.ipynb", notebook(*cells))
    flags = ["--game", "rpsls", "--option", "rounds=1"]
    note = "ada.ipynb plays without code cell 3"
    [said] = json.loads(arena.cli_here("check", "ada", *flags, "--json").stdout)["notes"]
    assert note in said
    assert note in arena.cli_here("run", *flags, "--jobs", 1, "--matches", 1).output


def test_a_notebook_of_countless_magics_is_refused_at_once():
    with pytest.raises(LoadError, match="too many magics"):
        convert_notebook(notebook("!ls\n" * 5000).encode(), name="n.ipynb")


PIECES = ["%%time\n", "%time ", "%%writefile ", "!", "?", "x = ", "(", "'''", "\\\n", "\n", "  "]
PIECES += ["if x:", "import google.colab", "get_ipython().a()", "def agent(obs): x", "\0", "%run a"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=3))
def test_no_cell_gives_anything_but_files_or_a_refusal(cells):
    with suppress(LoadError):
        files, _ = convert_notebook(notebook(*cells).encode(), name="n.ipynb")
        assert all(isinstance(text, str) for text in files.values())
