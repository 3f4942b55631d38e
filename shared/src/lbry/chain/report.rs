//! What a verification found.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Network;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Genesis,
    Link,
    Bits,
    Retarget,
    MedianTime,
    ProofOfWork,
}

/// The first rule that a chain breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub rule: Rule,
    pub expected: String,
    pub found: String,
}

impl Fault {
    #[cold]
    pub fn new(rule: Rule, expected: impl ToString, found: impl ToString) -> Self {
        Self { rule, expected: expected.to_string(), found: found.to_string() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.rule {
            Rule::Genesis => "the block hash is not that of the genesis block",
            Rule::Link => "broken link: the previous block hash is not the hash of the header before",
            Rule::Bits => "the bits are not a valid target for this network",
            Rule::Retarget => "the bits are not those that the retarget rule gives",
            Rule::MedianTime => "the time is not after the median time of the last 11 blocks",
            Rule::ProofOfWork => "the proof of work does not meet the target",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every header that is there passed. Some may be missing.
    Valid,
    Invalid,
    /// The input stops inside a header. All before it passed.
    Truncated,
    /// There was nothing to check.
    #[default]
    Empty,
    Cancelled,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Truncated => "truncated",
            Self::Empty => "empty",
            Self::Cancelled => "cancelled",
        }
    }
}

/// Checks that needed earlier headers than the input has, at its start or after a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unchecked {
    pub genesis: bool,
    pub links: u64,
    pub retargets: u64,
    pub median_times: u64,
}

/// Consecutive records that are all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub first: u64,
    pub last: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub valid: bool,
    pub status: Status,
    pub network: Network,
    pub start_height: u64,
    /// Headers that passed.
    pub checked: u64,
    /// Records that are all zeros, which the wallet has yet to download.
    pub missing: u64,
    /// Of an invalid or truncated header.
    pub first_bad_height: Option<u64>,
    /// Why the chain is not valid.
    pub reason: Option<String>,
    pub rule: Option<Rule>,
    pub expected: Option<String>,
    pub found: Option<String>,
    /// An option that may have been forgotten.
    pub hint: Option<String>,
    pub unchecked: Unchecked,
    /// The first [`Self::LISTED_GAPS`] runs of missing headers.
    pub gaps: Vec<Gap>,
    /// Of the last header that passed.
    pub tip_height: Option<u64>,
    pub tip_hash: Option<String>,
}

impl Report {
    pub const LISTED_GAPS: usize = 100;

    pub(super) fn add_gap(&mut self, gap: Gap) {
        let listed = self.gaps.len();
        match self.gaps.last_mut() {
            Some(before) if before.last + 1 == gap.first => before.last = gap.last,
            _ if listed < Self::LISTED_GAPS => self.gaps.push(gap),
            _ => {}
        }
    }

    /// The report for people: a label and a value for each fact that applies.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let tip = self.tip_height.zip(self.tip_hash.as_ref());
        let facts = [
            ("result", Some(self.status.name().into())),
            ("first bad height", self.first_bad_height.map(|height| height.to_string())),
            ("reason", self.reason.clone()),
            ("expected", self.expected.clone()),
            ("found", self.found.clone()),
            ("hint", self.hint.clone()),
            ("network", Some(self.network.to_string())),
            ("checked", Some(self.checked.to_string())),
            ("missing", Some(self.missing.to_string())),
            ("missing heights", Some(self.gap_list())),
            ("not checked", Some(self.unchecked.to_string()).filter(|_| self.checked > 0)),
            ("last good header", tip.map(|(height, hash)| format!("{height} {hash}"))),
        ];
        facts
            .into_iter()
            .filter_map(|(label, value)| Some((label, value.filter(|text| !text.is_empty())?)))
            .collect()
    }

    fn gap_list(&self) -> String {
        const SHOWN: usize = 5;
        let shown = self.gaps.iter().take(SHOWN).map(|Gap { first, last }| format!("{first}-{last}"));
        shown.chain((self.gaps.len() > SHOWN).then(|| "and more".into())).collect::<Vec<_>>().join(", ")
    }
}

/// As a list in words, which is empty if everything was checked.
impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.links, "link"), (self.retargets, "retarget"), (self.median_times, "median time")];
        let counted = counts.into_iter().filter(|&(count, _)| count > 0);
        let counted =
            counted.map(|(count, what)| format!("{count} {what}{}", if count > 1 { "s" } else { "" }));
        let parts: Vec<_> =
            self.genesis.then(|| "the genesis block".into()).into_iter().chain(counted).collect();
        f.write_str(&parts.join(", "))
    }
}
