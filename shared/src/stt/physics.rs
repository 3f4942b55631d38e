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
pub const PION_MASS: f64 = 0.139_57;

/// The standard error of an isochrone: drift is least even near the wire.
#[inline]
pub fn isochrone_error(isochrone: f32) -> f32 {
    0.02 - 0.021 * isochrone
}
