"""Everything that `tictac_producer` exports."""

from tictac.errors import InvalidOption, InvalidRecord, TictacError
from tictac.matches.records import BotRecord, MatchRecord
from tictac.records import (
    GameRecord,
    MistakeRecord,
    MoveRecord,
    Record,
    RejectRecord,
    VerdictRecord,
)
from tictac.records.listings import Listing, Page, Positions
from tictac.records.summaries import (
    AccuracyRow,
    MistakeBoard,
    MistakeStatsRow,
    OpeningRecord,
    PairRecord,
    PlayerRecord,
    PositionRecord,
    StatsRow,
    Summary,
)
from tictac_db.errors import (
    AccessDenied,
    DatabaseFull,
    DatabaseRefused,
    DatabaseUnavailable,
    JobNotReady,
    JobTakenAway,
    KeyInUse,
    NotFound,
    ResultsChanged,
)
from tictac_db.models import (
    QUEUES,
    AliasRecord,
    Check,
    Job,
    JobState,
    QueueRecord,
    Role,
    TokenRecord,
    Totals,
    WorkerRecord,
)
from tictac_producer.client import Client
from tictac_producer.errors import InputChanged, InputError, JobFailed
from tictac_producer.showing import StoredBoard, StoredGame
from tictac_worker.errors import BrokerUnavailable

__all__ = [
    "QUEUES",
    "AccessDenied",
    "AccuracyRow",
    "AliasRecord",
    "BotRecord",
    "BrokerUnavailable",
    "Check",
    "Client",
    "DatabaseFull",
    "DatabaseRefused",
    "DatabaseUnavailable",
    "GameRecord",
    "InputChanged",
    "InputError",
    "InvalidOption",
    "InvalidRecord",
    "Job",
    "JobFailed",
    "JobNotReady",
    "JobState",
    "JobTakenAway",
    "KeyInUse",
    "Listing",
    "MatchRecord",
    "MistakeBoard",
    "MistakeRecord",
    "MistakeStatsRow",
    "MoveRecord",
    "NotFound",
    "OpeningRecord",
    "Page",
    "PairRecord",
    "PlayerRecord",
    "PositionRecord",
    "Positions",
    "QueueRecord",
    "Record",
    "RejectRecord",
    "ResultsChanged",
    "Role",
    "StatsRow",
    "StoredBoard",
    "StoredGame",
    "Summary",
    "TictacError",
    "TokenRecord",
    "Totals",
    "VerdictRecord",
    "WorkerRecord",
]
