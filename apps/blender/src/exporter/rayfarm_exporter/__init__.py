"""Reports what Blender has evaluated, as it is. packages/scene/src/blender decides what it means."""
