"""A program in a real pty, timed from a key to the bytes that answer it."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

import psutil

STYLES = r"(?:\x1b\[[0-9;]*m)*"  # what may stand between two words that are styled apart


class Terminal:
    def __init__(self, *command):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.since = time.perf_counter()
        self._process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=environment, start_new_session=True
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process.poll() is None:
            for each in (*psutil.Process(self._process.pid).children(), self._process):
                each.kill()
        self._process.wait()
        os.close(self._master)

    def wait_for(self, text, timeout=30):
        """Milliseconds from the start, or from the last key."""
        return self.wait_for_pattern(re.escape(text), timeout)

    def wait_for_pattern(self, pattern, timeout=30):
        seen, deadline = b"", time.monotonic() + timeout
        while not re.search(pattern.encode(), seen):
            if not select.select([self._master], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError(f"{pattern!r} did not appear")
            seen = seen[-200:] + os.read(self._master, 1 << 16)
        return (time.perf_counter() - self.since) * 1000

    def send(self, keys):
        self.since = time.perf_counter()
        os.write(self._master, keys.encode())

    def press(self, keys, text):
        self.drain()
        self.send(keys)
        return self.wait_for(text)

    def terminate(self):
        self._process.terminate()

    def exit_code(self):
        return self._process.wait(30)

    def drain(self, quiet=0.06):
        """Read until nothing has come for a while. Returns the milliseconds from the last key to the last output."""
        last = self.since
        while select.select([self._master], [], [], quiet)[0]:
            os.read(self._master, 1 << 16)
            last = time.perf_counter()
        return (last - self.since) * 1000

    def wait_until_idle(self):
        process = psutil.Process(self._process.pid)
        while sum(process.cpu_percent(0.7) > 15 for _ in range(2)):
            self.drain()

    def peak_megabytes(self):
        with open(f"/proc/{self._process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
