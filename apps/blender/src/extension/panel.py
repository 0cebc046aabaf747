import textwrap
from typing import Any

import bpy

from .operators import Latest

# A label does not wrap, so its text is cut by the panel's width.
PIXELS_PER_CHARACTER = 7


class Panel(bpy.types.Panel):
    bl_idname = "RENDER_PT_rayfarm"
    bl_label = "Rayfarm"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.rayfarm
        layout.use_property_split, layout.use_property_decorate = True, False
        for key in ("output", "frames", "priority"):
            layout.prop(settings, key)
        row = layout.row(align=True)
        row.operator("rayfarm.render", icon="RENDER_STILL")
        row.operator("rayfarm.submit", icon="NETWORK_DRIVE")
        row.operator("rayfarm.open_dashboard", icon="URL")
        if (job := Latest.job) is None:
            return
        layout.progress(factor=job.share, text=job.status)
        layout.operator("rayfarm.stop" if job.is_running else "rayfarm.open_result")
        width = max(20, int(context.region.width / context.preferences.system.ui_scale / PIXELS_PER_CHARACTER) - 8)
        column = layout.column(align=True)
        for icon, messages in (("CANCEL", job.errors), ("ERROR", job.warnings)):
            for message in list(messages):
                for index, line in enumerate(textwrap.wrap(message, width)):
                    column.label(text=line, icon="BLANK1" if index else icon, translate=False)
