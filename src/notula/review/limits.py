"""What the server will not go beyond, and how it says no."""

from dataclasses import dataclass

from notula.errors import NotulaError


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 500_000_000
    other_bytes: int = 64_000  # the body of any request but an upload
    pages: int = 1000  # in one reading
    queue: int = 32  # readings under way
    kept_jobs: int = 256
    job_seconds: float = 3600  # for which a finished job is kept
    corrections: int = 20_000  # to one score


class Refusal(NotulaError):
    """A request that will not be met, with the HTTP status that says so."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause)
        self.status, self.cause = status, cause

    def __str__(self) -> str:
        return self.cause
