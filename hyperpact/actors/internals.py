"""Every use of Ray's private names. They are looked up when used, so that a missing one can be reported.

To support another release of Ray, add it to `RELEASES`, pyproject.toml and the Makefile, and run
`make test-rays`.
"""

import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ray

from hyperpact.errors import HyperpactError

RELEASES = ("2.56", "2.57", "2.58", "2.59", "2.60", "2.61")

NAMES = (
    "ray._private.node.Node.start_api_server",
    "ray._private.parameter.RayParams",
    "ray._private.ray_constants.ENABLE_RAY_CLUSTER",
    "ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV",
    "ray._private.services.find_node_ids",
    "ray._private.services.get_ray_address_from_environment",
    "ray._private.state.actors",
    "ray._private.state.available_resources_per_node",
    "ray._private.utils.get_dashboard_dependency_error",
    "ray._private.utils.get_num_cpus",
    "ray._private.worker.print_to_stdstream",
    "ray._raylet.AuthenticationTokenLoader.reset_cache",
    "ray._raylet.Config.initialize",
)

_ray: Any = ray  # Its private names have no types to rely on.


def check_stays_on_loopback() -> None:
    """Refuse a Ray on which `start_node` and `driver_settings` may not have their effect."""
    if ".".join(ray.__version__.split(".")[:2]) not in RELEASES:
        reason = "it is not a release that Hyperpact was tested with"
    elif missing := [name for name in NAMES if not _exists(name)]:
        reason = f"it lacks {', '.join(missing)}"
    else:
        return
    raise HyperpactError(
        f"a local Ray was not started, since Ray {ray.__version__} might not stay on loopback: {reason}. "
        f"Install a release of Ray from {RELEASES[0]} to {RELEASES[-1]}, or start a cluster yourself "
        "and use --ray auto"
    )


def _exists(name: str) -> bool:
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def start_node(folder: str, **options: Any) -> Any:
    """Start a node on loopback, in a process that does nothing else. With no `gcs_address` it is the head."""
    # Even with the dashboard off, this server asks the cloud metadata addresses where it runs.
    _ray._private.node.Node.start_api_server = lambda *_, **__: None
    # With `ray[default]` installed, the node's agent would otherwise serve metrics and jobs.
    _ray._private.utils.get_dashboard_dependency_error = lambda: ImportError("not wanted")
    params = _ray._private.parameter.RayParams(
        node_ip_address="127.0.0.1",
        temp_dir=folder,
        session_name="session",
        num_gpus=0,
        resources={"TPU": 0},  # Looking for one would ask the cloud too.
        include_dashboard=False,
        include_log_monitor=False,
        **options,
    )
    return _ray._private.node.Node(params, head="gcs_address" not in options, shutdown_at_exit=False)


@contextmanager
def driver_settings(*, on_loopback: bool) -> Iterator[None]:
    """Ray reads its environment variables on import, which is past, so these change the values it read."""
    constants = _ray._private.ray_constants
    settings = [
        # Else Ray finds this machine's address by way of a public DNS server.
        (constants, "ENABLE_RAY_CLUSTER", constants.ENABLE_RAY_CLUSTER and not on_loopback),
        # Else `uv run` uploads the working folder and builds a second environment.
        (constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # Else notices of lost actors, which jobs recover from or report themselves, go to standard output.
        (_ray._private.worker, "print_to_stdstream", lambda *_, **__: None),
    ]
    with ExitStack() as stack:
        for module, name, value in settings:
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        yield


def reread_variables() -> None:
    """Ray keeps the token and the settings that it first found in the environment."""
    _ray._raylet.Config.initialize("")
    _ray._raylet.AuthenticationTokenLoader.instance().reset_cache()


def core_count() -> int:
    """This machine's cores, or its container's limit."""
    return int(_ray._private.utils.get_num_cpus())


def auto_address() -> str:
    """The address that `ray.init("auto")` would join. Raises `ConnectionError` if there is none."""
    return _ray._private.services.get_ray_address_from_environment("auto", None)


def machine_is_node() -> bool:
    return bool(_ray._private.services.find_node_ids())


def is_client() -> bool:
    """Whether this process is connected by `ray://`."""
    return _ray.util.client.ray.is_connected()


def is_head(node: dict[str, Any]) -> bool:
    """Of a row of `ray.nodes()`."""
    return "node:__internal_head__" in node["Resources"]


def free_resources() -> dict[str, dict[str, float]]:
    """By the id of each node."""
    return _ray._private.state.available_resources_per_node()


def is_placed(actor: Any) -> bool:
    return bool(_ray._private.state.actors(actor._actor_id.hex()).get("Pid"))


def ping(actor: Any) -> ray.ObjectRef:
    """A call that does nothing, and so returns once the actor is running."""
    return actor.__ray_ready__.remote()
