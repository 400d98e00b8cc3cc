"""Schemathesis sends what the OpenAPI document allows and forbids, to every route."""

import pytest

from tests.app.core.examples import run
from tests.app.in_process import upload
from tests.app.servers import PATIENCE_S, Deployment

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)
# Most generated ids name nothing, so some requests are given these, to get past the 404.
CONFIG = """
[parameters]
"path.assessment_id" = "{assessment}"
"path.learner_id" = "ana"
"path.class_id" = "7b"
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_no_request_gets_a_5xx_or_an_undescribed_answer(database, request, tmp_path):
    settings = {"rate_limit": 1_000_000}
    if database == "postgres":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
    with Deployment(tmp_path, stand_in=True, **settings) as site:
        sent = upload(site.until_up().admin, learner="ana", class_id="7b", wait=PATIENCE_S)
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(assessment=sent.json()["id"]))
        command = ["schemathesis", "run", f"{site.url}/openapi.json", "--checks", CHECKS]
        command += ["--header", f"Authorization: Bearer {site.admin_key}", "--seed", "1"]
        command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "10"]
        command += ["--suppress-health-check", "all", "--request-timeout", str(PATIENCE_S)]
        print(run(command, tmp_path, site.environment))
        assert [entry for entry in site.api.logged("Request") if entry["status"] >= 500] == []
