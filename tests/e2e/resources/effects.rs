//! Effects, and the scripts that give their classes a layout.

use proptest::prelude::*;

use super::{Cursor, PACK, assert_near, asset, export, export_with_references};
use crate::fixture::{Scratch, application, picture, rule, seeded};

const SCRIPT: &str = "classes/spark.gen.nut";

/// The class `Spark` of version 3, whose one part `p` is a struct of version 7 with these members, from line 4 on.
fn script(members: &str) -> String {
    format!(
        "from \"params.gen.nut\" import *\nbegin_declare_params(\"Spark\");\ndeclare_struct(\"Part\", 7, [\n{members}\n]);\n\
         end_declare_params(\"spark\", 3, [{{struct=\"Part\", name=\"p\"}}]);\n"
    )
}

fn with_script_folders(scratch: &Scratch, folders: &[&str]) {
    let keys: String = folders.iter().map(|folder| format!("fxScriptsDir:t=\"{folder}\"; ")).collect();
    scratch.write("application.blk", application("", "").replace("base:t=", &format!("{keys}base:t=")));
}

/// A project with that class, and the effect `flash`, whose part has these values from line 3 on.
fn project(members: &str, values: &str) -> Scratch {
    let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes"));
    with_script_folders(&scratch, &["classes"]);
    scratch.write(SCRIPT, script(members));
    set_values(&scratch, values);
    scratch
}

fn set_values(scratch: &Scratch, values: &str) {
    asset(scratch, "flash", "fx", &format!("className:t=Spark\nparams{{ p{{\n{values}\n}} }}"));
}

/// The bytes of the part's members.
fn members_of(mut data: Cursor) -> Cursor {
    assert_eq!((data.u16(), data.take(5)), (5, &b"Spark"[..]));
    let mut members = data.block();
    assert_eq!(data.at % 8, 0);
    assert_eq!([members.u32(), members.u32()], [3, 7]);
    members
}

fn built(scratch: &Scratch) -> Cursor {
    members_of(export(scratch, "flash"))
}

const PLAIN_MEMBERS: &str = r#"
    {name="r" type="real" defVal=3.14159265} {name="i" type="int" defVal=-2.75} {name="b" type="bool" defVal=2}
    {name="p2" type="Point2" ui={range=[0, {top=1}]}} {name="p3" type="Point3" defVal=Point3(1, -2e-1, 0x10)}
    {name="c" type="E3DCOLOR" defVal=Color4(1, 2.9, 3, 0)} {name="l" type="list" list=["a" 5 "b" "c" 10 "d"]}"#;

#[test]
fn a_member_with_no_value_has_its_default() {
    let mut data = built(&project(PLAIN_MEMBERS, "R{ value:r=1; } i{ value:r=1; } gone{ value:i=1; }"));
    assert_eq!(data.floats(), ["3.14159".parse::<f32>().unwrap()]);
    assert_eq!([data.u32() as i32, data.u32() as i32], [-2, 1]);
    assert_eq!(data.floats(), [0.0, 0.0, 1.0, -0.2, 16.0]);
    assert_eq!([data.u32(), data.u32()], [0xFF01_0203, 5]);
}

#[test]
fn a_member_takes_the_first_block_of_its_name() {
    let values = "r{ value:r=8; } r{ value:r=9; } i{ value:i=4; } b{ value:b=no; } p2{ value:p2=1,2; }
        p3{ value:p3=3,4,5; } c{ value:c=9,8,7,6; } l{ value:t=D; valueInt:i=2; }";
    let scratch = project(PLAIN_MEMBERS, values);
    let mut data = built(&scratch);
    assert_eq!((data.floats(), data.u32(), data.u32()), ([8.0], 4, 0));
    assert_eq!(data.floats(), [1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!([data.u32(), data.u32()], [0x0609_0807, 11]);

    set_values(&scratch, "l{ value:t=unlisted; valueInt:i=2; }");
    let mut data = built(&scratch);
    data.take(36);
    assert_eq!(data.u32(), 2);
}

#[test]
fn arrays_and_gradients_have_their_counts() {
    let members = r#"{name="all" type="dyn_array" elemType="Item"} {name="g" type="gradient_box"}"#;
    let values = "all{ elem{ n{ value:i=4; } } elem{} } g{ pos_0:r=2; color_0:c=1,2,3,4; pos_1:r=0.5; pos_3:r=0; }";
    let scratch = project(members, values);
    scratch.write("classes/items.gen.nut", r#"declare_struct("Item", 9, [{name="n", type="int", defVal=1}])"#);
    let mut data = built(&scratch);
    assert_eq!([(); 5].map(|()| data.u32()), [2, 9, 4, 9, 1]);
    assert_eq!((data.u32(), data.floats(), data.u32()), (2, [1.0], 0x0401_0203));
    assert_eq!((data.floats(), data.u32()), ([0.5], 0xFFFF_FFFF));
}

const CURVE: &str = r#"{name="c" type="cubic_curve"}"#;
const COUNTED: usize = 0xFFFF_FFFF;

#[test]
fn a_cubic_goes_through_its_points_and_a_faulty_curve_is_level() {
    let scratch = project(CURVE, "c{ pos0:p2=2,9; pos1:p2=0,1; pos2:p2=-1,0; pos3:p2=1,2; }");
    assert_near(built(&scratch).floats(), [1.0, 0.0, 0.0, 1.0]);
    for (values, level, warning) in [
        ("", 1.0, None),
        ("c{ curveType:i=1; pos0:p2=0,3; pos1:p2=1,3; }", 3.0, None),
        ("c{}", 1.0, Some("needs 4 points")),
        ("c{ curveType:i=1; pos0:p2=1,2; pos1:p2=1,3; }", 0.0, Some("the same x")),
        ("c{ curveType:i=2; }", 0.0, Some("`curveType` is 2")),
    ] {
        set_values(&scratch, values);
        let mut data = built(&scratch);
        assert_eq!((data.u32(), data.u32(), data.floats()), (COUNTED, 0, [level]));
        for command in ["export", "check"] {
            let run = scratch.ok(&[command]).says(warning.as_slice());
            assert_eq!(format!("{}{}", run.stdout, run.stderr).contains("the curve `c`"), warning.is_some());
        }
    }
    set_values(&scratch, "c{ curveType:i=1; pos0:p2=0,0; pos1:p2=1e-30,1e30; }");
    scratch.fails(&["export"]).says(&["flash.fx.blk:3", "too close"]);
}

proptest! {
    #![proptest_config(seeded(6))]
    #[test]
    fn a_spline_is_smooth_and_meets_its_points(steps in prop::collection::vec((1..9_u8, -8..8_i8), 3..=10)) {
        let mut x = 0.0;
        let points: Vec<[f32; 2]> = steps.iter().map(|&(width, y)| { x += f32::from(width) / 8.0; [x, y.into()] }).collect();
        let written: String = points.iter().enumerate().map(|(at, [x, y])| format!("pos{at}:p2={x},{y}; ")).collect();
        let mut data = built(&project(CURVE, &format!("c{{ curveType:i=1; {written} }}")));
        prop_assert_eq!([data.u32(), data.u32()], [COUNTED, points.len() - 1]);
        for inner in &points[1..points.len() - 1] {
            prop_assert_eq!(data.floats(), [inner[0]]);
        }
        let mut slope = None;
        let mut bend = 0.0;
        for pair in points.windows(2) {
            let [a, b, c, d] = data.floats();
            let width = pair[1][0] - pair[0][0];
            let at_end = ((d * width + c) * width + b) * width + a;
            let gaps = [a - pair[0][1], at_end - pair[1][1], b - slope.unwrap_or(b), c - bend];
            prop_assert!(gaps.iter().all(|gap| gap.abs() < 0.01), "{gaps:?}");
            slope = Some((3.0 * d * width + 2.0 * c) * width + b);
            bend = 3.0 * d * width + c;
        }
        prop_assert!(bend.abs() < 0.01);
    }
}

#[test]
fn an_effect_is_equivalent_if_its_curves_have_the_same_values_in_any_form() {
    let members =
        format!(r#"{CURVE} {{name="r" type="real"}} {{name="p" type="Point3"}} {{name="e" type="E3DCOLOR"}}"#);
    let values = |last: f32, real: f32, blue: u8| {
        let points = format!("pos0:p2=0,1; pos1:p2=0.3,1; pos2:p2=0.6,1; pos3:p2=1,{last}");
        let others = format!("r{{ value:r={real}; }} p{{ value:p3=9,9,9; }} e{{ value:c=1,2,{blue},176; }}");
        format!("c{{ curveType:i=0; {points}; }} {others}")
    };
    let old = project(&members, &values(1.0, 0.001, 3));
    old.ok(&["export"]);
    let cases = [(1.002, 0.001, 3, 0), (1.02, 0.001, 3, 1), (1.002, 0.00101, 3, 1), (1.0, 0.001, 30, 1)];
    for (last, real, blue, code) in cases {
        let new = project(&members, &values(last, real, blue));
        new.ok(&["export"]);
        assert_ne!(old.read(PACK), new.read(PACK));
        new.run(&["pack", "diff", old.path(PACK).to_str().unwrap(), PACK, "--equivalent"]).expect_code(code);
    }
}

#[test]
fn a_slot_is_the_position_of_its_reference() {
    let scratch = project(r#"{name="skin" type="ref_slot"} {name="none" type="ref_slot"}"#, "");
    scratch.write("assets/Soot.png", picture(1));
    asset(&scratch, "echo", "fx", "className:t=Spark");
    let references =
        "ref{ type:t=FX; ref:t=echo; } ref{ slot:t=x; ref:t=lost; } ref{ slot:t=SKIN; type:t=tex; ref:t=soot; }";
    asset(&scratch, "flash", "fx", &format!("className:t=Spark; {references}"));
    let (data, references) = export_with_references(&scratch, "flash");
    assert_eq!(references, ["echo", "-", "Soot"]);
    let mut data = members_of(data);
    assert_eq!([data.u32() as i32, data.u32() as i32], [2, -1]);
    scratch.ok(&["pack", "verify", "game"]);
    scratch.ok(&["pack", "list", PACK]).says(&["flash", "fx"]);

    scratch.write("assets/echo.png", picture(2));
    scratch.ok(&["check"]).says(&["takes the texture `echo` in place of the effect"]);
    for (reference, message) in
        [("type:t=fx; ref:t=soot", "no such asset"), ("type:t=fx; ref:t=Flash", "itself"), ("type:t=x; ref:t=y", "`x`")]
    {
        asset(&scratch, "flash", "fx", &format!("className:t=Spark\nref{{ {reference}; }}"));
        for command in ["export", "check"] {
            scratch.fails(&[command]).says(&["flash.fx.blk:2", message]);
        }
    }
}

#[test]
fn check_warns_of_values_that_have_no_effect() {
    let scratch = project(PLAIN_MEMBERS, "r{ value:i=2; }\nl{ value:t=e; }\nP2{}\nretired{ value:i=1; }");
    assert!(!scratch.ok(&["export"]).stderr.contains("warning"));
    scratch.ok(&["check"]).says(&["flash.fx.blk:3", "`value:r=2`", "one of a, b, c, d", "write `p2{}`", "3 warnings"]);
}

#[test]
fn a_damaged_script_is_an_error_at_its_line_and_keeps_the_pack() {
    let scratch = project("", "");
    scratch.ok(&["export"]);
    let before = scratch.read(PACK);
    let deep = format!("{{name=\"a\" type=\"int\" x={}", "[".repeat(100_000));
    for (members, message) in [
        (r#"{name="a" type="real" defVal=2*PI}"#, "cannot go on with"),
        (r#"{name="a" type="Point3" defVal=Point3(0, 2-1)}"#, "cannot go on with"),
        (r#"{name="a" type="int" defVal=010}"#, "cannot go on with"),
        (r#"{name="a" type="Parts"}"#, "did you mean `Part`?"),
        (r#"{name="a" type="dyn_array" elemType="Part"}"#, "contains itself"),
        (r#"{name="a" type="Point2" defVal=Point3(1, 2, 3)}"#, "a `Point2` of 2 numbers"),
        (r#"{name="a" type="real" defVal=1e99}"#, "too large"),
        (r#"{type="real"}"#, "no `name`"),
        (r#"]) print("x") declare_struct("B", 1, ["#, "cannot call `print`"),
        ("/* never closed", "cannot go on with"),
        (&deep, "cannot go on with"),
    ] {
        scratch.write(SCRIPT, script(members));
        for command in [&["check"][..], &["export", "--keep-foreign"]] {
            scratch.fails(command).says(&["spark.gen.nut:4", message]);
        }
    }
    scratch.write(SCRIPT, script("").split("end_declare").next().unwrap());
    scratch.fails(&["export"]).says(&["spark.gen.nut:2", "never ends `Spark`"]);
    assert_eq!(scratch.read(PACK), before);
}

#[test]
fn structs_that_multiply_or_nest_without_end_are_refused() {
    let scratch = project(r#"{name="a" type="S0"}"#, "");
    for (depth, message) in [(30, "larger than the limit"), (5000, "nest deeper")] {
        let level = |at: usize| {
            format!(
                "declare_struct(\"S{}\", 1, [{{name=\"a\" type=\"S{at}\"}} {{name=\"b\" type=\"S{at}\"}}])\n",
                at - 1
            )
        };
        let levels: String = (1..=depth).map(level).collect();
        scratch.write("classes/more.gen.nut", format!("{levels}declare_struct(\"S{depth}\", 1, [])"));
        scratch.fails(&["export"]).says(&[message]);
    }
}

#[test]
fn an_effect_depends_on_its_class_and_not_on_how_that_is_saved() {
    let member = |default: u32| format!("{{name=\"n\" type=\"int\" defVal={default}}}");
    let scratch = project(&member(1), "");
    let shared = Scratch::new();
    let cache = shared.path("").display().to_string();
    let command = ["export", "--json", "--cache", &cache];
    scratch.ok(&command);

    let resaved =
        [b"\xEF\xBB\xBF// \xE8\xF1\xEA\xF0\xE0\r\n", script(&member(1)).replace('\n', "\r\n").as_bytes()].concat();
    scratch.write(SCRIPT, resaved).write("classes/other.gen.nut", r#"declare_struct("Other", 1, [])"#);
    scratch.write("classes/params.gen.nut", "class {").write("classes/._spark.gen.nut", "\0");
    assert_eq!(scratch.ok(&command).with_status("up_to_date"), ["flash"]);
    assert_eq!(scratch.sources_only().ok(&command).with_status("cached"), ["flash"]);

    scratch.write("classes/earlier.gen.nut", format!("declare_struct(\"Part\", 7, [{}])", member(2)));
    scratch.ok(&["export", "--dry-run"]).says(&["the script of Spark changed"]);
    assert_eq!(built(&scratch).u32(), 2);
}

#[test]
fn scripts_are_found_by_the_setting_and_then_in_the_engine_above() {
    let engine = Scratch::new();
    for (name, bytes) in project("", "").files("") {
        engine.write(&format!("samples/game/{name}"), bytes);
    }
    engine.remove_folder("samples/game/classes");
    engine.write("prog/commonFx/commonFxGame/spark.gen.nut", script(""));
    let command = ["export", "--json", "--project", "samples/game"];
    assert_eq!(engine.ok(&command).says(&["`fxScriptsDir` names `classes`"]).with_status("built"), ["flash"]);

    engine.write(&format!("samples/game/{SCRIPT}"), script(CURVE));
    let run = engine.ok(&command);
    assert!(!run.stdout.contains("fxScriptsDir"));
    assert!(run.assets()[0]["size"].as_u64() > run.assets()[0]["previous_size"].as_u64());
}

#[test]
fn a_class_with_no_script_is_left_to_dabuild_unless_it_is_a_slip() {
    let scratch = project("", "");
    scratch.ok(&["export"]);
    let pack = scratch.read(PACK);
    scratch.remove_folder("classes").remove_folder("develop");
    scratch.fails(&["export"]).says(&["`Spark`", "fxScriptsDir", "classes (not found)", "prog/commonFx/commonFxGame"]);
    assert_eq!(scratch.ok(&["export", "--json", "--keep-foreign"]).with_status("carried"), ["flash"]);
    assert_eq!(scratch.read(PACK), pack);

    scratch.write(SCRIPT, script(""));
    for (settings, message) in [("className:t=spark", "did you mean `Spark`?"), ("", "`className:t` is missing")] {
        asset(&scratch, "flash", "fx", settings);
        scratch.fails(&["check"]).says(&[message]);
    }
}

#[test]
fn a_retired_class_needs_its_switch_and_no_script() {
    let scratch = Scratch::project("");
    asset(&scratch, "old", "fx", "className:t=FlowPs2; params{ a{ value:i=1; } }");
    scratch.fails(&["check"]).says(&["`FlowPs2` is retired", "outdatedFx:b=yes"]);
    scratch.write("application.blk", format!("outdatedFx:b=yes\n{}", application("", "")));
    assert_eq!(export(&scratch, "old").take(24), b"\x07\0FlowPs2\x0B\0\0\0\x01\0\0\0\0\0\0\0\0\0\0");
}
