"""The panel's buttons."""

import subprocess
import webbrowser
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

import bpy

from .job import NO_WINDOW, Job
from .settings import command, environment, preferences
from .working_copy import save_working_copy

LOCAL_FARM = "http://127.0.0.1:7400"
REDRAW_SECONDS = 0.25


class Latest:
    job: ClassVar[Job | None] = None


def is_busy() -> bool:
    return Latest.job is not None and Latest.job.is_running


def stop() -> None:
    if Latest.job and Latest.job.is_running:
        Latest.job.stop()


def _redraw() -> float | None:
    again = REDRAW_SECONDS if is_busy() else None
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()
    return again


def _output_path(written: str) -> str:
    """A file that was never saved has no folder for // to start from."""
    return str(Path(bpy.path.abspath(written, start=None if bpy.data.filepath else str(Path.home()))).absolute())


def _start(operator: Any, scene: Any, verb: str, *options: str) -> set[str]:
    settings = scene.rayfarm
    frames = "all" if settings.frames == "ALL" else str(scene.frame_current)
    scripts = ["--allow-scripts"] if preferences().allow_scripts else []
    arguments = [verb, str(save_working_copy()), "-o", _output_path(settings.output), "--frames", frames]
    try:
        job = Latest.job = Job([*command(), *arguments, *options, *scripts], environment())
    except OSError as error:
        operator.report({"ERROR"}, f"rayfarm did not start ({error}). Set its path in the extension's preferences.")
        return {"CANCELLED"}
    if not bpy.app.background:
        bpy.app.timers.register(_redraw, persistent=True)
        return {"FINISHED"}
    # A script has no panel to watch.
    job.wait()
    if job.errors:
        operator.report({"ERROR"}, "\n".join(job.errors))
    return {"CANCELLED" if job.errors else "FINISHED"}


class Render(bpy.types.Operator):
    """Render this file, with its unsaved changes, on this machine"""

    bl_idname = "rayfarm.render"
    bl_label = "Render"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return not is_busy()

    def execute(self, context: Any) -> set[str]:
        return _start(self, context.scene, "render")


class Submit(bpy.types.Operator):
    """Render this file, with its unsaved changes, on the farm, and download the pictures"""

    bl_idname = "rayfarm.submit"
    bl_label = "Submit"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return not is_busy()

    def execute(self, context: Any) -> set[str]:
        return _start(self, context.scene, "submit", "--priority", str(context.scene.rayfarm.priority))


class Stop(bpy.types.Operator):
    """Stop rendering or downloading. A job on the farm goes on: cancel that in the dashboard"""

    bl_idname = "rayfarm.stop"
    bl_label = "Stop"

    def execute(self, _context: Any) -> set[str]:
        stop()
        return {"FINISHED"}


class OpenResult(bpy.types.Operator):
    """Open the picture, or the folder of several"""

    bl_idname = "rayfarm.open_result"
    bl_label = "Open Result"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return Latest.job is not None and len(Latest.job.files) > 0

    def execute(self, _context: Any) -> set[str]:
        first, *others = Latest.job.files if Latest.job else [""]
        return bpy.ops.wm.path_open(filepath=str(Path(first).parent) if others else first)


def dashboard_link() -> str:
    """It signs in by the part after #, which a browser sends to no server."""
    variables = environment()
    url, token = variables.get("RAYFARM_URL") or LOCAL_FARM, variables.get("RAYFARM_TOKEN", "")
    if not token and url == LOCAL_FARM:
        asked = subprocess.run(
            [*command(), "token"], env=variables, capture_output=True, text=True, check=False, creationflags=NO_WINDOW
        )
        token = asked.stdout.strip()
    address = url if "://" in url else f"http://{url}"
    return f"{address.rstrip('/')}/" + (f"#token={quote(token, safe='')}" if token else "")


class OpenDashboard(bpy.types.Operator):
    """Open the farm's dashboard in a browser"""

    bl_idname = "rayfarm.open_dashboard"
    bl_label = "Dashboard"

    def execute(self, _context: Any) -> set[str]:
        try:
            return {"FINISHED"} if webbrowser.open(dashboard_link()) else {"CANCELLED"}
        except OSError as error:
            self.report({"ERROR"}, f"The dashboard did not open ({error}).")
            return {"CANCELLED"}


CLASSES = (Render, Submit, Stop, OpenResult, OpenDashboard)
