"""The tables, a module for each feature. They are together because most queries join features.

Deleting an assessment or a learner cascades to everything derived from it.
"""

from wellheard_app.tables.accounts import Key, KeyRole, Teacher, TeacherClass, Token
from wellheard_app.tables.assessments import Assessment, Deletion, LooseAudio, SoundCounts
from wellheard_app.tables.assignments import (
    Assignee,
    Assignment,
    Attempt,
    Comment,
    Item,
    ItemKind,
    Speech,
    Verdict,
)
from wellheard_app.tables.base import (
    ChangeCounter,
    Document,
    State,
    Table,
    UtcTime,
    in_utc,
    new_id,
    now,
)
from wellheard_app.tables.calibration import (
    Activation,
    Extractor,
    KeptScore,
    Model,
    ModelPoint,
    Rating,
)
from wellheard_app.tables.classes import ANY_SENDER, Class, Enrolment, Learner, Sharing
from wellheard_app.tables.queue import Heartbeat, Job, StageTime, Ticket
from wellheard_app.tables.studies import Annotation, StudySpeaker
