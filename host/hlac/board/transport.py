"""mpremote's serial transport, reading in blocks: a byte a call takes seconds for one picture."""

import time
from typing import Any

import serial
from mpremote.transport_serial import SerialTransport

from hlac.board.ports import BAUD

_PATIENCE_S = 10


class _BufferedPort:
    """As much of a pyserial port as mpremote uses, with a buffer that can be searched."""

    def __init__(self, port: serial.Serial) -> None:
        self.port = port
        self.received = bytearray()
        self.write = port.write

    def receive(self) -> bool:
        """Wait briefly for more bytes, and say if any came."""
        block = self.port.read(self.port.in_waiting or 1)
        self.received += block
        return bool(block)

    def take(self, count: int) -> bytes:
        taken = bytes(self.received[:count])
        del self.received[:count]
        return taken

    def read(self, count: int) -> bytes:
        deadline = time.monotonic() + _PATIENCE_S
        while len(self.received) < count:
            if not self.receive() and time.monotonic() > deadline:
                raise TimeoutError
        return self.take(count)

    def inWaiting(self) -> int:
        return len(self.received) or self.port.in_waiting


class Transport(SerialTransport):  # type: ignore[misc]
    """Never waits for ever, as mpremote does on a pseudo-terminal."""

    def __init__(self, port: str) -> None:
        super().__init__(port, BAUD, timeout=0.1)
        opened: serial.Serial = self.__dict__["serial"]
        opened.write_timeout = _PATIENCE_S
        self.serial = _BufferedPort(opened)

    def read_until(
        self,
        min_num_bytes: int,
        ending: bytes,
        timeout: float = _PATIENCE_S,
        data_consumer: Any = None,
        timeout_overall: float | None = None,
    ) -> bytes:
        port, searched = self.serial, 0
        started = heard = time.monotonic()
        while (at := port.received.find(ending, searched)) < 0:
            searched = max(0, len(port.received) - len(ending))
            now = time.monotonic()
            if now > heard + timeout or (timeout_overall and now > started + timeout_overall):
                raise TimeoutError
            if port.receive():
                heard = time.monotonic()
        data = port.take(at + len(ending))
        if data_consumer:
            data_consumer(data)
        return data

    def is_asking(self) -> bool:
        """Wait for the running code to ask for data with ACK. False if it ended instead."""
        while (byte := self.serial.read(1)) not in b"\x04\x06":
            pass
        if byte == b"\x04":
            self.serial.received[:0] = byte
        return byte == b"\x06"

    def close(self) -> None:
        self.serial = self.serial.port  # type: ignore[assignment]
        super().close()
