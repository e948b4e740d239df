//! Animations: labels, masks and the samples in their clips.

use std::f32::consts::FRAC_1_SQRT_2;

use proptest::prelude::*;

use super::{Cursor, assert_near, asset, export, half_word, scene_asset, text_at, word};
use crate::a2d_writer::{POSITION, ROTATION, VELOCITY, animation};
use crate::dag_writer::node;
use crate::fixture::{Scratch, seeded};

const STILL: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const QUARTER_TURN: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
const BUILT_POSITION: usize = 1;
const BUILT_ROTATION: usize = 5;

fn walk() -> Vec<u8> {
    let hip = [(160, [1.0, 2.0, 0.0, 0.0]), (320, [2.0, 2.0, 0.0, 0.0]), (480, [5.0, 2.0, 0.0, 0.0])];
    animation(
        &[(" start\n", 160), ("end", 480), ("ref", 320), ("end", 480), ("late", 9000), ("", 160)],
        &[
            (ROTATION, &[("hip", &[(160, STILL), (480, QUARTER_TURN)]), ("arm", &[(160, STILL), (9600, STILL)])]),
            (POSITION, &[("loose", &[(160, [7.0; 4])]), ("hip", &hip)]),
            (VELOCITY, &[("origin", &[(160, [256.0, 0.0, 0.0, 0.0])])]),
        ],
    )
}

fn project(settings: &str, source: &[u8]) -> Scratch {
    let scratch = Scratch::project("");
    asset(&scratch, "walk", "a2d", &format!("name:t=\"take1.a2d\"\n{settings}"));
    scratch.write("assets/take1.a2d", source);
    scratch
}

struct Built {
    version: usize,
    data: Vec<u8>,
    channels: Vec<usize>,
    labels: Vec<(String, usize)>,
}

impl Built {
    fn export(scratch: &Scratch) -> Self {
        let mut block = export(scratch, "walk").block();
        let [_, version, _, size] = [0; 4].map(|_| block.u32());
        let data = block.take(size).to_vec();
        let [vectors, rotations, _, labels] = [40, 40, 0, 16].map(|size| {
            let [first, count, ..] = [0; 4].map(|_| block.u32());
            (0..count).map(move |index| first + size * index)
        });
        let labels = labels.map(|at| (text_at(&data, word(&data, at)).to_owned(), word(&data, at + 8) / 256)).collect();
        Self { version, channels: vectors.chain(rotations).collect(), labels, data }
    }

    /// Each channel's code and nodes, with their tracks.
    fn outline(&self) -> String {
        let field = |channel: usize, at: usize| word(&self.data, channel + at);
        let nodes =
            self.channels.iter().flat_map(|&channel| (0..field(channel, 16)).map(move |index| (channel, index)));
        let shown = nodes.map(|(channel, index)| {
            let name = text_at(&self.data, word(&self.data, field(channel, 32) + 8 * index));
            format!("{}:{name}={}", field(channel, 20), half_word(&self.data, field(channel, 8) + 2 * index) as i16)
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    /// The samples of the hip, whose rotation and position are all that moves.
    fn hip(&self, kind: usize) -> Vec<[f32; 3]> {
        let (count, body) = (word(&self.data, 20), &self.data[32..]);
        assert_eq!([8, 12, 16].map(|at| word(body, at)), [1, 1, 0]);
        let part = usize::from(kind == BUILT_POSITION);
        let range: [f32; 6] = Cursor::new(&body[word(body, 48) + 24 * part..]).floats();
        let segments = self.segments();
        let start = |number: usize| if segments == 1 { number * count } else { word(body, 52 + 4 * number).min(count) };
        let mut samples = Vec::new();
        for number in 0..segments {
            let data = &body[word(body, word(body, 36) + 16 * number + 12)..];
            for sample in 0..start(number + 1) - start(number) {
                let fraction = |axis| fraction_in_segment(data, segments > 1, part, sample, axis);
                samples.push([0, 1, 2].map(|axis| range[axis] + fraction(axis) * range[axis + 3]));
            }
        }
        samples
    }

    fn segments(&self) -> usize {
        word(&self.data, 32)
    }

    #[track_caller]
    fn assert_hip<const N: usize>(&self, kind: usize, expected: [[f32; 3]; N]) {
        let samples = self.hip(kind);
        assert_eq!(samples.len(), N);
        samples.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected));
    }
}

/// For a segment of one rotation, which is part 0 and takes four slots, and one position.
fn fraction_in_segment(data: &[u8], has_windows: bool, part: usize, sample: usize, axis: usize) -> f32 {
    let widths = [data[0], data[4]].map(usize::from);
    let window = |byte: usize| data[if part == 0 { 6 + 4 * byte } else { 30 + byte }];
    if widths[part] == 0 {
        let from_bytes = if part == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        return f32::from(from_bytes([window(2 * axis), window(2 * axis + 1)])) / 65535.0;
    }
    let stream = &data[if has_windows { 36 } else { 8 }..];
    let first = 3 * (sample * (widths[0] + widths[1]) + part * widths[0]) + axis * widths[part];
    let bits = (first..first + widths[part]).map(|bit| u32::from(stream[bit / 8] >> (7 - bit % 8) & 1));
    let fraction = bits.fold(0, |number, bit| number << 1 | bit) as f32 / ((1 << widths[part]) - 1) as f32;
    if has_windows { (f32::from(window(axis)) + fraction * f32::from(window(axis + 3))) / 255.0 } else { fraction }
}

proptest! {
    #![proptest_config(seeded(8))]
    #[test]
    fn a_clip_with_pauses_is_cut_into_segments_that_keep_its_precision(
        moves in prop::collection::vec((50..120_usize, 3..9_usize, -0.05..0.05_f32), 2..5),
    ) {
        let mut way = vec![0.1];
        for (pause, length, speed) in moves {
            let here = way[way.len() - 1];
            way.extend(std::iter::repeat_n(here, pause).chain((1..=length).map(|step| here + speed * step as f32)));
        }
        let keys = |value: fn(f32) -> [f32; 4]| Vec::from_iter((0..).step_by(160).zip(way.iter().copied().map(value)));
        let rotations = keys(|at| [0.0, (at / 2.0).sin(), 0.0, (at / 2.0).cos()]);
        let positions = keys(|at| [at, 2.0 * at, 1.0, 0.0]);
        let source = animation(&[], &[(ROTATION, &[("hip", &rotations)]), (POSITION, &[("hip", &positions)])]);
        let built = Built::export(&project("", &source));
        prop_assert!(built.segments() > 1);
        prop_assert_eq!(built.hip(BUILT_POSITION).len(), way.len());
        for ((at, rotation), position) in way.iter().zip(built.hip(BUILT_ROTATION)).zip(built.hip(BUILT_POSITION)) {
            let turn = (2.0 * rotation[1].asin() - at).abs();
            let shift = glam::Vec3::from(position).distance(glam::vec3(*at, 2.0 * at, 1.0));
            prop_assert!(shift + 0.15 * turn <= 0.000_101, "{shift} {turn}");
        }
    }
}

#[test]
fn tracks_are_sampled_up_to_the_last_key_that_moves() {
    let built = Built::export(&project("defaultKeys{ end:i=0; step:i=3; }", &walk()));
    assert_eq!((built.version, built.outline().as_str()), (0x300, "1:loose=-1 1:hip=0 3:origin=0 5:hip=0 5:arm=1"));
    let labels: Vec<_> = built.labels.iter().map(|(name, frame)| (name.as_str(), *frame)).collect();
    assert_eq!(labels, [("start", 0), ("end", 4), ("ref", 2), ("late", 111), ("step", 1)]);
    built.assert_hip(BUILT_POSITION, [1.0, 2.0, 5.0].map(|x| [x, 2.0, 0.0]));
    built.assert_hip(BUILT_ROTATION, [0.0, 22.5, 45.0_f32].map(|half| [0.0, half.to_radians().sin(), 0.0]));
    let velocity = &built.data[word(&built.data, built.channels[1]) + 32..];
    assert_eq!(Cursor::new(&velocity[word(velocity, 8)..]).floats(), [80.0, 0.0, 0.0]);
}

#[test]
fn a_block_for_the_platform_decides_masks_and_rate() {
    let settings = "sampleRate:r=5; makeAdditive:b=yes; removeKeys:b=yes
        PC{ sampleRate:r=60; applyNodeMask{ node:t=hip; node:t=loose; } stripChannelsForCharDep{ node:t=hip; } }";
    let built = Built::export(&project(settings, &walk()));
    assert_eq!((built.version, built.outline().as_str(), built.labels.len()), (0x300, "1:hip=0 5:hip=0", 0));
    built.assert_hip(BUILT_POSITION, [1.0, 1.5, 2.0, 3.5, 5.0].map(|x| [x, 2.0, 0.0]));
}

#[test]
fn an_additive_animation_is_relative_to_its_reference_pose() {
    let built = Built::export(&project("makeAdditive:b=yes; additiveRefPose:t=ref", &walk()));
    assert_eq!(built.version, 0x301);
    built.assert_hip(BUILT_POSITION, [-1.0, 0.0, 3.0].map(|x| [x, 0.0, 0.0]));
    built.assert_hip(BUILT_ROTATION, [-22.5, 0.0, 22.5_f32].map(|half| [0.0, half.to_radians().sin(), 0.0]));
}

#[test]
fn a_node_with_a_new_parent_is_moved_to_its_frame() {
    let settings = "skeletonName:t=rig_anim; autoComplete{ collisionName:t=parts_anim; dp{ dm:t=seat; dp:t=hip; } }";
    let scratch = project(settings, &walk());
    scene_asset(&scratch, "rig", "skeleton", "export:b=no", [node("hip")]);
    scene_asset(&scratch, "parts", "collision", "export:b=no", [node("seat").at([0.0, 0.5, 0.0])]);
    Built::export(&scratch).assert_hip(BUILT_POSITION, [1.0, 2.0, 5.0].map(|x| [x, 1.5, 0.0]));
}

#[test]
fn faults_name_the_asset_and_the_file() {
    let keys = |keys: &[(i32, [f32; 4])]| animation(&[], &[(ROTATION, &[("hip", keys)])]);
    for (source, message) in [
        (walk()[..200].to_vec(), "cut short"),
        (keys(&[(160, STILL), (0, STILL)]), "follows a later one"),
        (keys(&[(0, [f32::NAN; 4])]), "not a number"),
        (keys(&[(0, STILL), (1, STILL), (i32::MAX, STILL)]), "the limit is"),
    ] {
        project("", &source).fails(&["export"]).says(&["walk", "take1.a2d", message]);
    }
    project("requireKey:t=jump", &walk()).fails(&["export"]).says(&["walk.a2d.blk:2", "`jump`"]);
    project("makeAdditive:b=yes; additiveRefPose:t=idle", &walk()).fails(&["export"]).says(&["no label `idle`"]);
}

#[test]
fn channels_that_the_game_does_not_load_are_refused() {
    let keys = [(0, STILL)];
    for (settings, source, text) in [
        ("", animation(&[], &[(POSITION, &[("hip", &keys)])]), "no rotations"),
        ("applyNodeMask{ node:t=loose; }", walk(), "no rotations"),
        ("", animation(&[], &[(VELOCITY, &[("hip", &keys), ("arm", &keys)])]), "2 linear velocity tracks"),
    ] {
        for command in ["check", "export"] {
            project(settings, &source).fails(&[command]).says(&["take1.a2d", text]);
        }
    }
}
