//! Animations read back, whole and damaged.

#[path = "../../../tests/e2e/a2d_writer.rs"]
mod writer;

use self::writer::{POSITION, ROTATION, VELOCITY, animation};
use super::Animation;

#[test]
fn a_damaged_animation_is_refused_or_can_be_sampled() {
    let track = [("hip", &[(0, [0.0, 0.0, 0.0, 1.0]), (160, [1.0, 0.0, 0.0, 0.0])][..])];
    let bytes = animation(&[("start", 0)], &[POSITION, ROTATION, VELOCITY].map(|kind| (kind, &track[..])));
    assert!((Animation::read(&bytes).unwrap().channels[0].tracks[0].curve.at(40).x - 0.25).abs() < 1e-9);
    for at in 0..bytes.len() {
        assert!(Animation::read(&bytes[..at]).is_err());
        for byte in [0, 1, 0x7F, 0xFF] {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            let channels = Animation::read(&damaged).map_or(Vec::new(), |animation| animation.channels);
            for track in channels.iter().flat_map(|channel| &channel.tracks) {
                assert!([-1, 0, 80, 160].iter().all(|&time| track.curve.at(time).is_finite()));
            }
        }
    }
}
