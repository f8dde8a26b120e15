"""SCOOP's broker, on loopback and deaf to anyone without the run's key."""

import contextlib
import hmac
import io
from collections import deque

import zmq
from zmq.utils import z85

# SCOOP prints a warning on import where the host's name has no address, which is never used here.
with contextlib.redirect_stderr(io.StringIO()):
    from scoop.broker import brokerzmq

from .processes import in_background

_INSIDE = "inproc://tasks"


class _Requests(deque[bytes]):
    """Workers that want a task. They ask again after every task, also one that did not come from here."""

    def append(self, worker: bytes) -> None:
        if worker not in self:
            super().append(worker)


def _admit(questions: zmq.Socket[bytes], key: bytes) -> None:
    """Admit only peers with the run's `key`. ZeroMQ asks about each, and admits all if no one answers."""
    with questions, contextlib.suppress(zmq.ContextTerminated):
        while True:
            version, number, _domain, _address, _name, mechanism, *shown = questions.recv_multipart()
            known = mechanism == b"CURVE" and hmac.compare_digest(shown[0], key)
            questions.send_multipart([version, number, b"200" if known else b"400", b"", b"", b""])


class Broker(brokerzmq.Broker):
    """Runs in a thread until `close`. Peers need its `ports` (tasks, news) and its `keys`."""

    def __init__(self) -> None:
        # SCOOP binds at once, so it gets addresses inside this process, and the ports open once guarded.
        super().__init__(_INSIDE, "inproc://news")
        self.available_workers = _Requests()
        self.lost: frozenset[bytes] = frozenset()
        own_public, own_secret = zmq.curve_keypair()
        public, secret = zmq.curve_keypair()
        self.keys = {"broker": own_public.decode(), "public": public.decode(), "secret": secret.decode()}
        questions = self.context.socket(zmq.REP)
        questions.bind("inproc://zeromq.zap.01")
        in_background(_admit, questions, z85.decode(public))
        # Otherwise a message for a dead worker raises, and ends the broker.
        self.task_socket.router_mandatory = 0
        self.ports = []
        for socket in (self.task_socket, self.info_socket):
            socket.ipv6 = False
            socket.curve_secretkey, socket.curve_server = own_secret, True
            self.ports.append(socket.bind_to_random_port("tcp://127.0.0.1"))
        self._thread = in_background(self.run)

    def pruneAssignedTasks(self) -> None:
        """Forget the tasks of dead workers only. SCOOP would also forget slow ones, and run them twice."""
        for worker in self.lost:
            self.assigned_tasks.pop(worker, None)

    def shutdown(self) -> None:
        for socket in (self.task_socket, self.info_socket, self.cluster_socket):
            socket.close(linger=0)

    def close(self) -> None:
        with self.context.socket(zmq.DEALER) as socket:
            socket.connect(_INSIDE)
            socket.send(brokerzmq.SHUTDOWN)
            self._thread.join()
            self.shutdown()
            socket.linger = 0
        self.context.term()
