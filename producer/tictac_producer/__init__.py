"""The producer: `Client` for the queue and the queries, the command line and the HTTP service.

Every command loads these names, so none of their modules may import a heavy library such as SQLAlchemy.
"""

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
    Crosstable,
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
    Caller,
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
from tictac_producer.errors import (
    InputChanged,
    InputError,
    JobFailed,
    ServerRefused,
    ServerUnavailable,
    VersionsDiffer,
)
from tictac_producer.stored import StoredBoard, StoredGame
from tictac_worker.errors import BrokerUnavailable

__all__ = [
    "QUEUES",
    "AccessDenied",
    "AccuracyRow",
    "AliasRecord",
    "BotRecord",
    "BrokerUnavailable",
    "Caller",
    "Check",
    "Client",
    "Crosstable",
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
    "ServerRefused",
    "ServerUnavailable",
    "StatsRow",
    "StoredBoard",
    "StoredGame",
    "Summary",
    "TictacError",
    "TokenRecord",
    "Totals",
    "VerdictRecord",
    "VersionsDiffer",
    "WorkerRecord",
]
