//! How a kernel is to be built.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Backend, DeviceError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KernelKind {
    Search,
    Digest,
    Automaton,
}

impl KernelKind {
    pub const ALL: [Self; 3] = [Self::Search, Self::Digest, Self::Automaton];

    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Digest => "digest",
            Self::Automaton => "automaton",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    pub flags: Flags,
    /// PTX or WGSL to run instead of the text that the flags would give. CPU kernels have none.
    pub source: Option<String>,
}

impl From<Flags> for Build {
    fn from(flags: Flags) -> Self {
        Self { flags, source: None }
    }
}

/// A flag that a kernel takes.
#[derive(Clone, Debug, PartialEq)]
pub struct BuildOption {
    pub name: &'static str,
    pub default: &'static str,
    pub values: Vec<&'static str>,
    pub help: &'static str,
}

impl BuildOption {
    pub fn new(
        name: &'static str,
        default: &'static str,
        values: &[&'static str],
        help: &'static str,
    ) -> Self {
        Self { name, default, values: values.to_vec(), help }
    }
}

impl fmt::Display for BuildOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.values.join("|"))
    }
}

/// Build options, written `name=value name=value`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flags(BTreeMap<String, String>);

impl Flags {
    /// Flags written in the program's own text.
    pub fn of(text: &str) -> Self {
        text.parse().expect("built-in flags are well formed")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These flags, with `overrides` taking precedence.
    pub fn with(mut self, overrides: &Self) -> Self {
        self.0.extend(overrides.0.clone());
        self
    }

    /// Refuses a name that none of the back end's kernels takes, or a value that it does not allow.
    pub fn check(&self, backend: &dyn Backend) -> Result<(), DeviceError> {
        let options: Vec<_> = KernelKind::ALL.into_iter().flat_map(|kind| backend.options(kind)).collect();
        let Some(name) = self.0.keys().find(|name| options.iter().all(|option| option.name != *name)) else {
            return self.resolve(&options).map(drop);
        };
        let mut valid: Vec<_> = options.iter().map(BuildOption::to_string).collect();
        valid.sort_unstable();
        valid.dedup();
        let valid = if valid.is_empty() { "none".into() } else { valid.join(" ") };
        let platform = backend.device().platform;
        Err(DeviceError::BadFlags(format!("{platform} has no flag `{name}`; its flags: {valid}")))
    }

    /// A value for each of one kernel's options. Flags meant for other kernels are dropped.
    pub fn resolve(&self, options: &[BuildOption]) -> Result<Self, DeviceError> {
        let resolved = options.iter().map(|option| {
            let value = self.0.get(option.name).map_or(option.default, String::as_str);
            if option.values.contains(&value) {
                Ok((option.name.to_owned(), value.to_owned()))
            } else {
                Err(DeviceError::BadFlags(format!(
                    "`{}={value}` is not valid here; use {option}",
                    option.name
                )))
            }
        });
        resolved.collect::<Result<_, _>>().map(Self)
    }

    /// The value of a flag. It must be among the options that these flags were resolved against.
    pub fn get(&self, name: &str) -> &str {
        &self.0[name]
    }

    /// As [`Self::get`], for a flag whose values are all numbers.
    pub fn number(&self, name: &str) -> u32 {
        self.get(name).parse().expect("the option lists only numbers")
    }
}

impl FromStr for Flags {
    type Err = DeviceError;

    fn from_str(text: &str) -> Result<Self, DeviceError> {
        let pairs = text.split_whitespace().map(|pair| match pair.split_once('=') {
            Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
            None => Err(DeviceError::BadFlags(format!("the flag `{pair}` is not of the form name=value"))),
        });
        pairs.collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        f.pad(&pairs.join(" "))
    }
}
