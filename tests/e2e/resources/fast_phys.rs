//! Hair and straps: the actions that the game runs.

use super::{assert_near, asset, export, rigged};

const STRAP: &str = r#"skeleton:t=rig
    obj{ class:t=point; name:t=tip; node:t=foot; windK:r=2; }
    obj{ class:t=point; name:t=top; node:t=HIP; groupId:i=0; localPos:p3=0,1,0; }
    obj{ class:t=bone; name:t=strap; point1:t=tip; point2:t=TOP
      constrAction{ type:t=directional; limitAngle:r=60; }
      ctrlAction{ node:t=leg; }
    }
    obj{ class:t=clipper; name:t=guard; type:t=spherical; radius:r=0.8; lines{ line:t=strap; } }
    initAction{
      action{ class:t=objectAction; obj:t=tip; name:t=linkPt; }
      action{ class:t=objectAction; obj:t=top; name:t=linkPt; }
    }
    updateAction{
      action{ class:t=integrator; }
      action{ class:t=container
        action{ class:t=objectAction; obj:t=strap; name:t=boneConstr; }
        action{ class:t=objectAction; obj:t=strap; name:t=boneAngSpr; }
        action{ class:t=objectAction; obj:t=guard; name:t=clipPt; }
      }
    }"#;

#[test]
fn actions_name_points_in_the_order_of_their_groups() {
    let scratch = rigged();
    asset(&scratch, "strap", "fastPhys", STRAP);
    let mut data = export(&scratch, "strap").block();
    assert_eq!((data.tag().as_str(), data.u32(), data.floats()), ("fph3", 2, [9.8, 5.0, 1.0, 9.8, 5.0, 2.0]));
    assert_eq!(([0; 3].map(|_| data.u32()), data.floats(), data.str()), ([1, 3, 0], [0.0, 1.0, 0.0], "hip".into()));
    assert_eq!([0; 7].map(|_| data.u32()), [3, 1, 1, 2, 10, 0, 1]);
    assert_near(data.floats(), [0.0, 1.0, 0.0, 0.0, 0.5]);
    assert_eq!((data.str(), data.u32(), data.str()), ("leg".into(), 7, String::new()));
    assert_near(data.floats(), [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.8, std::f32::consts::FRAC_PI_4]);
    assert_eq!([0; 5].map(|_| data.u32()), [0, 1, 0, 1, 8]);
    assert!(data.is_done());
}

#[test]
fn a_faulty_object_is_named() {
    for (right, wrong, message) in [
        ("=leg", "=lag", "no node `lag`"),
        ("=spherical", "=square", "unknown type \"square\""),
        ("=rig", "=gone", "`gone`"),
    ] {
        let scratch = rigged();
        asset(&scratch, "strap", "fastPhys", &STRAP.replace(right, wrong));
        scratch.fails(&["export"]).says(&["strap.fastPhys.blk:", message]);
    }
}
