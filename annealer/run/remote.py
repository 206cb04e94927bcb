"""Calling the methods of one object in other processes, each of which is sent it only once."""

import io
import pickle
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from typing import Any

import cloudpickle

from annealer.errors import InputError

_MOST_HELD = 8  # a cluster may serve several clients, and one that is killed leaves its work behind

_held: dict[str, Any] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Shipment:
    token: str
    data: bytes = field(repr=False)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # To read annotations, pydantic keeps the locals of the function that defines a class.
        # They would travel with it, and need not be able to: a Dask client may be among them.
        if isinstance(value, type) and getattr(value, "__pydantic_parent_namespace__", None):
            value.__pydantic_parent_namespace__ = None  # type: ignore[attr-defined]
        return super().reducer_override(value)


def pack(work: object) -> Shipment:
    data = io.BytesIO()
    try:
        _Pickler(data).dump(work)
    except Exception as error:  # whatever a user's object raises
        raise InputError(f"the problem cannot be sent to another process: {error}") from error
    return Shipment(uuid.uuid4().hex, data.getvalue())


class Remote(Executor):
    """Takes methods of `work`. A process that lacks the work says so, and is then sent it.

    Everything travels as bytes: Dask's own serialisation would hand out arrays that are read-only
    or unaligned, which numba compiles anew or refuses.
    """

    def __init__(self, processes: Executor, work: object, shipment: Shipment) -> None:
        self.processes, self.work, self.shipment = processes, work, shipment

    def submit(self, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        assert getattr(method, "__self__", None) is self.work
        call = cloudpickle.dumps((method.__name__, args, kwargs))
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def send(shipment: Shipment | None) -> None:
            reply = self.processes.submit(answer, self.shipment.token, shipment, call)
            reply.add_done_callback(receive)

        def receive(reply: Future[bytes | None]) -> None:
            try:
                if (result := reply.result()) is None:
                    send(self.shipment)
                else:
                    outcome.set_result(pickle.loads(result))
            except BaseException as error:  # it belongs to whoever waits for the outcome
                outcome.set_exception(error)

        send(None)
        return outcome


def answer(token: str, shipment: Shipment | None, call: bytes) -> bytes | None:
    if shipment is not None:
        load(shipment)
    if (work := _held.get(token)) is None:
        return None
    name, args, kwargs = pickle.loads(call)
    return bytes(cloudpickle.dumps(getattr(work, name)(*args, **kwargs)))


def load(shipment: Shipment) -> None:
    """Keep the work in this process. Its `warm_up`, if it has one, compiles what it will need."""
    with _loading:
        if shipment.token not in _held:
            work = pickle.loads(shipment.data)
            if hasattr(work, "warm_up"):
                work.warm_up()
            _held[shipment.token] = work
            for old in list(_held)[:-_MOST_HELD]:
                del _held[old]


def forget(token: str) -> None:
    _held.pop(token, None)
