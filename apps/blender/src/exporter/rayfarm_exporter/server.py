"""Answers Rayfarm's requests, one JSON object to a line of standard input, until that is closed."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import bpy

from .bake import bake_view, bake_world
from .channel import Channel, Json
from .frames import Frames, evaluate
from .images import convert_image
from .importers import open_file
from .survey import survey

Handlers = dict[str, Callable[[Json], Json]]


def serve(folder: Path) -> NoReturn:
    channel = Channel(folder)

    def in_engine(request: Json) -> Json:
        """Replies once on entering the engine, and again when asked to leave it."""

        def work(engine: Any, depsgraph: Any) -> None:
            frames = Frames(engine, depsgraph, channel)
            channel.reply({})
            _answer({**handlers, "step": frames.step, "frame": frames.frame, "objects": frames.objects}, channel)

        evaluate(request, work)
        return {}

    channel.reply({"version": list(bpy.app.version)})
    handlers: Handlers = {
        "open": open_file,
        "survey": lambda _: survey(),
        "evaluate": in_engine,
        "image": lambda request: convert_image(request, channel),
        "view": lambda request: bake_view(request, channel),
        "world": lambda request: bake_world(request, channel),
    }
    _answer(handlers, channel)
    os._exit(0)


def _answer(handlers: Handlers, channel: Channel) -> None:
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        if request["do"] == "leave":
            return
        try:
            channel.reply(handlers[request["do"]](request))
        except Exception:
            channel.reply({"exception": traceback.format_exc()})
    # Rayfarm has finished or is gone. Blender's own way out would spend time freeing the scene.
    os._exit(0)
