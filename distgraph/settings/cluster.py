"""Where the work runs."""

from pathlib import Path
from typing import Literal

from distgraph.errors import UsageError
from distgraph.settings.base import Settings, option


class ClusterOptions(Settings):
    workers: int | None = option(
        None,
        "Worker processes; 1 runs in this process. By default small jobs run here and large ones "
        "get a worker for each core. With --queue-system, the most workers to ask for.",
        low=1,
    )
    scheduler: str | None = option(None, "Join this running Dask scheduler.", metavar="ADDRESS")
    tls_ca_file: Path | None = option(None, "The certificate authority of a tls:// scheduler.")
    tls_cert: Path | None = option(None, "This client's certificate.")
    tls_key: Path | None = option(None, "This client's private key.")
    queue_system: Literal["slurm", "pbs"] | None = option(
        None, "Submit workers as batch jobs. Needs the `cluster` extra."
    )
    queue: str | None = option(None, "The partition or queue of the batch jobs.")
    account: str | None = option(None, "The account that the batch jobs are charged to.")
    job_cores: int = option(8, "Workers in each batch job, one a core.", low=1)
    job_memory: str | None = option(None, "Memory of each batch job; by default 2 GB a core.")
    job_minutes: int = option(60, "Wall time of each batch job.", low=2)
    job_directives: tuple[str, ...] = option((), "Further #SBATCH or #PBS lines.", metavar="LINE")
    job_prologue: tuple[str, ...] = option(
        (), "Shell lines run before the workers start.", metavar="LINE"
    )
    interface: str | None = option(
        None, "This machine's network interface that batch workers reach it by."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scheduler and self.queue_system:
            raise UsageError("give --scheduler or --queue-system, not both")
        if (self.tls_ca_file or self.tls_cert or self.tls_key) and not (
            self.tls_ca_file and self.tls_cert and self.scheduler
        ):
            raise UsageError("TLS needs --scheduler, --tls-ca-file and --tls-cert together")
