//! Facts about the detector that the simulator and the track finder share. Units: cm, GeV, tesla.

/// The field of PANDA's solenoid, along +z.
pub const DESIGN_FIELD: f64 = 2.0;
/// pT over field times radius, for unit charge.
pub const GEV_PER_TESLA_CM: f64 = 0.002_997_924_58;
/// The straws' walls and gas, in radiation lengths per cm: about 1.2% across all 26 layers.
pub const STRAW_RADIATION_LENGTHS: f64 = 4.4e-4;
/// Multiple scattering turns a particle by this, over βp, times the root of the radiation lengths
/// crossed. It is Highland's constant, with his logarithmic term taken at 1% of a radiation length.
pub const SCATTERING_GEV: f64 = 0.0112;
/// What a fast particle loses in a radiation length of the detector's light materials.
pub const LOSS_PER_RADIATION_LENGTH: f64 = 0.043;
pub const PION_MASS: f64 = 0.139_57;

/// Nothing comes back from the calorimeter beyond this radius, or from past the straws' ends.
pub const OUTER_RADIUS: f64 = 50.0;
pub const Z_RANGE: std::ops::Range<f64> = -42.0..112.0;

/// A cylindrical shell of even matter: a rough model of one part of the detector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    outer_radius: f64,
    /// Per cm.
    pub radiation_lengths: f64,
}

pub const STRAWS: Region = Region { outer_radius: 42.0, radiation_lengths: STRAW_RADIATION_LENGTHS };
const REGIONS: [Region; 5] = [
    // The beam pipe, then the vertex detector.
    Region { outer_radius: 2.0, radiation_lengths: 1e-3 },
    Region { outer_radius: 15.0, radiation_lengths: 5e-3 },
    STRAWS,
    // Supports, then the Cherenkov counter's bars.
    Region { outer_radius: 46.0, radiation_lengths: 2e-3 },
    Region { outer_radius: OUTER_RADIUS, radiation_lengths: 4e-2 },
];

impl Region {
    /// The region at this squared distance from the beam.
    pub fn at(radius_squared: f64) -> Option<Self> {
        REGIONS.into_iter().find(|region| radius_squared < region.outer_radius * region.outer_radius)
    }
}

/// The standard error of an isochrone: drift is least even near the wire.
#[inline]
pub fn isochrone_error(isochrone: f32) -> f32 {
    0.02 - 0.021 * isochrone
}
