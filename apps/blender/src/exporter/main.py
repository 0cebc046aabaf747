"""Run by Rayfarm as `blender --background --python main.py -- FOLDER`. See rayfarm_exporter/server.py."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))

from rayfarm_exporter.server import serve  # noqa: E402

serve(Path(sys.argv[-1]))
