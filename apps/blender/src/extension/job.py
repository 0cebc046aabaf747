"""One run of the command, followed by a thread so that Blender stays free."""

import json
import re
import subprocess
import tempfile
import threading

PROGRESS = re.compile(r"\s*(\d+)%\s+(.*)")
# Keeps Windows from opening a console.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Job:
    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        self.share = 0.0
        self.status = "Starting"
        self.warnings: list[str] = []
        self.errors: list[str] = []
        self.files: list[str] = []
        self._is_stopped = False
        self._result = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [*arguments, "--json"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._result,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            creationflags=NO_WINDOW,
        )
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._reader.is_alive()

    def wait(self) -> None:
        self._reader.join()

    def stop(self) -> None:
        self._is_stopped = True
        self._process.terminate()

    def _follow(self) -> None:
        for line in self._process.stderr or []:
            self._read(line.rstrip())
        code = self._process.wait()
        with self._result as result:
            if code == 0:
                result.seek(0)
                self.share, self.files = 1, json.load(result)["files"]
            elif self._is_stopped:
                self.status, self.errors = "Stopped", []
            else:
                self.status, self.errors = "Failed", self.errors or [f"rayfarm ended with status {code}."]

    def _read(self, line: str) -> None:
        if progress := PROGRESS.fullmatch(line):
            self.share, self.status = int(progress[1]) / 100, line.strip()
        elif line.startswith("warning: "):
            self.warnings.append(line.removeprefix("warning: "))
        elif self.errors or line.startswith("error: "):
            self.errors.append(line.removeprefix("error: "))
        elif line:
            self.status = line
