//! Checks one row of any format and adds it to a piece.

use std::fmt::Display;

use super::{
    Detail, ReadError,
    columns::{Columns, Role, excerpt},
    intake::Piece,
};
use crate::stt::{TubeId, files::batch::NO_PARTICLE, geometry::TUBE_RADIUS};

/// The straw tube tracker's `volume_id` in TrackML files.
const STT_VOLUME: i64 = 9;
/// In cm. It allows positions rounded to a millimetre, and is far below the half pitch between layouts.
const POSITION_TOLERANCE: f64 = 0.1;
const OTHER_LAYOUT: &str = "the file is from another layout of the tracker";

/// A cell's value, `None` if it is empty, or why it is not one.
pub type Cell<T> = Result<Option<T>, String>;

pub trait Row {
    fn whole(&self, column: usize) -> Cell<i64>;
    fn real(&self, column: usize) -> Cell<f64>;
}

/// Data frames store whole numbers as floats, and a missing one as NaN.
pub fn whole_from_real(value: f64) -> Cell<i64> {
    const EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        _ if value.is_nan() => Ok(None),
        _ if value.abs() >= EXACT => Err(format!("{value:e} is too large to be an exact whole number")),
        _ if value as i64 as f64 != value => Err(format!("{value} is not a whole number")),
        _ => Ok(Some(value as i64)),
    }
}

pub struct BadCell {
    column: usize,
    cause: String,
}

impl BadCell {
    #[cold]
    fn new(column: usize, cause: impl Display) -> Self {
        Self { column, cause: cause.to_string() }
    }

    /// `row` is such as "line 7".
    pub fn at(self, row: impl Display, columns: &Columns) -> ReadError {
        let name = excerpt(&columns.names[self.column]);
        ReadError::Bad(format!("{row}, column {} ({name}): {}", self.column + 1, self.cause))
    }
}

impl Piece {
    pub fn new(columns: &Columns) -> Self {
        Self { several_runs: columns.several_runs(), ..Self::default() }
    }

    /// `event` is the number to use if the row has none. A bad row adds nothing.
    #[inline(always)]
    pub fn add(&mut self, columns: &Columns, row: &impl Row, event: i64) -> Result<(), BadCell> {
        let cells = Cells { columns, row };
        let event = cells.needed(Role::Event)?.unwrap_or(event);
        if cells.needed(Role::Volume)?.is_some_and(|volume| volume != STT_VOLUME) {
            self.hits.open(event);
            self.left_out += 1;
            return Ok(());
        }
        let tube = TubeId::new(cells.needed(Role::Tube)?.unwrap_or_default()).map_err(|cause| {
            cells.bad(Role::Tube, format_args!("{cause}: the id is wrong, or {OTHER_LAYOUT}"))
        })?;
        cells.check_position(tube, Role::X, 0)?;
        cells.check_position(tube, Role::Y, 1)?;
        if columns.detail >= Detail::Isochrones {
            let isochrone = cells.isochrone()?;
            if columns.detail == Detail::Truth {
                let (particle, momentum) = cells.truth()?;
                self.hits.particles.push(particle);
                self.hits.momenta.push(momentum);
            }
            self.hits.isochrones.push(isochrone);
        }
        self.hits.open(event);
        self.hits.tubes.push(tube);
        Ok(())
    }
}

/// A row's cells by role. A role that has no column reads as an empty cell.
pub struct Cells<'a, R> {
    pub columns: &'a Columns,
    pub row: &'a R,
}

impl<R: Row> Cells<'_, R> {
    #[cold]
    fn bad(&self, role: Role, cause: impl Display) -> BadCell {
        BadCell::new(self.columns.get(role).unwrap_or_default(), cause)
    }

    #[inline(always)]
    fn whole(&self, role: Role) -> Result<Option<i64>, BadCell> {
        let Some(column) = self.columns.get(role) else { return Ok(None) };
        self.row.whole(column).map_err(|cause| BadCell::new(column, cause))
    }

    #[inline(always)]
    pub fn needed(&self, role: Role) -> Result<Option<i64>, BadCell> {
        match self.whole(role)? {
            None if self.columns.get(role).is_some() => Err(self.bad(role, "the value is missing")),
            value => Ok(value),
        }
    }

    #[inline(always)]
    fn real(&self, role: Role) -> Result<Option<f64>, BadCell> {
        let Some(column) = self.columns.get(role) else { return Ok(None) };
        match self.row.real(column).map_err(|cause| BadCell::new(column, cause))? {
            Some(value) if value.abs() <= f32::MAX.into() => Ok(Some(value)),
            Some(value) if !value.is_nan() => Err(self.bad(role, format_args!("{value:e} is too large"))),
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn check_position(&self, tube: TubeId, role: Role, axis: usize) -> Result<(), BadCell> {
        let Some(given) = self.real(role)? else { return Ok(()) };
        let known = tube.tube().centre[axis];
        if (given - known).abs() <= POSITION_TOLERANCE {
            return Ok(());
        }
        let cause = format_args!(
            "tube {tube} has its centre at {known:.3} cm, not {given:.3}: {OTHER_LAYOUT}. \
             If x and y are not the tube's centre in cm, leave them out with --columns x=,y="
        );
        Err(self.bad(role, cause))
    }

    pub fn truth(&self) -> Result<(i64, [f32; 3]), BadCell> {
        let momentum = match [self.real(Role::Px)?, self.real(Role::Py)?, self.real(Role::Pz)?] {
            [Some(x), Some(y), z] => [x, y, z.unwrap_or(0.0)].map(|part| part as f32),
            _ => [f32::NAN; 3],
        };
        Ok((self.whole(Role::Particle)?.unwrap_or(NO_PARTICLE), momentum))
    }

    /// A sign says which side the track passed, which the fit works out for itself.
    #[inline(always)]
    pub fn isochrone(&self) -> Result<f32, BadCell> {
        match self.real(Role::Isochrone)? {
            Some(radius) if radius.abs() > 2.0 * TUBE_RADIUS => {
                let cause =
                    format_args!("{radius} cm is far outside a tube, whose radius is {TUBE_RADIUS} cm");
                Err(self.bad(Role::Isochrone, cause))
            }
            radius => Ok(radius.map_or(f32::NAN, |radius| radius.abs() as f32)),
        }
    }
}
