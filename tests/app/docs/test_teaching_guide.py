"""Runs every example of docs/teaching.md, in order, against a real server and worker."""

import json

from tests.app.examples import examples, shell
from tests.app.school import add_rated
from tests.app.servers import Deployment, eventually


def test_the_guide_from_a_new_teacher_to_a_new_model(tmp_path):
    with Deployment(tmp_path, stand_in=True) as service:
        service.until_up()
        ratings = add_rated(service, 40, exercise="interview", offsets=[-2])
        environment = service.environment | {
            "WELLHEARD_URL": service.url,
            "WELLHEARD_KEY": service.admin_key,
            "ASSESSMENT": ratings[0]["assessment"],
        }

        def answer(script):
            return json.loads(shell(script, tmp_path, environment))

        def only_example(heading):
            (script,) = examples("teaching.md", heading)
            return answer(script)

        assert only_example("Teachers")["password"]
        roster, send_roster = examples("teaching.md", "Classes")
        (tmp_path / "roster.csv").write_text(roster)
        assert answer(send_roster)["learners"] == 2
        assert only_example("Following progress")["members"] == ["ana", "bo"]
        assert only_example("Rating") == {"saved": 1}

        start, follow = examples("teaching.md", "Retraining")
        environment["JOB"] = shell(start + 'printf %s "$JOB"', tmp_path, environment)
        eventually(lambda: answer(follow)["state"] in ("done", "failed"))
        assert answer(follow)["activated"]

        assert only_example("Models")["recordings"] == 40
        assert only_example("After an upgrade")["state"] == "queued"
