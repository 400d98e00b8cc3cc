"""What a load balancer and Prometheus ask for. None of it needs a key, or holds personal data."""

from collections.abc import Iterator
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy.orm import Session

from wellheard_app.api.dependencies import Db, TheDoorbell
from wellheard_app.api.schemas import Schema
from wellheard_app.errors import try_later
from wellheard_app.store import metrics
from wellheard_app.store.health import live_workers

router = APIRouter(tags=["Operation"])


class Health(Schema):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def get_health() -> Health:
    """Whether this process is alive."""
    return Health()


@router.get("/readyz")
def get_readiness(db: Db, doorbell: TheDoorbell) -> Health:
    """Whether a recording sent now would be scored: 503 unless a worker can be woken."""
    if not live_workers(db):
        raise try_later(503, "no_worker", "No worker is alive, or it is still loading.", 5)
    if not doorbell.broker_is_up():
        raise try_later(503, "broker_unavailable", "The broker cannot be reached.", 5)
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(db: Db) -> Response:
    """Prometheus metrics for the whole service, whichever API process is asked."""
    return Response(generate_latest(_Metrics(db)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session

    def collect(self) -> Iterator[Metric]:
        backlog = metrics.backlog(self._session)
        gauges = {
            "queue_depth": ("Recordings that have no result yet", backlog.recordings),
            "queue_audio_seconds": ("Their total length", backlog.audio_s),
            "oldest_job_age_seconds": ("How long the oldest has waited", backlog.oldest_age_s),
            "background_jobs": ("Unfinished retrainings, extractions and studies", backlog.jobs),
            "workers": ("Workers that are alive", live_workers(self._session)),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"wellheard_{name}", meaning, value)

        stages = SummaryMetricFamily(
            "wellheard_stage_seconds", "Time that recordings spent in each stage", labels=["stage"]
        )
        for row in metrics.stage_times(self._session):
            stages.add_metric([row.stage], row.recordings, row.seconds)
        yield stages
