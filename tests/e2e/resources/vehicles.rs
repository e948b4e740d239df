//! Vehicles and their suspensions.

use super::{PACK, assert_near, asset, export, export_with_references, scene_asset};
use crate::dag_writer::node;
use crate::fixture::{Scratch, application};

#[test]
fn an_axle_derives_what_it_does_not_give() {
    let scratch = Scratch::project("");
    let front = "front{ susp_limits:p2=0.1,0.7; wheelRad:r=0.5; fixPt:p3=1,2,3; spring_w_nat:r=2; steered:b=no; }";
    asset(&scratch, "springs", "vehicleDesc", &format!("suspension{{ springAxis:p3=0,0,1; {front} }}"));
    let mut data = export(&scratch, "springs");
    assert_eq!((data.u32(), data.floats()), (5, [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]));
    assert_near(data.floats(), [1.0, 2.0, 2.6, 0.0, 0.0, 1.0, 0.4, 0.3, 0.6, 2.0, 7000.0, 7000.0, 0.0, 0.5, 16.0]);
    assert_eq!(data.u32(), 1 | 8);
    assert_near(data.floats(), [1.0, 0.15, -2.5, 0.0, -1.0, 0.0, 0.15, 0.1, 0.2, 4e4, 7000.0, 7000.0, 0.0, 0.4, 16.0]);
    assert_eq!(data.u32(), 0);
}

#[test]
fn a_vehicle_is_its_references_to_the_classes_that_the_project_has() {
    let scratch = Scratch::project("");
    scratch.write("application.blk", application("", "").replace("type:t=dynModel; ", ""));
    scene_asset(&scratch, "hull", "physObj", "simplePhysObj:b=yes", [node("hull")]);
    asset(&scratch, "springs", "vehicleDesc", "");
    asset(&scratch, "cart", "vehicle", "vehicleDesc:t=springs; physObj:t=Hull; frontWheel:t=unused");
    assert_eq!(export_with_references(&scratch, "cart").1, ["hull", "springs"]);
    scratch.ok(&["pack", "verify", "game"]);
    scratch.ok(&["pack", "list", PACK]).says(&["cart", "vehicleDesc"]);

    asset(&scratch, "cart", "vehicle", "physObj:t=hull");
    for command in ["export", "check"] {
        scratch.fails(&[command]).says(&["cart", "`vehicleDesc:t` is missing"]);
    }
}
