from concurrent.futures import ThreadPoolExecutor

from tests.app.in_process import SCORED, tone, upload
from wellheard import Report
from wellheard_app.assessments.results import finish
from wellheard_app.queue.jobs import create_job
from wellheard_app.queue.tickets import claim


def claimed(service, most=1, lease_s=600):
    with service.store.transaction() as session:
        return claim(session, "test", most, lease_s)


def send(client, seconds=30, **fields):
    return upload(client, tone(seconds, rate=100), **fields).json()["id"]


def order(service):
    return [ticket.assessment_id for (ticket,) in iter(lambda: claimed(service), [])]


def test_a_lone_sentence_passes_bulk_imports_long_recordings_and_jobs(service):
    importer = service.as_role("app")
    with service.store.transaction() as session:
        create_job(session, "study", {})
    long = send(service.as_role("app"), seconds=600)
    bulk = [send(importer) for _ in range(8)]
    waiting = send(importer, wait=0.01)
    importer.get(f"/v1/assessments/{bulk[-1]}", params={"wait": 0.01})
    lone = send(service.as_role("app"))

    served = order(service)
    assert set(served[:3]) == {bulk[0], waiting, lone}
    assert served.index(bulk[-1]) < served.index(bulk[2])
    assert served[-1] == long


def test_short_fresh_work_is_batched_and_the_rest_goes_alone(service):
    tried = send(service.admin)
    claimed(service, lease_s=0)
    short = {send(service.admin) for _ in range(3)}
    long = send(service.admin, seconds=300)
    batches = [{ticket.assessment_id for ticket in claimed(service, 8)} for _ in range(4)]
    assert batches == [{tried}, short, {long}, set()]


def test_workers_never_claim_the_same_ticket(service):
    sent = [send(service.admin) for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        served = [found for each in pool.map(order, [service] * 4) for found in each]
    assert sorted(served) == sorted(sent)


def test_of_two_workers_that_finish_only_the_first_counts(service):
    sent = send(service.admin)
    (silent,), (successor,) = claimed(service, lease_s=0), claimed(service)
    with service.store.transaction() as session:
        assert finish(session, silent, SCORED)
    with service.store.transaction() as session:
        assert not finish(session, successor, Report.unscorable("no_speech", ""))
    assert service.admin.get(f"/v1/assessments/{sent}").json()["report"]["status"] == "scored"


def test_the_queue_is_bounded_and_no_caller_can_fill_it(make_service):
    service = make_service(max_queue=4)
    first = upload(service.admin)
    greedy = upload(service.admin)
    others = [upload(service.as_role("app")) for _ in range(4)]
    assert [answer.status_code for answer in [first, greedy, *others]] == [
        202,
        429,
        202,
        202,
        202,
        503,
    ]
    assert int(greedy.headers["Retry-After"]) > 0 < int(others[-1].headers["Retry-After"])
    service.finish(first.json()["id"], SCORED)
    assert upload(service.admin).status_code == 202


def test_neither_waiting_nor_tokens_let_a_key_fill_the_queue(make_service):
    service = make_service(max_queue=8)
    app = service.as_role("app")
    for _ in range(2):
        app.get(f"/v1/assessments/{send(app)}", params={"wait": 0.01})
    assert [upload(app, wait=wait).status_code for wait in [None, 0.01]] == [429, 429]
    tokens = [app.post("/v1/tokens", json={"learner": each}).json()["token"] for each in "abc"]
    assert [upload(service.client(token)).status_code for token in tokens] == [202, 202, 429]
    assert upload(service.as_role("app")).status_code == 202
