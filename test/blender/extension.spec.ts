import { expect, onTestFinished, test } from "vitest";
import { readPng } from "../cli/helpers.js";
import { TestFarm } from "../farm/test-farm.js";
import { blenderSandbox, makeShot, writeProgram } from "./helpers.js";

const SESSION = `
import webbrowser
from unittest.mock import MagicMock
# Blender's own installer, called here: its operator starts a Python that an unpacked Blender cannot run.
import runpy, bl_pkg
installer = runpy.run_path(str(Path(bl_pkg.__file__).parent / "cli/blender_ext.py"))["main"]
folder = bpy.context.preferences.extensions.repos["User Default"].directory
Path(folder).mkdir(parents=True, exist_ok=True)
assert installer(["validate", "rayfarm.zip"]) == 0
assert installer(["install-files", "rayfarm.zip", "--local-dir", folder, "--blender-version", "%d.%d.%d" % bpy.app.version]) == 0
bpy.ops.preferences.addon_enable(module="bl_ext.user_default.rayfarm")
from bl_ext.user_default.rayfarm import operators, panel, settings
assign(settings.preferences(), url=URL, token=TOKEN)

# Unsaved: a second plane, and paint on the first one's image.
shape("plane", (3, 0, 0), glow(0, 1, 0))
image.pixels = [0, 0, 1, 1] * 64
bpy.context.scene.frame_set(2)
bpy.ops.rayfarm.render()
assign(bpy.context.scene.rayfarm, output="//farm/##.png", frames="ALL", priority=70)
bpy.ops.rayfarm.submit()
assert bpy.data.filepath.endswith("/work/shot.blend") and image.is_dirty and [each for each in bpy.data.images if each.source == "FILE"] == [image]
assert bpy.data.materials[0].node_tree.nodes["Image Texture"].image == image

own, context = MagicMock(), MagicMock(scene=bpy.context.scene)
panel.Panel.draw(own, context)
print("progress", own.layout.progress.call_args.kwargs)
webbrowser.register("test", None, webbrowser.GenericBrowser(BROWSER), preferred=True)
bpy.ops.rayfarm.open_dashboard()

bpy.context.scene.rayfarm.output = "//picture.doc"
try:
    bpy.ops.rayfarm.render()
except RuntimeError as error:
    print("refused", error)
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.rayfarm")
assert not hasattr(bpy.context.scene, "rayfarm")
`;

test("the extension installs, renders and submits unsaved changes, and opens the dashboard", async () => {
  const farm = await TestFarm.start();
  onTestFinished(() => farm.stop());
  const sandbox = blenderSandbox();
  await sandbox.run("addon -o rayfarm.zip");
  const browser = writeProgram(sandbox, "browser", 'printf %s "$1" >opened');
  const printed = await makeShot(
    sandbox,
    `image = picture('skin.png'); image.filepath = str(Path('skin.png').absolute())
shape('plane', material=surface(lambda graph: graph('TexImage', image=image))); bpy.context.scene.cycles.samples = 1`,
    `URL, TOKEN, BROWSER = ${JSON.stringify([farm.url, farm.token, browser])}${SESSION}`,
  );

  const { at } = readPng(sandbox.read("rayfarm/shot-0002.png"));
  expect([at(32, 24), at(56, 24)]).toEqual([
    [0, 0, 255, 255],
    [0, 255, 0, 255],
  ]);
  expect(Object.keys(sandbox.pictures("farm"))).toEqual(["01.png", "02.png", "03.png", "04.png"]);
  expect(sandbox.read("farm/02.png")).toEqual(sandbox.read("rayfarm/shot-0002.png"));
  expect(printed).toMatch(/progress \{'factor': 1, 'text': '.*farm/);
  expect(printed).toMatch(/refused .*picture.doc needs an extension/);
  expect(sandbox.read("opened").toString()).toBe(`${farm.url}/#token=${farm.token}`);
});
