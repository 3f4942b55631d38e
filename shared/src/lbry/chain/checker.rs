//! The consensus rules for headers, applied one header after another.

use super::{Fault, Gap, Network, Report, Rule, Status, Unchecked};
use crate::lbry::{Digests, Hash256, Header, reference};

pub const MEDIAN_SPAN: usize = 11;

/// Why no more headers follow.
pub enum Ending {
    Whole,
    Fault(Fault),
    Truncated(String),
    Cancelled,
}

/// Follows a chain whose digests come from elsewhere. It remembers only the last few headers.
pub struct Checker {
    report: Report,
    /// Of the next header.
    height: u64,
    /// How many headers in a row lie just before the next one.
    known: u64,
    parent_hash: Hash256,
    parent_bits: u32,
    parent_time: i64,
    /// How long after its own parent the parent came.
    parent_delay: i64,
    /// The last times, each at its height modulo the span; zero where unknown.
    times: [u32; MEDIAN_SPAN],
}

fn blank_report(network: Network, start_height: u64) -> Report {
    let unchecked = Unchecked { genesis: true, ..Unchecked::default() };
    Report { network, start_height, unchecked, ..Report::default() }
}

impl Checker {
    pub fn new(network: Network, start_height: u32) -> Self {
        Self {
            report: blank_report(network, start_height.into()),
            height: start_height.into(),
            known: 0,
            parent_hash: Hash256::default(),
            parent_bits: 0,
            parent_time: 0,
            parent_delay: 0,
            times: [0; MEDIAN_SPAN],
        }
    }

    /// Leaves the headers so far out of the report. The rules still look back on them.
    pub fn start_report(&mut self) {
        self.report = blank_report(self.report.network, self.height);
    }

    /// The height of the next header.
    pub fn height(&self) -> u64 {
        self.height
    }

    /// Passes over `count` missing headers, at least one.
    pub fn skip(&mut self, count: u64) {
        self.report.add_gap(Gap { first: self.height, last: self.height + count - 1 });
        self.report.missing += count;
        self.height += count;
        self.known = 0;
        self.times = [0; MEDIAN_SPAN];
    }

    /// Checks the next headers, up to the first fault.
    pub fn check(&mut self, headers: &[Header], digests: &[Digests]) -> Result<(), Fault> {
        let outcome = headers.iter().zip(digests).try_for_each(|(header, digests)| {
            self.check_ancestry(header, digests)?;
            self.check_work(header, digests)?;
            self.accept(header, digests);
            Ok(())
        });
        if self.known > 0 {
            self.report.tip_height = Some(self.height - 1);
            self.report.tip_hash = Some(self.parent_hash.to_string());
        }
        outcome
    }

    /// A chain with no headers is never valid.
    pub fn finish(self, ending: Ending) -> Report {
        let mut report = self.report;
        let (status, reason) = match ending {
            Ending::Whole if report.checked > 0 => (Status::Valid, None),
            Ending::Whole if report.missing > 0 => {
                (Status::Empty, Some("nothing to check: every header is missing (all zeros)".into()))
            }
            Ending::Whole => (Status::Empty, Some("nothing to check: there are no headers".into())),
            Ending::Cancelled => (Status::Cancelled, Some("cancelled before the end".into())),
            Ending::Truncated(detail) => (Status::Truncated, Some(format!("truncated: {detail}"))),
            Ending::Fault(fault) => {
                let reason = fault.to_string();
                (report.rule, report.expected, report.found) =
                    (Some(fault.rule), Some(fault.expected), Some(fault.found));
                (Status::Invalid, Some(reason))
            }
        };
        let first_bad_height = matches!(status, Status::Invalid | Status::Truncated).then_some(self.height);
        Report { valid: status == Status::Valid, status, reason, first_bad_height, ..report }
    }

    #[inline]
    fn check_ancestry(&mut self, header: &Header, digests: &Digests) -> Result<(), Fault> {
        if self.height == 0 {
            return self.check_genesis(header, digests);
        }
        if self.known == 0 {
            self.report.unchecked.links += 1;
        } else if header.previous != self.parent_hash {
            return Err(Fault::new(Rule::Link, self.parent_hash, header.previous));
        }
        match self.expected_bits(header) {
            None => self.report.unchecked.retargets += 1,
            Some(bits) if bits == header.bits => {}
            Some(bits) => return Err(Fault::new(Rule::Retarget, Bits(bits), Bits(header.bits))),
        }
        self.check_time(header.time)
    }

    #[cold]
    fn check_genesis(&mut self, header: &Header, digests: &Digests) -> Result<(), Fault> {
        self.report.unchecked.genesis = false;
        let genesis = self.report.network.genesis();
        if *header == genesis {
            return Ok(());
        }
        let hint = if *header == Network::Regtest.genesis() {
            Some("this is the genesis block of regtest; choose that network")
        } else if *header == Network::Main.genesis() {
            Some("this is the genesis block of the main and test networks; choose one of them")
        } else {
            (header.previous != Hash256::default())
                .then_some("if the headers begin later in the chain, give their start height")
        };
        self.report.hint = hint.map(String::from);
        Err(Fault::new(Rule::Genesis, reference::digests(&genesis).block_hash, digests.block_hash))
    }

    /// `None` if the headers that decide them are missing.
    #[inline]
    fn expected_bits(&self, header: &Header) -> Option<u32> {
        let network = self.report.network;
        if self.known > 0 && network.resets_target(self.height - 1, i64::from(header.time) - self.parent_time)
        {
            return Some(network.easiest_bits());
        }
        (self.known >= self.height.min(2)).then(|| network.retarget(self.parent_bits, self.parent_delay))
    }

    /// Unknown times count as zero, so a fault is certain even just after a gap.
    #[inline]
    fn check_time(&mut self, time: u32) -> Result<(), Fault> {
        let span = self.height.min(MEDIAN_SPAN as u64);
        // The median is this far from the latest time, and must be earlier than the header's.
        let rank = span.div_ceil(2) as usize;
        if self.times.iter().map(|&before| u32::from(before >= time)).sum::<u32>() as usize >= rank {
            let mut sorted = self.times;
            sorted.sort_unstable();
            return Err(Fault::new(
                Rule::MedianTime,
                format_args!("after {}", sorted[MEDIAN_SPAN - rank]),
                time,
            ));
        }
        self.report.unchecked.median_times += u64::from(self.known < span);
        Ok(())
    }

    #[inline]
    fn check_work(&self, header: &Header, digests: &Digests) -> Result<(), Fault> {
        let network = self.report.network;
        match network.target(header.bits) {
            Some(target) if target.is_met_by(&digests.pow_hash) => Ok(()),
            Some(target) => {
                Err(Fault::new(Rule::ProofOfWork, format_args!("at most {target}"), digests.pow_hash))
            }
            None => {
                let easiest = Bits(network.easiest_bits());
                Err(Fault::new(
                    Rule::Bits,
                    format_args!("a positive target up to {easiest}"),
                    Bits(header.bits),
                ))
            }
        }
    }

    #[inline]
    fn accept(&mut self, header: &Header, digests: &Digests) {
        let time = i64::from(header.time);
        self.parent_delay = if self.known == 0 { 0 } else { time - self.parent_time };
        self.parent_time = time;
        self.parent_bits = header.bits;
        self.parent_hash = digests.block_hash;
        self.times[(self.height % MEDIAN_SPAN as u64) as usize] = header.time;
        self.height += 1;
        self.known += 1;
        self.report.checked += 1;
    }
}

struct Bits(u32);

impl std::fmt::Display for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "0x{:08x}", self.0)
    }
}
