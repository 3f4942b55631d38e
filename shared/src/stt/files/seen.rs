use std::collections::BTreeMap;

/// A set of event numbers. They are mostly close together, so it keeps 64 of them to a word.
#[derive(Default)]
pub struct Seen {
    /// Words that came in ascending order, as nearly all do, take half the memory in a list.
    ascending: Vec<(i64, u64)>,
    others: BTreeMap<i64, u64>,
}

impl Seen {
    /// False if the number was there.
    pub fn insert(&mut self, number: i64) -> bool {
        let (key, bit) = (number >> 6, 1 << (number & 63));
        if self.ascending.last().is_none_or(|last| last.0 < key) {
            self.ascending.push((key, 0));
        }
        let last = self.ascending.len() - 1;
        let place = if self.ascending[last].0 == key {
            Ok(last)
        } else {
            self.ascending.binary_search_by_key(&key, |word| word.0)
        };
        let word = match place {
            Ok(place) => &mut self.ascending[place].1,
            Err(_) => self.others.entry(key).or_default(),
        };
        let new = *word & bit == 0;
        *word |= bit;
        new
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn seen_numbers_are_a_set() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let (mut seen, mut set) = (Seen::default(), BTreeSet::new());
        for reach in 1..5000 {
            let number = random.random_range(-reach..reach);
            assert_eq!(seen.insert(number), set.insert(number), "{number}");
        }
    }
}
