import errno
import socket
import threading

from hookit_actors._process import loop as loop_module
from hookit_actors._process.loop import Loop


def test_a_callback_runs_even_if_its_wakeup_cannot_be_sent(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOBUFS, "injected")

    def sleep_and_tell(timeout):
        is_sleeping.set()
        return select(timeout)

    monkeypatch.setattr(loop_module, "_LONGEST_SLEEP", 0.05)
    loop = Loop(on_error=print)
    is_sleeping = threading.Event()
    select = loop._selector.select
    monkeypatch.setattr(loop._selector, "select", sleep_and_tell)
    thread = threading.Thread(target=loop.run, daemon=True)
    thread.start()
    assert is_sleeping.wait(20)
    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, "send", fail)
        loop.call_soon(loop.stop)
    thread.join(20)
    assert not thread.is_alive()
