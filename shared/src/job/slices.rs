//! A text file that a tab's workers read in slices, each of whole lines behind the file's head.
//!
//! That gives the events of the whole file only if nothing is amiss. After an error or a note in any slice,
//! or [`Unfit`], the file must be read in one go, which also names the right line.

use super::packed;
use crate::stt::files::{self, MAX_EVENT_HITS, ReadOptions, Seen};

const MOST_HEAD_LINES: usize = 32;

/// The bytes before the first event, in a file that begins with `start`. `None` if it is not to be sliced.
pub fn head_length(start: &[u8]) -> Option<usize> {
    // In UTF-16 a byte says nothing of where a line ends.
    if start.contains(&0) {
        return None;
    }
    let events = |end| files::read_text(&start[..end], "", &ReadOptions::default()).map(|read| read.0.len());
    let mut head = 0;
    for end in memchr::memchr_iter(b'\n', start).take(MOST_HEAD_LINES).map(|at| at + 1) {
        if events(end).is_ok_and(|count| count > 0) {
            // Only JSON Lines go without a header.
            let is_head = if head == 0 { start.starts_with(b"{") } else { events(head) == Ok(0) };
            return is_head.then_some(head);
        }
        head = end;
    }
    None
}

/// Whether a slice that begins with `start`, head and all, has its first event right behind the head.
/// Any other line there could pass for the header.
pub fn keeps_head(start: &[u8], head: usize) -> bool {
    head_length(start).and_then(|own| start.get(head..own)).is_some_and(|more| more.trim_ascii().is_empty())
}

/// An event's rows are scattered, or too many.
#[derive(Debug, PartialEq, Eq)]
pub struct Unfit;

/// Takes the slices' parts in order, and mends each event that a cut has split.
#[derive(Default)]
pub struct Mender {
    seen: Seen,
    /// The last part, whose last event may go on.
    open: Vec<u8>,
    /// That event's number, and where it starts.
    last: Option<(i64, usize)>,
}

impl Mender {
    /// Gives the part before this one, once that is complete.
    pub fn push(&mut self, mut part: Vec<u8>) -> Result<Option<Vec<u8>>, Unfit> {
        let first = packed::split(&part).next();
        if let (Some((number, rest)), Some((last, start))) = (first, self.last)
            && number == last
        {
            let unpack = |mut bytes: &[u8]| packed::read(&mut bytes).ok().flatten().ok_or(Unfit);
            let (mut event, more) = (unpack(&self.open[start..])?, unpack(rest)?);
            event.hits.extend(more.hits);
            event.particles.extend(more.particles);
            event.keep_first_momenta();
            if event.hits.len() > MAX_EVENT_HITS {
                return Err(Unfit);
            }
            self.open.truncate(start);
            packed::write_with_momenta(&event, &mut self.open);
            let taken = rest.len();
            part.drain(..taken);
        }
        if part.is_empty() {
            return Ok(None);
        }
        let mut start = 0;
        for (number, event) in packed::split(&part) {
            if !self.seen.insert(number) {
                return Err(Unfit);
            }
            (self.last, start) = (Some((number, start)), start + event.len());
        }
        Ok(Some(std::mem::replace(&mut self.open, part)).filter(|complete| !complete.is_empty()))
    }

    pub fn finish(self) -> Option<Vec<u8>> {
        self.last.map(|_| self.open)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stt::files::Detail;

    fn pack(text: &str) -> Vec<u8> {
        let options = ReadOptions { detail: Detail::Truth, ..ReadOptions::default() };
        let mut bytes = Vec::new();
        let (batch, _) = files::read_text(text.as_bytes(), "", &options).unwrap();
        batch.events().for_each(|event| packed::write_with_momenta(&event, &mut bytes));
        bytes
    }

    fn in_slices(text: &str, lines: usize) -> Result<Vec<u8>, Unfit> {
        let (head, rows) = text.split_at(head_length(text.as_bytes()).unwrap());
        let (mut mender, mut parts) = (Mender::default(), Vec::new());
        for slice in rows.split_inclusive('\n').collect::<Vec<_>>().chunks(lines) {
            parts.extend(mender.push(pack(&(head.to_owned() + &slice.concat())))?);
        }
        Ok(parts.into_iter().chain(mender.finish()).flatten().collect())
    }

    #[test]
    fn slices_of_any_length_give_the_events_of_the_whole() {
        let row = |row: usize| format!("{};{};{};{row};1;1\r\n\r\n", 90 - row * row / 99, row + 1, row % 3);
        let rows: String = (0..40).map(row).collect();
        let table = format!("\u{feff}Run 7\r\n# tube;event\r\nevent;tube;particle_id;px;py;pz\r\n{rows}");
        let lines: String =
            (0..9).map(|line| format!("{{\"event\": {}, \"tubes\": [7]}}\n", line / 2)).collect();
        for text in [table, lines] {
            (1..30).for_each(|lines| assert_eq!(in_slices(&text, lines), Ok(pack(&text)), "{lines}"));
        }
    }

    #[test]
    fn an_event_that_comes_up_in_a_later_slice_is_noticed() {
        assert_eq!(in_slices("event,tube\n1,5\n2,6\n1,7\n", 1), Err(Unfit));
    }

    #[test]
    fn a_slice_may_not_bring_a_header_of_its_own() {
        let keeps = |rows: &str| keeps_head(format!("event,tube\n{rows}").as_bytes(), 11);
        assert!(keeps("1,5\n") && keeps("\r\n1,5\n"));
        assert!(!keeps("# tube,event\n1,5\n") && !keeps("tube,event\n1,5\n"));
        assert!(!keeps_head(b"event,tube\n1,5\n", 0));
    }

    #[test]
    fn text_whose_lines_are_unclear_is_not_sliced() {
        let utf16: Vec<_> = "\u{feff}event,tube\n1,5\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for start in
            [&utf16[..], b"event,tube\r1,5\r2,6\n", b"event,tube,note\n1,5,\"a\nb\"\n", b"no\ntable\n"]
        {
            assert_eq!(head_length(start), None, "{}", start.escape_ascii());
        }
    }
}
