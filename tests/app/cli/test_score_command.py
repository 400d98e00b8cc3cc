import csv
import io
import json
import re
import shlex
from pathlib import Path

import parselmouth
import pytest
from openpyxl import Workbook
from rich.console import Console
from typer.testing import CliRunner

from tests.sample_reports import learner_report
from wellheard.errors import TextError
from wellheard.report import Report
from wellheard_app.cli import app, main
from wellheard_app.cli.score.manifest import Recording, read_manifest
from wellheard_app.cli.score.terminal_report import render

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
ONE_FILE, MANY_FILES = (shlex.split(line) for line in re.findall("^wellheard (.+)", PAGE, re.M))


@pytest.fixture
def run(assessor, monkeypatch, tmp_path):
    """Runs the command in an empty folder, on the models that the other tests have loaded."""
    monkeypatch.setattr("wellheard.pipeline.assessor.Assessor", lambda **settings: assessor)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def reports(result):
    return [Report.model_validate_json(line) for line in result.stdout.splitlines()]


def printed(name, report):
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        console.print(render(name, report))
    return capture.get()


def test_one_file_gets_a_readable_report(run):
    result = run(*ONE_FILE)
    assert (result.exit_code, result.stderr) == (0, "")
    assert re.search(r"Comprehensibility \d\.\d of 9", result.stdout)
    assert "Articulation rate" in result.stdout


def test_a_manifest_gets_a_report_for_each_line_whatever_is_wrong_with_it(run):
    good = re.findall(r"^\{.+", PAGE, re.M)
    bad = [
        "not json",
        '{"audio": "missing.wav"}',
        '{"audio": "recordings.jsonl"}',
        '{"audio": "tests/clips/word.opus", "text": "你好"}',
    ]
    Path("recordings.jsonl").write_text("\n".join([*bad, *good, good[0]]), encoding="utf-8")
    result = run(*MANY_FILES)

    reasons = ["bad_manifest_line", "unreadable_file", "not_audio", "text_not_english"]
    assert [report.reason for report in reports(result)] == [*reasons, None, None, None]
    assert "breakfast" in reports(result)[5].transcript
    assert (result.exit_code, result.stderr) == (0, "Scored 3 of 7 recordings.\n")
    with Path("scores.csv").open(encoding="utf-8-sig", newline="") as table:
        assert [row["reason"] for row in csv.DictReader(table)] == [*reasons, "", "", ""]
    grids = sorted(Path("grids").iterdir())
    assert [grid.name.partition(".")[0] for grid in grids] == ["kitchen", "word-2", "word"]
    assert parselmouth.read(str(grids[0])).xmax == reports(result)[5].duration_s


def test_an_unreadable_file_fails_the_run_but_does_not_stop_it(run):
    files = ["missing.wav", "tests/clips/word.opus"]
    result = run("score", *files, "--text", "Wonderful", "--json", "--listener")
    missing, word = reports(result)
    assert (result.exit_code, missing.reason) == (1, "unreadable_file")
    assert word.listener.transcript.lower() == "wonderful"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either recordings or --manifest"),
        (["a.wav", "--manifest", "taken.wav"], "either recordings or --manifest"),
        (["--manifest", "taken.wav", "--text", "Hi"], "leave out --text"),
        (["a.wav", "--listener"], "add --text"),
        (["a.wav", "--text", "Hi", "--prompt", "Why?"], "either --text or --prompt"),
        (["--csv", "taken.wav", "a.wav"], "would overwrite"),
        (["a.wav", "--csv", "t.csv", "--words-csv", "./t.csv"], "also uses"),
    ],
)
def test_a_mistaken_command_is_explained(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("taken.wav").write_bytes(b"RIFF")
    result = CliRunner().invoke(app, ["score", *arguments], env={"COLUMNS": "200"})
    assert result.exit_code == 2
    assert cause in result.stderr
    assert Path("taken.wav").read_bytes() == b"RIFF"


def test_a_bad_text_or_output_stops_the_run_before_it_starts(tmp_path):
    result = CliRunner().invoke(app, ["score", "a.wav", "--text", "?"])
    assert isinstance(result.exception, TextError)
    (tmp_path / "file").touch()
    result = CliRunner().invoke(app, ["score", "a.wav", "--csv", f"{tmp_path}/file/scores.csv"])
    assert result.exception.code == "unwritable_file"


def test_a_manifest_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a.wav").touch()
    lines = [{"audio": "a.wav", "text": "Hi", "id": 7}, {"audio": "b.wav", "text": " "}]
    manifest = tmp_path / "m.jsonl"
    manifest.write_bytes("\r\n\r\n".join(map(json.dumps, lines)).encode("utf-8-sig"))
    assert read_manifest(manifest) == [
        Recording("a.wav", tmp_path / "a.wav", "Hi", fields={"id": 7}),
        Recording("b.wav", Path("b.wav"), None),
    ]


def test_a_manifest_may_be_one_json_list(tmp_path):
    manifest = tmp_path / "m.json"
    manifest.write_text(json.dumps([{"audio": "a.wav", "Text": "Hi"}, {"text": "No"}], indent=2))
    good, bad = read_manifest(manifest)
    assert good == Recording("a.wav", Path("a.wav"), "Hi")
    assert bad.error.code == "bad_manifest_line"


@pytest.mark.parametrize(
    "line", [b"[]", b"{}", b'{"audio": 5}', b'{"audio": "a\\u0000"}', b'{"audio": "caf\xe9"}']
)
def test_a_bad_manifest_line_is_named(line, tmp_path):
    (tmp_path / "m.jsonl").write_bytes(b"\n" + line)
    (recording,) = read_manifest(tmp_path / "m.jsonl")
    assert recording.error.message.startswith("Line 2 ")


def test_the_report_reads_without_colour():
    output = printed("a.wav", learner_report())
    assert "I *think* the children *really* found +found *bugs* under the [old] table" in output
    assert re.search(r"think +0\.3 s +73 +80% +/θ/ as /s/", output)
    points = {each.name: each.contribution for each in learner_report().comprehensibility.features}
    assert re.search(rf"Sound accuracy .* {points['phone_accuracy']:.2f} +█+│", output)
    assert re.search(rf"Rhythm and tune .* \+{points['prosody']:.2f} +│█+\s", output)
    assert '1. Practise the sound /ɹ/, as in "red".' in output


def test_a_file_name_cannot_command_the_terminal():
    output = printed("[red]\x1b[2J.wav", Report.unscorable("not_audio", "[/bold]\x1b[2J"))
    assert "\x1b" not in output
    assert "[red]" in output
    assert "[/bold]" in output


def test_a_terminal_with_no_ipa_still_gets_its_report(run, monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr("sys.stdout", output)
    monkeypatch.setattr("sys.argv", ["wellheard", "score", "zoë.wav"])
    with pytest.raises(SystemExit):
        main()
    assert b"zo?.wav" in output.buffer.getvalue()


def test_an_error_cannot_command_the_terminal(monkeypatch):
    monkeypatch.setattr("sys.argv", ["wellheard", "score", "a.wav", "--text", "wind[W \x1b[31m]"])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert stopped.value.code.startswith('Error: " [31M"')


@pytest.mark.parametrize("key", ["text", "Text", "transcript", "reference_text"])
def test_the_text_is_found_under_its_usual_names(key, tmp_path):
    (tmp_path / "m.jsonl").write_text(json.dumps({"Audio": "a.wav", key: "Hi"}))
    (tmp_path / "m.csv").write_text(f"Our study\nFile;{key}\na.wav;Hi\n")
    expected = [Recording("a.wav", Path("a.wav"), "Hi")]
    assert read_manifest(tmp_path / "m.jsonl") == read_manifest(tmp_path / "m.csv") == expected


def test_a_manifest_with_a_misspelt_text_says_so(run):
    Path("m.jsonl").write_text(
        '{"audio": "a", "txet": "Hi", "n": 1}\n{"audio": "b", "text": "Hi", "n": 2}'
    )
    assert (
        "free speech. If one of the other fields (txet)"
        in run("score", "--manifest", "m.jsonl").stderr
    )


def read_csv(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def test_a_workbooks_own_columns_reach_every_table(run):
    long_name = "é" * 120 + ".opus"
    Path(long_name).symlink_to(ROOT / "tests/clips/word.opus")
    book = Workbook()
    book.active.append(["speaker", "audio", "text", "score"])
    book.active.append(["ana", long_name, "Wonderful", 7])
    book.active.append(["bo", None, "Wonderful"])
    book.save("m.xlsx")
    tables = ["--csv", "r.csv", "--words-csv", "w.csv", "--phones-csv", "p.csv"]
    run("score", "--manifest", "m.xlsx", *tables, "--textgrid", "grids")

    recordings, (word,), phones = map(read_csv, ["r.csv", "w.csv", "p.csv"])
    assert [(row["speaker"], row["message"]) for row in recordings] == [
        ("ana", ""),
        ("bo", "Row 3: The audio is missing."),
    ]
    assert (word["word"], word["speaker"], word["manifest_score"]) == ("Wonderful", "ana", "7")
    assert " ".join(row["phone"] for row in phones) == word["phones"]
    assert word["phones"].startswith("W AH N D")
    assert len(list(Path("grids").iterdir())) == 1


def test_choices_prompts_and_accents_are_read_from_either_kind_of_manifest(tmp_path):
    lines = [
        {"audio": "a.wav", "choices": ["ship", "sheep"], "accent": "British"},
        {"audio": "b.wav", "prompt": "Why?", "accent": "Thai"},
    ]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, lines)))
    table = "audio,choices,prompt,accent\na.wav,ship | sheep,,British\nb.wav,,Why?,Thai\n"
    (tmp_path / "m.csv").write_text(table)
    drill, answer = read_manifest(tmp_path / "m.csv")
    assert [drill, answer] == read_manifest(tmp_path / "m.jsonl")
    assert (drill.choices, drill.accent) == (["ship", "sheep"], "british")
    assert (answer.prompt, answer.accent, answer.fields) == ("Why?", None, {"accent": "Thai"})


def test_the_report_shows_what_a_listener_would_make_of_it():
    document = learner_report().model_dump()
    document["choice"] = {"heard": None, "options": [{"text": "[b]ship", "probability": 0.25}]}
    think, _, children, really = document["words"][1:5]
    think |= {"understood": 12, "heard_as": "sink"}
    children["understood"] = 30
    really["phones"][0]["severity"] = "slight"
    output = printed("a.wav", Report.model_validate(document))
    assert "Heard none of the choices  ([b]ship 25%)" in output
    assert re.search(r'think .* 12% +"sink"', output)
    assert re.search(r"children .* 30% +hard to catch", output)
    assert "/ɹ/ as /l/ (slight)" in output


def test_free_speech_gets_its_topic_and_vocabulary(run):
    prompt = ["--prompt", "Tell me about your breakfast.", "--csv", "r.csv"]
    assert "is on its topic" in run("score", "tests/clips/kitchen.opus", *prompt).stdout
    (row,) = read_csv("r.csv")
    assert row["topic_verdict"] == "on_topic"
    assert int(row["vocabulary_words"]) > 5
