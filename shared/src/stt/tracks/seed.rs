//! Starts a trail from two neighbouring hits, and grows it both ways.

use super::{
    SEARCH_PT_PER_CM,
    follow::Follower,
    helix::{self, DIP, Helix, Leg, OFFSET, Z, turned},
    trail::{Step, Trail},
    wires::{Wire, WireIndex, Wires},
};

/// Each partner of a seed opens four branches.
const MOST_PARTNERS: usize = 2;
/// Any three hits lie on a circle.
pub const FEWEST_HITS: usize = 4;
/// What is known before any hit: radii down to about 5 cm, a start within some 25 cm of the target
/// along z, and any dip that crosses the straws.
const CURVATURE_SPREAD: f64 = 0.1;
const VERTEX_SPREAD: f64 = 25.0;
const DIP_SPREAD: f64 = 1.7;

/// The trail through `seed`, if there is one. `visited` is by fired tube.
pub fn grow(follower: &mut Follower, wires: &Wires, seed: WireIndex, visited: &[bool]) -> Option<Trail> {
    follower.start_track(&[]);
    let mut room = MOST_PARTNERS;
    for &partner in wires.neighbours(seed) {
        let parallel = helix::squared_distance(wires[partner].slope, wires[seed].slope) < 1e-12;
        // Seeds are taken from the last wire down, so a later wire has had its turn with this one.
        let tried = partner > seed && visited[usize::from(wires[partner].hit)];
        if room > 0 && parallel && !tried && !follower.claimed[usize::from(partner)] {
            plant(follower, wires, seed, partner);
            room -= 1;
        }
    }
    let mut steps = Vec::with_capacity(32);
    let (end, score) = follower.follow(wires, &mut steps).filter(|_| steps.len() >= FEWEST_HITS)?;

    let mut trail = Trail::new(steps, end, score);
    trail.reverse();
    trail.refit(wires, SEARCH_PT_PER_CM);
    let last = trail.steps.pop()?;
    follower.start_track(&trail.steps);
    follower.add_branch(trail.end, score, &[last]);
    (trail.end, trail.score) = follower.follow(wires, &mut trail.steps)?;
    Some(trail)
}

/// Adds a branch for each line that touches both isochrones, heading from `first` to `second`.
fn plant(follower: &mut Follower, wires: &Wires, first: WireIndex, second: WireIndex) {
    let (from, to) = (&wires[first], &wires[second]);
    let z = from.z_range[0].max(to.z_range[0]).midpoint(from.z_range[1].min(to.z_range[1]));
    let (start, end) = (from.at(z.into()), to.at(z.into()));
    let length = helix::squared_distance(start, end).sqrt();
    let towards = [0, 1].map(|axis| (end[axis] - start[axis]) / length);
    for (first_side, second_side) in from.sides().flat_map(|side| to.sides().map(move |other| (side, other)))
    {
        let sin = ((first_side - second_side) / length).clamp(-0.99, 0.99);
        let direction = turned(towards, (1.0 - sin * sin).sqrt(), sin);
        let position = [start[0] + first_side * direction[1], start[1] - first_side * direction[0]];
        let mut helix = expected(from, position, direction, z.into());
        let softness = helix.softness(SEARCH_PT_PER_CM);
        let mut steps = [(first, first_side), (second, second_side)].map(|(wire, side)| Step {
            wire,
            side: side as f32,
            z,
            ..Step::default()
        });
        steps[1].path = helix.advance(to, &steps[1], Leg::default(), softness).0 as f32;
        follower.add_branch(helix, 0.0, &steps);
    }
}

/// A line that touches the wire's isochrone, and is otherwise unknown.
/// z and the dip go together, as they do for a track from the beam.
fn expected(wire: &Wire, position: [f64; 2], direction: [f64; 2], z: f64) -> Helix {
    let mut covariance = helix::diagonal([0.0, 0.7, CURVATURE_SPREAD, VERTEX_SPREAD, DIP_SPREAD]);
    let from_beam = position[0] * direction[0] + position[1] * direction[1];
    covariance[Z][DIP] = from_beam * DIP_SPREAD * DIP_SPREAD;
    covariance[Z][Z] += from_beam * covariance[Z][DIP];
    let tilt = wire.tilt(direction);
    covariance[OFFSET][Z] = tilt * covariance[Z][Z];
    covariance[OFFSET][DIP] = tilt * covariance[Z][DIP];
    covariance[OFFSET][OFFSET] = tilt * covariance[OFFSET][Z] + wire.variance;
    let tan_dip = from_beam * z / (from_beam * from_beam + VERTEX_SPREAD * VERTEX_SPREAD);
    Helix { position, direction, curvature: 0.0, z, tan_dip, covariance }
}
