"""Schemathesis sends what the OpenAPI document allows and forbids, to every route."""

import pytest

from tests.app.examples import run
from tests.app.in_process import Service
from tests.app.school import reports_weakest_first
from tests.app.servers import PATIENCE_S, Deployment
from wellheard.scoring.regression import default_regression

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
# Generated ids name nothing, so requests are given these to get past the 404. The key is a spare,
# or Schemathesis would find its own in a list and revoke it.
CONFIG = """
[parameters]
"path.assessment_id" = "{assessment}"
"path.learner_id" = "ana"
"path.class_id" = "7b"
"path.teacher_id" = "lee"
"path.key_id" = "{key}"
"path.name" = "{model}"

[[operations]]
include-method = "DELETE"
[operations.parameters]
"path.assessment_id" = "{spare}"
"path.learner_id" = "bo"
"path.class_id" = "7c"
"path.teacher_id" = "kim"
"path.key_id" = "{key}"
"""


def fill_in_config(service):
    reports = reports_weakest_first(2)
    service.new_key("teacher", "lee")
    return CONFIG.format(
        assessment=service.add(reports[0], learner="ana", class_id="7b", text="I think so"),
        spare=service.add(reports[1], learner="bo", class_id="7c"),
        key=service.admin.post("/v1/admin/keys", json={"role": "app"}).json()["id"],
        model=default_regression().name,
    )


# SQLite is the stricter about extreme numbers, and Postgres about odd characters.
@pytest.mark.parametrize(
    ("database", "phases"), [("sqlite", "examples,coverage"), ("postgres", "fuzzing")]
)
def test_no_request_gets_a_5xx_or_an_undescribed_answer(database, phases, request, tmp_path):
    settings = {"data_dir": tmp_path / "data", "rate_limit": 1_000_000}
    if database == "postgres":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
    with Service(**settings) as service:
        (tmp_path / "schemathesis.toml").write_text(fill_in_config(service))
    with Deployment(tmp_path, stand_in=True, **settings) as site:
        command = ["schemathesis", "run", f"{site.until_up().url}/openapi.json", "--seed", "1"]
        command += ["--header", f"Authorization: Bearer {site.admin_key}"]
        command += ["--checks", ",".join(CHECKS), "--phases", phases, "--max-examples", "15"]
        command += ["--suppress-health-check", "all", "--request-timeout", str(PATIENCE_S)]
        print(run(command, tmp_path, site.environment))
        assert site.admin.get("/v1/learners/ana/progress").json()["points"]
        assert [entry for entry in site.api.logged("Request") if entry["status"] >= 500] == []


def test_no_body_or_form_field_is_described_as_null(sqlite_service):
    """A generated client would send the word "None" in a form, and fail on a body left out."""
    document = sqlite_service.anonymous.get("/openapi.json").json()
    described = list(document["components"]["schemas"]["UploadForm"]["properties"].values())
    for path in document["paths"].values():
        for operation in path.values():
            bodies = operation.get("requestBody", {}).get("content", {})
            described += [body["schema"] for body in bodies.values()]
    assert [each for each in described if {"type": "null"} in each.get("anyOf", [])] == []
