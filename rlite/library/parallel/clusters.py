"""Clusters: each node is an R session that lives on one Dask worker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.engine import Dots, Ignored, Invisible, builtin, current, invoke
from rlite.engine.conditions import condition_message, raise_condition
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.parallel import nodes
from rlite.library.parallel.jobs import Items, Task, packed, unpacked
from rlite.library.parallel.schedulers import Scheduler, schedulers
from rlite.library.parallel.workspaces import workspace
from rlite.syntax import parse_one
from rlite.values import (
    List,
    RError,
    Value,
    as_int,
    as_number,
    as_string,
    as_strings,
    character,
    extract,
    inherits,
    is_character,
    length,
    match_choice,
    record,
    unsupported,
    with_attr,
)

_THIS_MACHINE = {"localhost", "127.0.0.1"}
# How GNU R's nodes talk to their master, which has no bearing on results.
_TRANSPORT_OPTIONS = {"useXDR", "methods", "setup_strategy", "setup_timeout", "timeout"}
_REMOTE_ERRORS = parse_one("checkForRemoteErrors(val)")


def _scheduler(spec: Value, memory: Value) -> Scheduler:
    hosts = as_strings(spec) if is_character(spec) else []
    if len(hosts) == 1 and "://" in (hosts[0] or ""):
        if memory is not None:
            raise RError("'memory' is for local workers; start others with --memory-limit")
        return Scheduler.join(hosts[0])
    if not _THIS_MACHINE.issuperset(hosts):
        unsupported('starting workers on other hosts; join a scheduler, as in "tcp://host:8786"')
    if not hosts and not as_number(spec, "spec") >= 1:
        raise RError("numeric 'names' must be >= 1")
    return Scheduler.start(len(hosts) or as_int(spec), "" if memory is None else as_string(memory))


@builtin('makeCluster(spec, type = "PSOCK", ..., outfile = NULL, memory = NULL)')
def make_cluster(spec: Value, kind: Value, dots: Dots, outfile: str | None, memory: Value) -> Value:
    """Start `spec` workers on this machine, or join the Dask scheduler at "tcp://host:8786".

    With `type = "FORK"` each node begins with a copy of this session's variables. What nodes print
    is dropped, unless `outfile` names a file or is "" for the console. `memory`, such as "2GB",
    caps each local worker.
    """
    forked = match_choice(kind, ("PSOCK", "SOCK", "FORK")) == "FORK"
    if others := [name or "..." for name in dots.names if name not in _TRANSPORT_OPTIONS]:
        unsupported(f"the cluster option '{others[0]}'")
    start = nodes.Setting.here(), workspace() if forked else None
    scheduler = _scheduler(spec, memory)
    try:
        addresses, scheduler.has_nodes = scheduler.workers(), True
        pids = scheduler.results(
            "makeCluster",
            lambda client: [
                client.submit(nodes.open_node, scheduler.key, *start, workers=[each], pure=False)
                for each in addresses
            ],
            {address: at for at, address in enumerate(addresses, 1)},
        )
    except BaseException:
        scheduler.close()
        raise
    schedulers().clusters[scheduler.key] = scheduler
    shared = {"cluster": scheduler.key, "outfile": outfile and current().path(outfile)}
    members: list[Value] = []
    for rank, (address, pid) in enumerate(zip(addresses, pids, strict=True), 1):
        host = address.partition("://")[2].rpartition(":")[0]
        own = {"host": "localhost" if host in _THIS_MACHINE else host, "rank": rank, "pid": pid}
        members.append(record({**own, "address": address, **shared}, "SOCKnode"))
    return List(members, {"class": character(["SOCKcluster", "cluster"])})


@builtin("makePSOCKcluster(names, ...)")
def make_socket_cluster(spec: Value, dots: Dots) -> Value:
    """Start a cluster whose nodes begin with no variables."""
    return invoke("parallel::makeCluster", spec, "PSOCK", dots)


@builtin('makeForkCluster(nnodes = getOption("mc.cores", 2L), ...)')
def make_fork_cluster(count: Value, dots: Dots) -> Value:
    """Start a cluster whose nodes begin with a copy of this session's variables."""
    return invoke("parallel::makeCluster", count, "FORK", dots)


class Cluster:
    """The nodes behind an R cluster object."""

    def __init__(self, given: Any) -> None:
        known = schedulers()
        self.value: Any = known.default if given is None else given
        if self.value is None:
            raise RError("no cluster 'cl' supplied and none is registered")
        if not (inherits(self.value, "cluster") and length(self.value)):
            raise RError("not a valid cluster")
        self.nodes: list[Any] = self.value.data
        keys: Any = {node.get("cluster") if isinstance(node, List) else None for node in self.nodes}
        if len(keys) > 1 or None in keys:
            raise RError("not a valid cluster")
        if not keys <= known.clusters.keys():
            raise RError("invalid connection: the cluster has been stopped")
        self.scheduler = known.clusters[keys.pop()]

    def __len__(self) -> int:
        return len(self.nodes)

    def run(self, task: Task, groups: Sequence[Items], *, balanced: bool = False) -> list[Any]:
        """The values of all calls. Groups go to the nodes in turn, or if `balanced` to any."""
        addresses = [node.get("address") for node in self.nodes]
        stride = len(groups) if balanced else min(len(self), len(groups))
        places = [addresses if balanced else [addresses[at]] for at in range(stride)]
        parts = [to_bytes(List(list(map(packed, groups[at::stride])))) for at in range(stride)]
        common, key = to_bytes(task.as_value()), self.scheduler.key

        def submit(client: Any) -> list[Any]:
            shared = client.submit(bytes, common, pure=False) if stride > len(self) else common
            return [
                client.submit(nodes.run_on_node, key, shared, part, workers=place, pure=False)
                for part, place in zip(parts, places, strict=True)
            ]

        needed = {node.get("address"): node.get("rank") for node in self.nodes[:stride]}
        outcomes: list[Any] = [None] * len(groups)
        for at, reply in enumerate(self.scheduler.results("cluster", submit, needed)):
            self._show(reply)
            outcomes[at::stride] = from_bytes(reply.outcomes).data  # type: ignore[union-attr]
        _raise_first([each.get("error") for each in outcomes if each.get("error") is not None])
        return [value for each in outcomes for value in unpacked(each.get("values"))]

    def _show(self, reply: nodes.Reply) -> None:
        outfile = self.nodes[0].get("outfile")
        if outfile == "":
            current().write(reply.output)
            current().write_message(reply.messages)
        elif outfile is not None:
            invoke("cat", reply.output + reply.messages, file=outfile, append=True)


def _raise_first(errors: list[Any]) -> None:
    """In GNU R's words, but with the error's own class and fields, for handlers to match."""
    if errors:
        lead = "one node produced an error"
        if len(errors) > 1:
            lead = f"{len(errors)} nodes produced errors; first error"
        message = f"{lead}: {condition_message(errors[0])}"
        fields = {**dict(errors[0].items()), "message": message, "call": _REMOTE_ERRORS}
        raise_condition(record(fields, as_strings(errors[0].attrs["class"])))


@builtin("stopCluster(cl = NULL)", visible=False)
def stop_cluster(given: Value) -> None:
    """End a cluster's sessions, and its workers if `makeCluster` started them."""
    scheduler, known = Cluster(given).scheduler, schedulers()
    if known.default is not None and Cluster(None).scheduler is scheduler:
        known.default = None
    known.clusters.pop(scheduler.key).close()


@builtin("setDefaultCluster(cl = NULL)", visible=False)
def set_default_cluster(given: Value) -> None:
    """Choose the cluster for calls that name none, and for fits on partitioned data."""
    schedulers().default = None if given is None else Cluster(given).value


@builtin("getDefaultCluster()")
def get_default_cluster() -> Value:
    """The cluster that `setDefaultCluster` chose, or NULL."""
    return schedulers().default


@builtin("`[.cluster`(cl, i)")
def some_nodes(cluster: List, index: Value) -> Value:
    """Take some nodes of a cluster, as a cluster."""
    return with_attr(extract(List(cluster.data), [index]), "class", cluster.attrs["class"])  # type: ignore[index]


@builtin("print.SOCKcluster(x, ...)")
def print_cluster(cluster: List, _dots: Ignored) -> Invisible:
    """Print how many nodes a cluster has, and where."""
    hosts = list(dict.fromkeys(f"\u2018{node.get('host')}\u2019" for node in cluster.data))
    where = f"host{'s' * (len(hosts) > 1)} {', '.join(hosts)}"
    current().write(f"socket cluster with {len(cluster)} nodes on {where}\n")
    return Invisible(cluster)


@builtin("print.SOCKnode(x, ...)")
def print_node(node: List, _dots: Ignored) -> Invisible:
    """Print where a node runs."""
    where = f"host \u2018{node.get('host')}\u2019 with pid {node.get('pid')}"
    current().write(f"node of a socket cluster on {where}\n")
    return Invisible(node)
