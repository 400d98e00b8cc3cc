import json
from pathlib import Path

from typer.testing import CliRunner

from tests.app.in_process import upload
from wellheard_app.cli import app

TEXT = "I really think we can finish the work today."


def test_a_fitted_model_scores_on_its_raters_scale(
    assessor, clips, monkeypatch, tmp_path, sqlite_service
):
    monkeypatch.setattr("wellheard.pipeline.assessor.Assessor", lambda **settings: assessor)
    monkeypatch.chdir(tmp_path)
    rows = [f"audio,speaker,text,Rater 1,Rater 2\nmissing.wav,s0,{TEXT},3,3"]
    for number in range(20):
        clip, rating = [("think.opus", 4), ("sink-for-think.opus", 2)][number % 2]
        Path(f"{number}.opus").symlink_to(clips / clip)
        rows.append(f"{number}.opus,s{number},{TEXT},{rating},{rating + number % 3 / 2}")
    Path("ratings.csv").write_text("\n".join(rows))

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    fitted = run("fit", "ratings.csv", "--name", "ours")
    assert "40 ratings of 20 recordings" in fitted.stdout
    assert "Cronbach's alpha 0.9" in fitted.stdout
    assert "missing.wav was left out" in fitted.stderr
    scored = run("score", "0.opus", "--text", TEXT, "--json", "--model", "wellheard-fit/model.json")
    rating = json.loads(scored.stdout)["comprehensibility"]
    assert rating["model"] == "ours"
    assert 2.5 < rating["score"] < 5.5

    model = json.loads(Path("wellheard-fit/model.json").read_bytes())
    admin = sqlite_service.admin
    name = admin.post("/v1/admin/models", json=model).json()["name"]
    assert admin.post(f"/v1/admin/models/{name}/activate").json()["live"] == name
    sent = upload(admin, Path("0.opus").read_bytes(), text=TEXT).json()["id"]
    sqlite_service.work(assessor)
    assert admin.get(f"/v1/assessments/{sent}").json()["score"] == rating["score"]
    assert admin.post("/v1/admin/models", json=model | {"extractor": "0"}).status_code == 409
