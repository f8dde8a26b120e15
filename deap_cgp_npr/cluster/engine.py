"""SCOOP's workers, joined to the broker by the run's keys and listening on nothing."""

import contextlib
import io
import logging
import pickle
from collections.abc import Callable
from typing import Any

import zmq

# SCOOP prints a warning on import where the host's name has no address, which is never used here.
with contextlib.redirect_stderr(io.StringIO()):
    import scoop
    from scoop import _control, _types, futures
    from scoop._comm import scoopzmq
    from scoop.broker.structs import BrokerInfo

from .place import here

# SCOOP's name for the script on a worker.
SCRIPT = "SCOOP_WORKER"
REPLY = scoopzmq.REPLY
run = futures._startup


def present_keys(socket: zmq.Socket[bytes], keys: dict[str, str]) -> None:
    socket.curve_serverkey = keys["broker"].encode()
    socket.curve_publickey = keys["public"].encode()
    socket.curve_secretkey = keys["secret"].encode()


class _Unbound(zmq.Socket):
    def bind(self, addr: str) -> Any:
        """Listen nowhere. With no direct way to a peer, SCOOP sends through the broker."""


class _Communicator(scoopzmq.ZMQCommunicator):
    def __init__(self, orders: dict[str, Any]) -> None:
        self._orders = orders
        super().__init__()

    def createZMQSocket(self, kind: int) -> Any:
        if kind == zmq.ROUTER:
            direct = self.ZMQcontext.socket(kind, socket_class=_Unbound)
            direct.router_mandatory = 1
            return direct
        # SCOOP has just named this process by address and a random port, which two hosts could share.
        scoop.worker = self._orders["name"].encode()
        socket = super().createZMQSocket(kind)
        socket.ipv6 = False
        present_keys(socket, self._orders["keys"])
        return socket

    def _addBroker(self, broker: BrokerInfo) -> None:
        tasks, news = self._orders["addresses"]
        self.socket.connect(tasks)
        self.infoSocket.connect(news)
        self.infoSocket.subscribe(b"")
        self.broker_set.add(broker)

    def addPeer(self, peer: bytes) -> None:
        """Connect to no one but the broker."""

    def sendFuture(self, future: _types.Future) -> None:
        super().sendFuture(future)
        if future.id[0] != scoop.worker:
            # The task was handed back, so the broker must not count on this worker for it.
            task = pickle.dumps(future.id, pickle.HIGHEST_PROTOCOL)
            self.socket.send_multipart([scoopzmq.STATUS_DONE, task])

    def _reportFutures(self) -> None:
        """Send no heartbeat: SCOOP's shares a socket between threads, and the agents report deaths."""

    def shutdown(self) -> None:
        """Leave the others running: only the launcher ends the run."""


def join(orders: dict[str, Any], origin: bool) -> Any:
    """Connect to the broker, set what SCOOP's bootstrap would, and return the queue of futures."""
    scoop.IS_RUNNING, scoop.IS_ORIGIN = True, origin
    # A worker joins before the size is known, and SCOOP asks there only whether it is 1.
    scoop.SIZE = len(orders["pool"]) + 1 if origin else 2
    scoop.BROKER = BrokerInfo("127.0.0.1", 1, 1, "127.0.0.1")
    scoop.MAIN_MODULE = orders["arguments"][orders["arguments"][0] == "-m"]
    scoop.WORKING_DIRECTORY = orders["folder"]
    scoop.CONFIGURATION = {"headless": False, "backend": "ZMQ"}
    scoop.logger = logging.getLogger("scoop")
    scoop.logger.setLevel(logging.ERROR)
    _types.Communicator = lambda: _Communicator(orders)
    _control.execQueue = _types.FutureQueue()
    here.launched = True
    return _control.execQueue


def pickled_future(sender: bytes, number: int, function: Callable[..., object], *arguments: object) -> bytes:
    """Return a task for a worker, whose reply goes to `sender` and is unknown to SCOOP's own queue."""
    future = _types.Future((sender, -1), function, *arguments)
    del _control.futureDict[future.id]
    future.id = (sender, number)
    return pickle.dumps(future, pickle.HIGHEST_PROTOCOL)
