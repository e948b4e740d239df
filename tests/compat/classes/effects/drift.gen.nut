// An effect class of this game's own. The game's code and blkbuild both take its layout from here.
from "dagor.math" import Color3, Point3
from "params.gen.nut" import *

begin_declare_params("Drift");

declare_struct("DriftMotion", 1,
[
  { name="count", type="int", defVal=20 },
  { name="wind", type="Point3", defVal=Point3(0.5, -1, 0) },
  { name="spin", type="real", defVal=0.25 },
  { name="area", type="list", list=["point", "disc", "box"] },
]);

declare_struct("DriftLook", 2,
[
  { name="image", type="ref_slot", slotType="Texture" },
  { name="tint", type="E3DCOLOR", defVal=Color3(255, 240, 200) },
  { name="is_lit", type="bool", defVal=true },
  { name="size", type="cubic_curve" },
  { name="fade", type="gradient_box" },
]);

end_declare_params("drift", 1, [ {struct="DriftMotion", name="motion"}, {struct="DriftLook", name="look"} ]);
