from jobs.models.access import ApiToken, AuditEntry, Grant, LoginFailure, Role
from jobs.models.alerts import Alert, Trouble, Watch
from jobs.models.backfills import Backfill, BackfillDate, Progress, Which
from jobs.models.checkpoints import Checkpoint, CheckpointPage
from jobs.models.configurations import Configuration
from jobs.models.digests import DigestKey
from jobs.models.drafts import Draft, DraftState
from jobs.models.executions import Execution, Sniff, StoredDefinition
from jobs.models.handbacks import Handback
from jobs.models.identities import Identity
from jobs.models.intents import Intent
from jobs.models.jobs import ACTIVE, FINISHED, DraftUse, Job, Purpose, Status, Trigger
from jobs.models.lineage import DatasetAccess, DatasetKind, DatasetName, FileCall, Flow, JobDataset, StepText, Tracing
from jobs.models.logs import LogChunk
from jobs.models.occurrences import Occurrence
from jobs.models.options import LAUNCH_OPTIONS, LOG_LEVELS, LaunchOptions
from jobs.models.parameters import ParameterDigest
from jobs.models.pools import Pool
from jobs.models.preferences import Preferences
from jobs.models.projects import DefinitionFile, Inspection, Kind, Project, ProjectSettings, Reach
from jobs.models.queue import Queue
from jobs.models.receivers import NamedReceiver
from jobs.models.repositories import Chunk, Commit, Repository
from jobs.models.schedules import CatchUp, Overlap, Schedule, Skip, Unit, When
from jobs.models.submissions import Submission
from jobs.models.tallies import Tally
from jobs.models.tasks import TaskOutcome
from jobs.models.triggers import Cue, Dependency, FileWatch, SeenFile
from jobs.models.workers import Worker, WrittenHome
from jobs.models.written_files import WrittenFile

__all__ = [
    "ACTIVE",
    "FINISHED",
    "LAUNCH_OPTIONS",
    "LOG_LEVELS",
    "Alert",
    "ApiToken",
    "AuditEntry",
    "Backfill",
    "BackfillDate",
    "Progress",
    "Which",
    "CatchUp",
    "Checkpoint",
    "CheckpointPage",
    "Chunk",
    "Commit",
    "Configuration",
    "Cue",
    "DatasetAccess",
    "DatasetKind",
    "DatasetName",
    "DefinitionFile",
    "Dependency",
    "DigestKey",
    "Draft",
    "DraftState",
    "DraftUse",
    "Execution",
    "FileCall",
    "FileWatch",
    "Flow",
    "Grant",
    "Handback",
    "Identity",
    "Inspection",
    "Intent",
    "Job",
    "JobDataset",
    "Kind",
    "LaunchOptions",
    "LogChunk",
    "LoginFailure",
    "NamedReceiver",
    "Occurrence",
    "Overlap",
    "ParameterDigest",
    "Pool",
    "Preferences",
    "Project",
    "ProjectSettings",
    "Purpose",
    "Queue",
    "Reach",
    "Repository",
    "Role",
    "Schedule",
    "SeenFile",
    "Skip",
    "Sniff",
    "Status",
    "StepText",
    "StoredDefinition",
    "Submission",
    "Tally",
    "TaskOutcome",
    "Tracing",
    "Trigger",
    "Trouble",
    "Unit",
    "Watch",
    "When",
    "Worker",
    "WrittenFile",
    "WrittenHome",
]
