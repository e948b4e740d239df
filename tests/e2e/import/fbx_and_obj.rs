//! FBX and OBJ files, as exporters save them.

use glam::{Vec2, Vec3};
use image::GenericImageView;

use super::reader::{Clip, front};
use super::{assert_near, import, lod, project, refuses, texture, triangle_counts};
use crate::fixture::png;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0.25\n";

#[test]
fn an_obj_as_windows_saves_it() {
    let scratch = project();
    let obj = format!("\u{FEFF}{SQUARE}mtllib My Paints.MTL\nusemtl Wood\nf 1/1 2/1 3/1\nusemtl Tin\nf 1/1 3/1 4/1\n");
    let mtl = "\u{FEFF}newmtl Wood\nKd 0.1 0.1 0.1\nNs 900\nd 0.2\nmap_Kd -s 2 2 Maps\\Old Wood.PNG\n\
               newmtl Tin\nKd 0.5 0 1\nPr 0.2\nPm 1\nmap_Bump -bm 1 C:\\Users\\someone\\dents.png\n";
    scratch.write("in/Thing.OBJ", obj.replace('\n', "\r\n")).write("in/my paints.mtl", mtl.replace('\n', "\r\n"));
    scratch.write("in/maps/old wood.png", png(4, 4, |_, _| [10, 20, 30, 0]));
    scratch.write("in/dents.png", png(4, 4, |_, _| [128, 204, 230, 255]));
    assert_eq!(import(&scratch, "in/Thing.OBJ", &["--lods", "1"]).stderr, "");

    let dag = lod(&scratch, 0);
    assert_eq!(dag.triangles()[0], [Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0), Vec3::X]);
    assert_eq!([dag.mesh().uvs[0][0], dag.mesh().uvs[1][0]], [Vec2::new(0.0, 0.5), Vec2::new(0.0, 0.25)]);
    let texels = ["wood_d", "wood_n", "tin_d", "tin_n"].map(|name| texture(&scratch, name).get_pixel(0, 0).0);
    assert_eq!(texels, [[10, 20, 30, 255], [128, 128, 0, 0], [188, 0, 255, 255], [128, 51, 255, 204]]);
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn a_missing_library_or_image_and_a_map_of_heights_get_warnings() {
    let scratch = project();
    scratch.write("thing.obj", format!("mtllib gone.mtl here.mtl\n{SQUARE}usemtl a\nf 1 2 3\nl 1 2\n"));
    scratch.write("here.mtl", "newmtl a\nKd 1 0 0\nKe 1 1 1\nmap_Kd lost.png\nbump grey.png\n");
    scratch.write("grey.png", png(4, 4, |x, _| [60 * x as u8; 4]));
    import(&scratch, "thing.obj", &[]).says(&["gone.mtl", "lost.png", "heights", "emissiveFactor", "points and lines"]);
    assert_eq!(
        ["a_d", "a_n"].map(|name| texture(&scratch, name).get_pixel(3, 0).0),
        [[255, 0, 0, 255], [128, 128, 0, 0]]
    );
}

#[test]
fn concave_polygons_are_cut_and_normals_follow_the_smoothing_groups() {
    let scratch = project();
    scratch.write("thing.obj", "v 0 0 0\nv 2 1 0\nv 0 2 0\nv 1 1 0\nf 1 2 3 4\n");
    import(&scratch, "thing.obj", &["--lods", "1"]);
    assert_eq!(lod(&scratch, 0).triangles().into_iter().map(front).collect::<Vec<_>>(), [Vec3::NEG_Z; 2]);

    let between = Vec3::new(0.0, 1.0, -1.0).normalize();
    for (groups, normal) in [(["1", "1"], between), (["1", "2"], Vec3::NEG_Z), (["off", "off"], Vec3::NEG_Z)] {
        let [first, second] = groups;
        scratch.write(
            "thing.obj",
            format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {first}\nf 1 2 3\ns {second}\nf 1 4 2\n"),
        );
        import(&scratch, "thing.obj", &["--force"]);
        assert_near(lod(&scratch, 0).normals()[0], normal);
    }
}

/// In centimetres, with Z up. From its second second on, `Slide` moves the triangle a metre along x.
const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "", 2
    P: "UpAxisSign", "int", "Integer", "", 1
    P: "FrontAxis", "int", "Integer", "", 1
    P: "FrontAxisSign", "int", "Integer", "", -1
    P: "CoordAxis", "int", "Integer", "", 0
    P: "CoordAxisSign", "int", "Integer", "", 1
    P: "UnitScaleFactor", "double", "Number", "", 1
  }
}
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *9 { a: 0,0,0, 100,0,0, 0,0,200 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
  }
  Model: 2, "Model::Door", "Mesh" {
    Properties70: {
      P: "GeometricTranslation", "Vector3D", "Vector", "", 0,-100,0
    }
  }
  AnimationStack: 3, "AnimStack::Slide", "" {
    Properties70: {
      P: "LocalStart", "KTime", "Time", "", 46186158000
      P: "LocalStop", "KTime", "Time", "", 92372316000
    }
  }
  AnimationLayer: 4, "AnimLayer::Base", "" { }
  AnimationCurveNode: 5, "AnimCurveNode::T", "" { }
  AnimationCurve: 6, "AnimCurve::", "" {
    KeyTime: *2 { a: 46186158000,92372316000 }
    KeyValueFloat: *2 { a: 0,100 }
    KeyAttrFlags: *1 { a: 4 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",4,3
  C: "OO",5,4
  C: "OP",5,2,"Lcl Translation"
  C: "OP",6,5,"d|X"
}
"#;

#[test]
fn an_fbx_is_brought_to_metres_and_y_up() {
    let scratch = project();
    import(scratch.write("thing.FBX", FBX), "thing.FBX", &[]);
    let dag = lod(&scratch, 0);
    assert_eq!(dag.names(), ["", "model", "Door", "Door_geometry"]);
    let slide = Clip::read(&scratch.read("assets/new/thing.src/thing_slide.a2d"));
    assert_eq!(slide.labels[1].1, 4800);
    for (frame, x) in [(0, 0.0), (30, 0.5), (60, 1.0)] {
        let triangle = dag.posed(&slide.at(frame))[0];
        assert_near(triangle.iter().sum(), [1.0 + 3.0 * x, 2.0, -3.0]);
        assert_near(front(triangle), Vec3::NEG_Z);
    }
    assert_near(dag.normals()[0], Vec3::NEG_Z);
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn a_stack_that_moves_nothing_is_no_clip() {
    let scratch = project();
    let run = import(scratch.write("thing.fbx", FBX.replace("a: 0,100 }", "a: 0,0 }")), "thing.fbx", &[]);
    assert_eq!(run.json()[0]["class"], "rendInst");
}

#[test]
fn the_children_of_a_lod_group_are_levels() {
    let group = "Model: 7, \"Model::Group\", \"LodGroup\" { }\nNodeAttribute: 8, \"NodeAttribute::\", \"LodGroup\" { }\n\
                 Model: 9, \"Model::Far\", \"Mesh\" { }\nAnimationLayer:";
    let links = "C: \"OO\",7,0\nC: \"OO\",8,7\nC: \"OO\",2,7\nC: \"OO\",9,7\nC: \"OO\",1,9";
    let fbx = FBX.replace("AnimationLayer:", group).replace("C: \"OO\",2,0", links);
    assert_eq!(triangle_counts(&import(project().write("thing.fbx", fbx), "thing.fbx", &[])), [1, 1]);
}

#[test]
fn damaged_files_are_refused() {
    let scratch = project();
    let cases = [
        ("cut.fbx", FBX[..FBX.find("PolygonVertexIndex").unwrap() - 12].to_owned(), "cut.fbx"),
        ("cut_late.fbx", FBX[..FBX.find("C: \"OO\",4,3").unwrap()].to_owned(), "cut off"),
        ("index.fbx", FBX.replace("0,1,-3", "0,7,-3"), "damaged"),
        ("long.fbx", FBX.replace("\"\", 92372316000", "\"\", 923723160000000"), "one hour"),
        ("index.obj", format!("{SQUARE}f 1 2 9\n"), "vertex that does not exist: `9`"),
        ("comma.obj", "v 0 0 0\n\nv 1,0,0\n".to_owned(), "comma.obj:3"),
        ("word.obj", "v 0 0 0\nvn 1 x 0\n".to_owned(), "`vn` has `x`, which is not a number"),
        ("short.obj", "v 0 0\n".to_owned(), "`v` needs 3 numbers, and has 2"),
        ("nan.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".to_owned(), "not finite"),
        ("paints.obj", format!("mtllib bad.mtl\n{SQUARE}usemtl a\nf 1 2 3\n"), "bad.mtl:2"),
        ("points.obj", SQUARE.to_owned(), "no triangles"),
    ];
    scratch.write("bad.mtl", "newmtl a\nKd 1 0\n");
    for (file, content, cause) in cases {
        refuses(scratch.write(file, content), &[file], &[file, cause]);
    }
    refuses(scratch.write("wide.obj", b"\xFF\xFEv\0 \0"), &["wide.obj"], &["UTF-16"]);
}

#[test]
fn an_obj_as_people_type_it_gives_the_same_files() {
    let clean = "o Box #2\nv 0.5 0 0\nv 1 0 0\nv 0 1 0\nvt 1 0\nf 1/1 2/1 3/1\n";
    let files_of = |obj: &str| {
        let scratch = project();
        assert_eq!(import(scratch.write("thing.obj", obj), "thing.obj", &["--as", "dynModel"]).stderr, "", "{obj}");
        assert_eq!(lod(&scratch, 0).names(), ["", "model", "Box #2"]);
        scratch.files("assets/new")
    };
    let wanted = files_of(clean);
    let variants = [
        clean.replace("0.5", "0,5"),
        clean.replace("vt 1 0", "vt 1"),
        clean.replace("f 1/1", "F 1/1 \\\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " # a note\n"),
        format!("mtllib\n# From C:\\models\\\n{clean}\0\x1A"),
    ];
    for variant in variants {
        assert!(files_of(&variant) == wanted, "{variant}");
    }
}
