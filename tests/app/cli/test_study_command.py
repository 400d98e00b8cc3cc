import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.sample_reports import sample_report
from wellheard.errors import WellheardError
from wellheard_app.cli import app
from wellheard_app.cli.study import run as study_run

ANNOTATIONS = """speaker,first_language,utterance,canonical,perceived
ana,Spanish,one,th ih ng k sp th ih n,t iy ng k sp t iy n
bo,Mandarin,one,th ih ng k sp th ih n,s ih ng sil sp s ih n
cy,spanish,one,th ih ng k sp th ih n,t iy ng k sp th iy n
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shared_models(assessor, monkeypatch):
    monkeypatch.setattr(study_run, "load_assessor", lambda settings: assessor)
    monkeypatch.setattr(study_run, "load_recogniser", lambda *_, exact: assessor.recogniser)


def run(*arguments):
    result = CliRunner().invoke(app, ["study", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def study(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def rate(result, group, phone, source):
    key = {"group": group, "phone": phone, "source": source}
    (row,) = [row for row in result["phones"] if key.items() <= row.items()]
    return row["count"], row["recognition_rate"], row["substitute"], row["substitution_rate"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_annotations_alone(tmp_path):
    result = study("--annotations", write(tmp_path / "a.csv", ANNOTATIONS), "--clusters", 2)
    assert rate(result, "Spanish", "TH", "human") == (4, 25, "T", 75)
    assert result["clusters"] == {"human": {"ana": 1, "cy": 1, "bo": 2}}
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    saved = "\ufeffOur labels;;;;\n\n" + ANNOTATIONS.replace(",", ";").replace("t_l", "t L")
    (tmp_path / "b.csv").write_text(saved + ";;;;\n", newline="\r\n")
    clean = write(tmp_path / "a.csv", ANNOTATIONS)
    assert study("--annotations", "b.csv") == study("--annotations", clean)


def test_the_usual_headings_are_understood(tmp_path):
    headed = ANNOTATIONS.replace("speaker,first_language", "Participant,L1")
    result = study("--annotations", write(tmp_path / "a.csv", headed))
    assert list(result["weakest"]) == ["Mandarin", "Spanish"]


def test_the_summary_has_every_group_and_no_control_character(tmp_path):
    write(tmp_path / "a.csv", ANNOTATIONS + "dee,Th\x1b[31m\x00ai,one,th,th\n")
    printed = run("--annotations", "a.csv").stdout
    assert re.search(r"Th \[31m ai +│ none stands", printed)


def test_a_speaker_typed_in_two_ways_is_one_speaker(tmp_path):
    result = study("--annotations", write(tmp_path / "a.csv", ANNOTATIONS + "Bo.,,two,th,s"))
    assert rate(result, "Mandarin", "TH", "human") == (3, 0, "S", 100)


def test_all_three_sources_and_a_second_run_from_the_transcripts(tmp_path, clips, shared_models):
    shutil.copy(clips / "think.opus", write(tmp_path / "audio" / "one.opus", ""))
    text = "I really sink we can finish the work today."
    write(tmp_path / "r.csv", f"path,speaker,text\naudio\\one.opus,bo,{text}\ngone.wav,bo,{text}")
    write(tmp_path / "a.csv", ANNOTATIONS)

    printed = run("--recordings", "r.csv", "--annotations", "a.csv")
    assert "Listened to 2 of 2" in printed.stderr
    assert "gone.wav" in printed.stderr
    first = json.loads((tmp_path / "wellheard-study" / "study.json").read_bytes())
    assert list(first["clusters"]) == ["asr", "human", "wellheard"]
    assert rate(first, "Mandarin", "S", "asr") == (1, 0, "TH", 100)
    assert rate(first, "Mandarin", "S", "wellheard")[0] == 1

    shutil.rmtree(tmp_path / "audio")
    second = study("--recordings", "wellheard-study/transcripts.csv", "--listener-only")
    assert second["phones"] == [row for row in first["phones"] if row["source"] == "asr"]
    assert "1 of 2 transcripts come from the column heard" in second["notes"][0]


def test_the_example_in_the_docs(tmp_path, clips, shared_models, sqlite_service):
    page = (Path(__file__).parents[3] / "docs" / "study.md").read_text(encoding="utf-8")
    recordings, annotations, command, labels = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    shutil.copytree(clips, tmp_path, dirs_exist_ok=True)
    write(tmp_path / "recordings.csv", recordings)
    write(tmp_path / "annotations.csv", annotations)
    run(*command.split()[2:])
    files = re.findall(r"`([\w-]+\.\w+)`", page.split("## Results")[1].split("\n\n")[1])
    assert set(files) == {path.name for path in (tmp_path / "wellheard-study").iterdir()}

    recording = sqlite_service.add(sample_report("think"))
    url = f"/v1/assessments/{recording}/annotations"
    assert sqlite_service.admin.post(url, json=json.loads(labels)).status_code == 200


def test_users_text_stays_text(tmp_path):
    hostile = ANNOTATIONS.replace("ana", "=1+1").replace("Mandarin", "<script>[/x]")
    write(tmp_path / "p.csv", "text\nThink <b>thin</b>")
    run("--annotations", write(tmp_path / "a.csv", hostile), "--prompts", "p.csv", "--out", "out")
    page = (tmp_path / "out" / "study.html").read_text()
    assert "&lt;script&gt;" in page
    assert "Think &lt;b&gt;thin" in page
    assert not re.search(r'<script|src=|url\(|href="[^#]', page)
    with (tmp_path / "out" / "speakers.csv").open(encoding="utf-8-sig") as table:
        assert {row["speaker"] for row in csv.DictReader(table)} == {"'=1+1", "bo", "cy"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ANNOTATIONS + "dee,Thai,one,th ih,s", "a.csv: Row 5: There are 2 canonical"),
        (ANNOTATIONS + "bo,Thai,two,th,s", "Row 5: The first language of bo is Thai here"),
        (ANNOTATIONS + ",Thai,two,th,s", "Row 5: The speaker is missing"),
        (ANNOTATIONS + "#N/A,Thai,two,th,s", "Row 5: The spreadsheet has turned the speaker"),
        ("speaker,canonical\nbo,th", "No column is headed perceived"),
        ("speaker,canonical,perceived", "nothing to study"),
    ],
)
def test_a_bad_file_is_named_with_its_row(tmp_path, text, cause):
    write(tmp_path / "a.csv", text)
    with pytest.raises(WellheardError, match=cause):
        run("--annotations", "a.csv")


def text_grid(**tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", "xmax = 9"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, labels) in enumerate(tiers.items(), start=1):
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0"]
        lines += ["xmax = 9", f"intervals: size = {len(labels)}"]
        for start, label in enumerate(labels):
            # Each overlaps the next, and the last runs past the end.
            lines += [f"intervals [{start + 1}]:", f"xmin = {start}", f"xmax = {start + 1.5}"]
            lines += [f'text = "{label}"']
    return "\n".join(lines) + "\n"


def test_l2arctics_own_layout(tmp_path, clips, shared_models):
    phones = ["sil", "TH, S, s", "IH1", "NG,err,s", "K,sil,d", "sil,AH0,a", "", "D_", "TH,QQ,s"]
    grid = text_grid(words=["think"], phones=phones, IPA=["θ,s,s"])
    home = tmp_path / "corpus" / "BWC"
    write(home / "annotation" / "arctic_a0001.TextGrid", "").write_text(grid, encoding="utf-16")
    write(home / "annotation" / "arctic_a0002.TextGrid", "not a TextGrid")
    write(home / "transcript" / "arctic_a0001.txt", "I really sink we can finish the work today")
    shutil.copy(clips / "think.opus", write(home / "wav" / "arctic_a0001.wav", ""))
    write(tmp_path / "corpus" / "NJS" / "NJS" / "annotation" / "arctic_a0001.TextGrid", grid)
    write(tmp_path / "corpus" / "suitcase_corpus" / "annotation" / "bwc.TextGrid", grid)

    result = study("--l2arctic", "corpus", "--listener-only")
    people = {row["group"]: row["matrix"] for row in result["groups"] if row["source"] == "human"}
    matrix = {"TH": {"S": 1}, "IH": {"IH": 1}, "NG": {"err": 1}, "K": {"sil": 1}}
    matrix |= {"sil": {"AH": 1}, "D": {"D": 1}}
    assert people == {"Mandarin": matrix, "Spanish": matrix}
    assert rate(result, "Mandarin", "S", "asr") == (1, 0, "TH", 100)
    notes = " ".join(result["notes"])
    assert '"QQ"' in notes
    assert "arctic_a0002.TextGrid was left out" in notes
