//! Finds the columns of a file by their names.

use std::str::FromStr;

use super::{Detail, ReadError, ReadOptions, Reading};
use crate::table::printable;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Event,
    Tube,
    Volume,
    X,
    Y,
    Isochrone,
    Particle,
    Px,
    Py,
    Pz,
    Hit,
}

/// Each role's name in an override, the detail that needs it, and its usual names, best ones first.
/// Names are compared by their letters and digits alone, in either case.
const ROLES: [(Role, &str, Detail, &[&[&str]]); 11] = [
    (Role::Event, "event", Detail::Tubes, &[&["event", "event_id", "EvtNum", "event_number", "evt"]]),
    (Role::Tube, "tube", Detail::Tubes, &[&["tube", "tube_id", "fTubeID"], &["detID", "module_id"]]),
    (Role::Volume, "volume", Detail::Tubes, &[&["volume_id"]]),
    (Role::X, "x", Detail::Tubes, &[&["x", "fX"]]),
    (Role::Y, "y", Detail::Tubes, &[&["y", "fY"]]),
    (Role::Isochrone, "isochrone", Detail::Isochrones, &[&["isochrone", "fIsochrone"]]),
    (Role::Particle, "particle", Detail::Truth, &[&["particle", "particle_id", "track_id"]]),
    (Role::Px, "px", Detail::Truth, &[&["px"], &["mc_px", "tpx"]]),
    (Role::Py, "py", Detail::Truth, &[&["py"], &["mc_py", "tpy"]]),
    (Role::Pz, "pz", Detail::Truth, &[&["pz"], &["mc_pz", "tpz"]]),
    (Role::Hit, "hit", Detail::Isochrones, &[&["hit_id"]]),
];

/// Columns that tell apart runs which may each count their events from 0.
const RUN_NAMES: [&str; 4] = ["run", "run_id", "run_number", "sample"];

pub fn same_name(a: &str, b: &str) -> bool {
    let letters =
        |name| str::chars(name).filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase);
    letters(a).eq(letters(b))
}

/// The user's own column names: `role=name,...`, where an empty name leaves the role unread.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overrides(Box<[Option<String>; ROLES.len()]>);

impl FromStr for Overrides {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut overrides = Self::default();
        for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
            let known = pair.split_once('=').and_then(|(role, name)| {
                Some((ROLES.iter().position(|known| same_name(known.1, role))?, name.trim()))
            });
            let roles = ROLES.map(|role| role.1).join(", ");
            let (role, name) =
                known.ok_or_else(|| format!("`{pair}` is not ROLE=NAME; the roles are {roles}"))?;
            overrides.0[role] = Some(name.to_owned());
        }
        Ok(overrides)
    }
}

impl Overrides {
    /// A column that may hold the tube, by which a header can be told from other lines.
    pub(super) fn tube(&self, names: &[String]) -> Option<usize> {
        self.candidates(Role::Tube, names).first().copied()
    }

    /// The columns that may have the role. More than one is a doubt that the user must settle.
    fn candidates(&self, role: Role, names: &[String]) -> Vec<usize> {
        let all =
            |test: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| test(&names[at])).collect::<Vec<_>>();
        let tiers = match self.0[role as usize].as_deref() {
            Some("") => Vec::new(),
            Some(wanted) => vec![all(&|name| name == wanted), all(&|name| same_name(name, wanted))],
            None => {
                let usual = ROLES[role as usize].3.iter();
                usual.map(|tier| all(&|name| tier.iter().any(|usual| same_name(name, usual)))).collect()
            }
        };
        tiers.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// When a role must have a column.
#[derive(PartialEq)]
enum Want {
    Always,
    IfNamed,
    /// Not even if the user named one, which may be in another of the event's files.
    #[cfg(not(target_arch = "wasm32"))]
    IfThere,
    /// It is not read at all.
    Never,
}

/// Which column has which role.
#[derive(Clone, Debug)]
pub struct Columns {
    pub names: Vec<String>,
    pub detail: Detail,
    places: [Option<usize>; ROLES.len()],
}

impl Columns {
    /// `numbered` says that the rows must give their event, because the file does not.
    pub fn find(names: Vec<String>, options: &ReadOptions, numbered: bool) -> Reading<Self> {
        Self::with(names, options, |role| match role {
            Role::Tube => Want::Always,
            Role::Event if numbered => Want::Always,
            Role::Hit => Want::Never,
            _ => Want::IfNamed,
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn for_trackml_hits(names: Vec<String>, options: &ReadOptions) -> Reading<Self> {
        Self::with(names, options, |role| match role {
            Role::Tube | Role::Hit => Want::Always,
            Role::Event => Want::Never,
            Role::Volume | Role::X | Role::Y => Want::IfNamed,
            _ => Want::IfThere,
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn for_trackml_join(names: Vec<String>, options: &ReadOptions, roles: &[Role]) -> Reading<Self> {
        Self::with(names, options, |role| match role {
            Role::Hit => Want::Always,
            _ if roles.contains(&role) => Want::IfNamed,
            _ => Want::Never,
        })
    }

    fn with(names: Vec<String>, options: &ReadOptions, want: impl Fn(Role) -> Want) -> Reading<Self> {
        let mut places = [None; ROLES.len()];
        for (role, key, detail, usual) in ROLES {
            if detail > options.detail || want(role) == Want::Never {
                continue;
            }
            let given = options.columns.0[role as usize].as_deref().filter(|name| !name.is_empty());
            places[role as usize] = match options.columns.candidates(role, &names)[..] {
                [] if want(role) == Want::Always || want(role) == Want::IfNamed && given.is_some() => {
                    let wanted = given.map_or_else(|| usual.concat().join(", "), str::to_owned);
                    return Err(ReadError::Bad(format!(
                        "no {key} column ({wanted}) among {}; name it with --columns {key}=NAME",
                        listed(&names)
                    )));
                }
                [] => None,
                [place] => Some(place),
                [first, second, ..] => {
                    let [first, second] =
                        [first, second].map(|at| format!("{} ({})", at + 1, excerpt(&names[at])));
                    return Err(ReadError::Bad(format!(
                        "columns {first} and {second} could both be the {key}; choose with --columns {key}=NAME"
                    )));
                }
            };
        }
        // Only a module id can belong to another detector.
        let modules = places[Role::Tube as usize].is_some_and(|tube| same_name(&names[tube], "module_id"));
        if !modules && options.columns.0[Role::Volume as usize].is_none() {
            places[Role::Volume as usize] = None;
        }
        Ok(Self { names, detail: options.detail, places })
    }

    #[inline]
    pub fn get(&self, role: Role) -> Option<usize> {
        self.places[role as usize]
    }

    /// The columns that are read.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn used(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&column| self.places.contains(&Some(column)))
    }

    /// Why one event number might stand for several events.
    pub fn several_runs(&self) -> Option<String> {
        let column = self.names.iter().find(|name| RUN_NAMES.iter().any(|run| same_name(name, run)))?;
        Some(format!("the file has a column {}", excerpt(column)))
    }
}

/// Some of a file's own text, safe and short enough for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("`{}{}`", printable(&start), if start.len() < text.len() { "..." } else { "" })
}

pub fn listed(names: &[String]) -> String {
    let mut shown: Vec<_> = names.iter().take(24).map(|name| excerpt(name)).collect();
    shown.extend((names.len() > shown.len()).then(|| "...".to_owned()));
    if shown.is_empty() { "no names".to_owned() } else { shown.join(", ") }
}
