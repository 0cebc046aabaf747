# Blender's API exists only inside Blender, and differs between the versions that the tests drive.
from typing import Any

def __getattr__(name: str) -> Any: ...
