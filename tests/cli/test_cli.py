import json
import os
import subprocess
import sys

import numpy as np
import pytest

from gridfast._core import cpu
from gridfast.cli import main
from gridfast.cli._arguments import COMMANDS

COMMAND = [sys.executable, "-m", "gridfast"]
LINKS = "2\n-1 3 2 -1\n-1 4 -1 1\n1 -1 4 -1\n2 -1 -1 3\n"


@pytest.mark.parametrize(
    ("line", "text", "answer"),
    [
        ("fill", "4\n3 1 4 2\n", "3\n3 1\n3 4 4\n4 4 2 2\n"),
        ("cut -", "3\nDDD\nCDC\nDDD\n", "111\n221\n222\n"),
        ("cut", "2 3\n1 4 0\n2 2 1\n", "112\n222\n"),
        ("cut --parts 1,3", "CCCC", "1222\n"),
        ("cut --parts 10", "CCCCC\nCCCCC", "1 2 3 4 5\n10 9 8 7 6\n"),
        ("assemble", LINKS, "2 1\n4 3\n"),
        ("assemble --base 0", "-1 -1 1 -1\n-1 -1 -1 0\n", "1 0\n"),
        ("locate", "id,e\n7,9\n9,\n8,\n", "id,group,row,col\n7,1,0,0\n9,1,0,1\n8,2,0,0\n"),
        ("locate --grid", "id,south,east\n10,,20\n20,30,\n30,,\n", "10 20\n-1 30\n"),
        ("locate --group 2", "id,e\n7,9\n9,\n8,\n", "8\n"),
        ("locate --grid", LINKS, "2 1\n4 3\n"),
        ("grow --shape 1 6", "0 0 2\n0 5 3\n", "1 1 0 2 2 2\n"),
        ("grow --shape 1 6 --size 2", "Depots\nCol;Row\n5;0\n0;0\n", "2 2 0 0 1 1\n"),
        ("grow --shape 1 5", "0 0\n0 4\n", "1 1 1 2 2\n"),
    ],
)
def test_answers(run, line, text, answer):
    status, out, said = run(line, text)
    assert (status, out) == (0, answer)
    assert "gridfast:" not in said if line.startswith("grow") else not said


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (",,\n1,1,1\n,,\n", "0 0 0\n1 1 1\n0 0 0\n"),
        ("1,1,\n\n1,nan,\n", "1 1 0\n1 0 0\n"),
        ("# made by hand\n,1,1\n1,1,\n", "0 1 1\n1 1 0\n"),
        ("1,3,\n1,1,1\n", "1 1 1\n"),
        ("2 3\n1,1,nan\n1,1,1\n", "1 1 0\n1 1 1\n"),
    ],
)
def test_empty_cells_are_nan_where_that_marks_no_data(run, text, answer, separator):
    assert run("partition --parts 1 --nodata nan", text.replace(",", separator))[:2] == (0, answer)


@pytest.mark.parametrize(
    ("text", "warning"),
    [("1,1,1\n,,\n", "line 2, column 1: this row"), ("5,1,\n1,1,\n", "column 5: the last column")],
)
def test_an_empty_row_or_column_that_is_kept_is_warned_of(run, text, warning):
    assert warning in run("partition --nodata nan", text)[2]


@pytest.mark.parametrize("nodata", ["-3.4028235e+38", "-1e30"])
def test_a_negative_nodata_is_no_option(run, nodata):
    assert run(f"partition --nodata {nodata}", f"1 1 {nodata}\n")[:2] == (0, "1 2 0\n")


def test_nodata_must_be_a_number(run):
    status, _, messages = run("partition --nodata sea")
    assert (status, "--nodata: expected a number or nan, not 'sea'" in messages) == (2, True)


def test_the_summary_measures_against_the_shares(run):
    assert "imbalance 0.00%" in run("partition --parts 1,3 --tolerance 0", "1 1 1 1\n")[2]


def test_seeds_share_their_own_piece_of_the_mask(run, tmp_path):
    (tmp_path / "mask.csv").write_text("True,True,False,True,True,True\n")
    assert run("grow --mask mask.csv", "0 3\n0 0\n0 5\n")[:2] == (0, "2 2 0 1 1 3\n")
    messages = run("partition --mask mask.csv", "1 1 1 1 1 1\n")[2]
    assert "mask.csv: the mask is in 2 pieces" in messages
    assert "--islands drop" in messages


def test_an_answer_of_digits_may_have_any_name(run, tmp_path):
    (tmp_path / "answer.csv").write_text("1122\n")
    assert run("check cut - answer.csv", "CCCC\n") == (0, "OK\n", "")


def test_an_option_for_another_job_is_refused(run):
    status, _, messages = run("generate assemble 2 --missing 0.9")
    assert (status, "--missing is for locate" in messages) == (2, True)


def test_unequal_parts_are_warned_of(run):
    status, out, messages = run("cut", "CCC\nDDD\nDDD\n")
    assert (status, out) == (0, "112\n222\n222\n")
    assert "not equal: of 3, they weigh 2, 1" in messages


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        ("fill", "3\n1 2 2\n", "<stdin>, line 2, column 5: diagonal: entries 1 and 2 are both 2"),
        ("fill", " ".join(map(str, range(1, 50_000))), "at most 2,147,483,647"),
        (f"grow --shape {10**20} 2", "0 0\n", "at most 2,147,483,647"),
        ("grow --shape 3 3", "row,col\n0,0\n5,0\n", "line 3, column 1: seed 2, at (5, 0)"),
        ("grow --shape 3 3", "0 0 2\n2 2 0\n", "line 2, column 1: sizes: size 2 is 0"),
        ("grow --shape 3 3", "0,0\nrow,col\n2,2\n", "line 1, column 1: this line stands above"),
        ("cut --parts 5", "CD\nDC\n", "5 parts do not fit"),
        (
            "assemble",
            LINKS.replace("4 -1 1", "9 -1 1"),
            "line 3, column 4: the south link of piece 2",
        ),
        ("assemble", "e,w,s,n,id\n,1,,,2\n3,,,,1\n", "line 3, column 1: the east link of piece 1"),
        ("locate", "id,e\n7,9\n8,9\n9,\n", "line 3, column 3: pieces 7 and 8 both claim"),
        ("locate", "id,e\n7,\n8,\n7,\n", "line 4, column 1: ids: entries 0 and 2"),
        ("locate --group 3", LINKS, "no group 3"),
        ("partition", "1 1 1\n1 -9 1\n", "line 2, column 3: -9 at cell (1, 1) cannot be a weight"),
        ("partition --nodata 0", "1 0 1\n", "attach"),
        ("grow --shape 2 2", "0 0\n0 2\n", "seed 2"),
        ("grow --shape 2 2 --size 1", "0 0 1\n", "keep one of them"),
        ("grow --shape 2 2", "row,size\n0,1\n", "row and col"),
        ("fill missing.txt", "", "missing.txt: No such file"),
        ("fill -o missing/board.txt", "1", "missing/board.txt: No such file"),
        ("generate cut 100000", "", "at most 2,147,483,647"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_gives_one_line_and_no_answer(run, line, text, message):
    status, out, messages = run(line, text)
    assert (status, out, messages.count("\n")) == (1, "", 1)
    assert message in messages


@pytest.mark.parametrize(
    "line",
    ["", "nothing", "cut --parts 0", "cut --parts x", "fill -o a.xlsx", "check fill -", "bench x"],
)
def test_bad_usage(run, line):
    status, out, messages = run(line)
    assert (status, out) == (2, "")
    assert "usage: gridfast" in messages


@pytest.mark.parametrize("suffix", ["txt", "csv", "npy"])
@pytest.mark.parametrize(
    ("job", "size", "option"),
    [
        ("fill", "30", ""),
        ("cut", "9 30", "--parts 4"),
        ("cut", "30 1", "--parts 12"),
        ("assemble", "9 30", ""),
    ],
)
def test_generate_solve_and_check(run, job, size, option, suffix):
    for seed in (1, 2):
        assert run(f"generate {job} {size} --seed {seed} -o in{seed}.{suffix}")[:2] == (0, "")
    assert run(f"{job} in1.{suffix} {option} -o out.{suffix}")[:2] == (0, "")
    assert run(f"check {job} in1.{suffix} {option} out.{suffix}") == (0, "OK\n", "")
    status, _, message = run(f"check {job} in2.{suffix} out.{suffix} {option}")
    assert (status, "does not answer" in message) == (1, True)


def test_generated_pieces_are_located(run):
    assert run("generate locate 30 --missing 0.2 -o links.csv")[0] == 0
    assert run("locate links.csv -o places.npy")[0] == 0
    places = np.load("places.npy")
    assert len(np.unique(places[:, 1:], axis=0)) == len(places) > 300


def test_partition_with_a_mask_or_a_no_data_value(run, tmp_path):
    np.save("raster.npy", np.array([[0.5, 0.5, 1, -3.4e38]], np.float32))
    (tmp_path / "mask.csv").write_text("1,1,1,0\n")
    for line, text in [
        ("partition raster.npy --mask mask.csv", ""),
        ("partition raster.npy --nodata=-3.4e38", ""),
        ("partition --nodata nan", "0.5,0.5,1,NaN\n"),
    ]:
        status, out, summary = run(line, text)
        assert (status, out in ("1 1 2 0\n", "2 2 1 0\n")) == (0, True)
        assert summary.startswith("2 regions, all connected; boundary 1; imbalance 0.00%")
    assert "mask.csv is 1 x 4, but <stdin> is 1 x 3" in run("partition --mask mask.csv", "1 1 1")[2]


def test_grow_on_a_mask_warns_of_a_shortfall(run, tmp_path):
    (tmp_path / "mask.txt").write_text("CCCCD\n")
    status, out, message = run("grow --mask mask.txt", "0 0\n0 1\n")
    assert (status, out) == (0, "1 2 2 0 0\n")
    assert message.splitlines()[-1].startswith("gridfast: warning: ")


def test_bad_input_leaves_the_old_output(run, tmp_path):
    (tmp_path / "out.txt").write_text("old")
    assert run("fill -o out.txt", "1 1")[0] == 1
    assert (tmp_path / "out.txt").read_text() == "old"


def test_pictures(run, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    assert run("assemble -o picture.png", LINKS)[:2] == (0, "")
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert run("bench cut --cells 100 --repeats 1 --plot chart.svg")[0] == 0
    assert "pure Python" in (tmp_path / "chart.svg").read_text()
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, message = run("assemble -o other.png", LINKS)
    assert (status, "plot extra" in message) == (1, True)


def test_bench(run):
    status, out, messages = run("bench fill assemble --cells 100 1e3 --repeats 1 --json")
    report = json.loads(out)
    assert (status, messages, report["code_path"]) == (0, "", cpu.current_path())
    assert [(each["job"], each["cells"]) for each in report["timings"]] == [
        ("fill", 105),
        ("fill", 990),
        ("assemble", 100),
        ("assemble", 961),
    ]
    assert "speed-up" in run("bench cut --cells 1 --repeats 1")[1]


def test_bench_refuses_to_time_different_answers(run, monkeypatch):
    monkeypatch.setattr("gridfast.reference.snake_cut", lambda weights: weights)
    with pytest.raises(RuntimeError, match="disagree"):
        run("bench cut --cells 100")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(run, command):
    status, out, _ = run(f"{command} --help")
    assert (status, sys.modules[f"gridfast.cli.{command.replace('-', '_')}"].EXAMPLE in out) == (
        0,
        True,
    )


def test_the_path_can_be_forced():
    def version(path):
        environment = os.environ | {"GRIDFAST_PATH": path}
        return subprocess.run([*COMMAND, "--version"], env=environment, capture_output=True)

    assert b"(portable path)" in version("portable").stdout
    assert version("sse9").stderr.startswith(b"gridfast: error: GRIDFAST_PATH is 'sse9'")


@pytest.mark.parametrize(("command", "text"), [("fill", "1"), ("cut", "CC"), ("assemble", LINKS)])
def test_text_commands_do_not_import_numpy(command, text):
    line = [sys.executable, "-X", "importtime", *COMMAND[1:], command]
    done = subprocess.run(line, input=text, capture_output=True, text=True, check=True)
    assert "gridfast._exact" in done.stderr
    assert "numpy" not in done.stderr
    assert "typing" not in done.stderr.partition("gridfast")[2]


@pytest.mark.parametrize("line", ["fill", "generate cut 1000", "--help"])
def test_a_closed_pipe_ends_quietly(line):
    reader, writer = os.pipe()
    os.close(reader)
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(
        [*COMMAND, *line.split()], input=b"1", stdout=writer, stderr=subprocess.PIPE, env=buffered
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and terminals")
class TestStreams:
    @pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
    def test_a_full_disk_is_reported(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run(
                [*COMMAND, "fill"], input=b"1", stdout=full, stderr=subprocess.PIPE
            )
        assert done.returncode == 1
        assert done.stderr == b"gridfast: error: standard output: No space left on device\n"

    def test_a_terminal_is_told_that_input_is_awaited(self):
        keyboard, terminal = os.openpty()
        os.write(keyboard, b"2 1\n\x04")
        done = subprocess.run([*COMMAND, "fill"], stdin=terminal, capture_output=True, timeout=60)
        os.close(keyboard)
        os.close(terminal)
        assert (done.stdout, b"waiting for input" in done.stderr) == (b"2\n2 1\n", True)


def test_an_empty_file_name_is_not_standard_input(capsys):
    assert main(["partition", ""]) == 1
    assert "an empty file name" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["png", ".png"])
def test_a_chart_needs_a_name_and_a_suffix(run, name):
    status, _, said = run(f"bench cut --cells 1 --repeats 1 --plot {name}")
    assert (status, "--plot needs a file ending" in said) == (2, True)
