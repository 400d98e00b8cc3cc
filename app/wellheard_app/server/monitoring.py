"""What a load balancer and Prometheus ask for. None of it needs a key, or holds personal data."""

from collections.abc import Iterator
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from wellheard_app.http.dependencies import Db, DoorbellDep
from wellheard_app.platform.errors import UnavailableError
from wellheard_app.platform.schemas import Schema
from wellheard_app.queue.workers import live_workers
from wellheard_app.tables import StageTime, Ticket, now

router = APIRouter(tags=["Operation"])


class Health(Schema):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def get_health() -> Health:
    """Whether this process is alive."""
    return Health()


@router.get("/readyz")
def get_readiness(db: Db, doorbell: DoorbellDep) -> Health:
    """Whether a recording sent now would be scored: 503 unless a worker can be woken."""
    if not live_workers(db):
        raise UnavailableError("no_worker", "No worker is alive, or it is still loading.", 5)
    if not doorbell.is_connected():
        raise UnavailableError("broker_unavailable", "The broker cannot be reached.", 5)
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(db: Db) -> Response:
    """Prometheus metrics for the whole service, whichever API process is asked."""
    return Response(generate_latest(_Metrics(db)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session

    def collect(self) -> Iterator[Metric]:
        totals = select(func.count(), func.sum(Ticket.seconds), func.min(Ticket.queued_at))
        depth, audio_s, oldest = self._session.execute(totals.where(Ticket.job_id.is_(None))).one()
        age_s = (now() - oldest).total_seconds() if oldest else 0
        jobs = self._session.scalars(select(func.count(Ticket.job_id))).one()
        gauges = {
            "queue_depth": ("Recordings that have no result yet", depth),
            "queue_audio_seconds": ("Their total length", audio_s or 0),
            "oldest_job_age_seconds": ("How long the oldest has waited", age_s),
            "background_jobs": ("Unfinished retrainings, extractions and studies", jobs),
            "workers": ("Workers that are alive", live_workers(self._session)),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"wellheard_{name}", meaning, value)

        stages = SummaryMetricFamily(
            "wellheard_stage_seconds", "Time that recordings spent in each stage", labels=["stage"]
        )
        for row in self._session.scalars(select(StageTime).order_by(StageTime.stage)):
            stages.add_metric([row.stage], row.recordings, row.seconds)
        yield stages
